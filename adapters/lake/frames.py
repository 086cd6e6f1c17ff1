"""Reads and writes a result's tables. Polars alone would take brackets in the workspace's path for a glob."""

from pathlib import Path

import polars as pl

from ...data_contracts.table import Table


def scan(folder: Path, table: str) -> pl.LazyFrame:
    return pl.scan_parquet(folder / f"{table}.parquet", glob=False)


def read(folder: Path, table: str, *columns: str) -> pl.DataFrame:
    """With no columns named, all of them."""
    return scan(folder, table).select(columns or pl.all()).collect()


def write_table(rows: pl.DataFrame, table: Table, folder: Path) -> None:
    """Writes the table's columns that `rows` has. The step's labels supply the others on publishing."""
    schema = table.schema(without=tuple(c.name for c in table.columns if c.name not in rows.columns))
    rows.select(schema.names()).cast(schema).write_parquet(folder / f"{table.name}.parquet")
