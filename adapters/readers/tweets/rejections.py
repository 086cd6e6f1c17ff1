"""A staged file's unusable rows, each with its line and its text as it stood."""

from itertools import islice
from pathlib import Path

import duckdb
import polars as pl

from ...sql_text import file_literal, literal
from ..reading import MAX_RAW_CHARACTERS
from ..scan.item import EMPTY_ROW
from .selection import Selection

UNUSABLE_COLUMNS = "line BIGINT, reason VARCHAR, raw VARCHAR, is_notice BOOLEAN"
_BATCH_ROWS = 10_000
_PLACES = pl.Schema(
    {"ordinal": pl.Int64(), "line": pl.Int64(), "raw": pl.String(), "fault": pl.String(), "is_notice": pl.Boolean()}
)


def record_unusable(database: duckdb.DuckDBPyConnection, selection: Selection, staged: Path) -> None:
    """Add to `unusable`, in batches: a wrong column can make every row of a dump unusable."""
    rows = f"""(
        SELECT file_row_number + 1 AS ordinal, reason
        FROM read_parquet({file_literal(staged)}, file_row_number = true, hive_partitioning = false)
        WHERE reason <> {literal(EMPTY_ROW)}
    )"""
    database.execute(
        "CREATE OR REPLACE TABLE places (ordinal BIGINT, line BIGINT, raw VARCHAR, fault VARCHAR, is_notice BOOLEAN)"
    )
    ordinals = database.sql(f"SELECT ordinal FROM {rows} ORDER BY 1").fetchnumpy()["ordinal"]
    places = (place._replace(raw=place.raw[:MAX_RAW_CHARACTERS]) for place in selection.locate(map(int, ordinals)))
    while batch := list(islice(places, _BATCH_ROWS)):
        database.from_arrow(pl.DataFrame(batch, schema=_PLACES, orient="row")).insert_into("places")
    database.execute(f"""
        INSERT INTO unusable
        SELECT line, coalesce(fault, reason), coalesce(raw, ''), coalesce(is_notice, false)
        FROM {rows} LEFT JOIN places USING (ordinal)
        ORDER BY ordinal
    """)
