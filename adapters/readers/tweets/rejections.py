"""A staged file's unusable rows, each with its line and its text as it stood."""

from itertools import islice
from pathlib import Path

import duckdb
import polars as pl

from ...sql_text import file_literal, literal
from ..reading import MAX_RAW_CHARACTERS
from .fields import NOTICE_KEYS
from .scan import EMPTY_ROW, Scan

UNUSABLE_COLUMNS = "line BIGINT, reason VARCHAR, raw VARCHAR, is_notice BOOLEAN"
_BATCH_ROWS = 10_000
_PLACES = pl.Schema({"ordinal": pl.Int64(), "line": pl.Int64(), "raw": pl.String(), "fault": pl.String()})
_NOTICE = rf'^\s*\{{\s*"({"|".join(NOTICE_KEYS)})"'


def record_unusable(database: duckdb.DuckDBPyConnection, scan: Scan, staged: Path) -> None:
    """Add to `unusable`, in batches: a wrong column can make every row of a dump unusable."""
    rows = f"""(
        SELECT coalesce(ordinal, file_row_number + 1) AS ordinal, file_row_number, tweet_id, reason, raw
        FROM read_parquet({file_literal(staged)}, file_row_number = true, hive_partitioning = false)
        WHERE reason <> {literal(EMPTY_ROW)}
    )"""
    database.execute("CREATE OR REPLACE TABLE places (ordinal BIGINT, line BIGINT, raw VARCHAR, fault VARCHAR)")
    if scan.locate:
        ordinals = database.sql(f"SELECT DISTINCT ordinal FROM {rows} ORDER BY 1").fetchnumpy()["ordinal"]
        places = scan.locate(map(int, ordinals))
        while batch := list(islice(places, _BATCH_ROWS)):
            database.from_arrow(pl.DataFrame(batch, schema=_PLACES, orient="row")).insert_into("places")
    database.execute(f"""
        INSERT INTO unusable
        SELECT
            coalesce(line, ordinal), coalesce(fault, reason),
            left(coalesce(staged.raw, places.raw, ''), {MAX_RAW_CHARACTERS}) AS text,
            tweet_id IS NULL AND fault IS NULL AND regexp_matches(text, {literal(_NOTICE)})
        FROM {rows} AS staged LEFT JOIN places USING (ordinal)
        ORDER BY file_row_number
    """)
