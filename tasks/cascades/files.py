"""Where a scored corpus's files are, and how the tables made from it are written."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ...data_contracts.table import Table

# The steps' labels supply these on publishing.
_LABELS = ("classifier_id", "classifier", "corpus")


@dataclass(frozen=True)
class ScoredFolders:
    tweets: Path
    places: Path
    events: Path
    links: Path


def write_table(rows: pl.DataFrame, table: Table, folder: Path) -> None:
    schema = table.schema(without=_LABELS)
    rows.select(schema.names()).cast(schema).write_parquet(folder / f"{table.name}.parquet")
