"""Reads a result's tables. Polars alone would take brackets in the workspace's path for a glob."""

from pathlib import Path

import polars as pl


def scan(folder: Path, table: str) -> pl.LazyFrame:
    return pl.scan_parquet(folder / f"{table}.parquet", glob=False)


def read(folder: Path, table: str, *columns: str) -> pl.DataFrame:
    """With no columns named, all of them."""
    return scan(folder, table).select(columns or pl.all()).collect()
