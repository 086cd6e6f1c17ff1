"""Runs the tweet steps in order, without Prefect, and reads their tables as publishing would."""

import polars as pl

from knockon.flows.tweet_steps import ACTIVITIES


def run_steps(steps, until="tweet_calls"):
    for step in steps.of(*list(ACTIVITIES)[: list(ACTIVITIES).index(until) + 1]):
        step.run()


def read_table(steps, table):
    parts = [
        pl.read_parquet(step.folder / f"{table.name}.parquet", glob=False)
        .with_columns(**{name: pl.lit(value) for name, value in step.constants.items()})
        .select(table.schema().names())
        for step in steps.steps
        if table.name in step.tables
    ]
    return pl.concat(parts)
