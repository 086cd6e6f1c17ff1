"""A table's contract: the one definition behind its schema, its checks and its column comments."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

ColumnType = Literal["text", "integer", "number", "boolean", "timestamp", "text_list", "integer_list"]

_POLARS_TYPES: dict[ColumnType, pl.DataType] = {
    "text": pl.String(),
    "integer": pl.Int64(),
    "number": pl.Float64(),
    "boolean": pl.Boolean(),
    "timestamp": pl.Datetime("us"),  # always UTC
    "text_list": pl.List(pl.String()),
    "integer_list": pl.List(pl.Int64()),
}
_SQL_TYPES: dict[ColumnType, str] = {
    "text": "VARCHAR",
    "integer": "BIGINT",
    "number": "DOUBLE",
    "boolean": "BOOLEAN",
    "timestamp": "TIMESTAMP",
    "text_list": "VARCHAR[]",
    "integer_list": "BIGINT[]",
}


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    comment: str
    nullable: bool = False
    minimum: float | None = None
    maximum: float | None = None
    one_of: tuple[str, ...] = ()
    # Its value in the files of a release that had no such column.
    formerly: bool | None = None

    @property
    def sql_type(self) -> str:
        return _SQL_TYPES[self.type]


@dataclass(frozen=True)
class Table:
    """`columns` leaves out `experiment` and `run_id`, which publishing puts first.

    `key` is unique within one experiment's results; it is empty where rows may repeat.
    """

    name: str
    comment: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]

    def schema(self, without: tuple[str, ...] = ()) -> pl.Schema:
        """The columns' types, less those that a step's labels will supply."""
        return pl.Schema({c.name: _POLARS_TYPES[c.type] for c in self.columns if c.name not in without})
