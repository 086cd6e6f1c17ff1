"""What a reader returns: the usable rows, and an account of all the others."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from ...data_contracts.tables.sources import REJECTED_ROWS, SOURCE_ROWS

MAX_RAW_CHARACTERS = 10_000


class RowError(ValueError):
    """One row cannot be used. The message is the reason that `rejected_rows` gives."""


@dataclass(frozen=True)
class Rejection:
    file: str
    line: int | None
    reason: str
    raw: str


@dataclass(frozen=True)
class Reading:
    rows: pl.DataFrame
    rejected: pl.DataFrame
    counts: pl.DataFrame

    def write(self, folder: Path, table_name: str) -> None:
        self.rows.write_parquet(folder / f"{table_name}.parquet")
        self.rejected.write_parquet(folder / f"{REJECTED_ROWS.name}.parquet")
        self.counts.write_parquet(folder / f"{SOURCE_ROWS.name}.parquet")


@dataclass
class Tally:
    """Collects what becomes of each row while files are read."""

    rows: list[tuple[Any, ...]] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    sampled_out: int = 0
    duplicates: int = 0

    def reading(self, schema: pl.Schema) -> Reading:
        return Reading(
            pl.DataFrame(self.rows, schema=schema, orient="row"),
            rejected_frame(self.rejections),
            counts_frame(len(self.rows), self.sampled_out, self.duplicates, len(self.rejections)),
        )


def rejected_frame(rejections: Sequence[Rejection]) -> pl.DataFrame:
    schema = REJECTED_ROWS.schema(without=("source",))
    frame = pl.DataFrame([astuple(rejection) for rejection in rejections], schema=schema, orient="row")
    return frame.with_columns(pl.col("raw").str.head(MAX_RAW_CHARACTERS))


def counts_frame(kept: int, sampled_out: int, duplicates: int, rejected: int) -> pl.DataFrame:
    counts = (kept, sampled_out, duplicates, rejected)
    return pl.DataFrame([(sum(counts), *counts)], schema=SOURCE_ROWS.schema(without=("source",)), orient="row")
