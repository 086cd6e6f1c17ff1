"""Runs CaST's steps in order, without Prefect, and reads their tables as publishing would."""

from dataclasses import fields

import polars as pl


def all_steps(steps):
    return [step for field in fields(steps) for step in getattr(steps, field.name)]


def run_steps(steps):
    for step in all_steps(steps):
        step.run()


def read_table(steps, table):
    parts = [
        pl.read_parquet(step.folder / f"{table.name}.parquet")
        .with_columns(**{name: pl.lit(value) for name, value in step.labels.items()})
        .select(table.schema().names())
        for step in all_steps(steps)
        if table.name in step.tables
    ]
    return pl.concat(parts)
