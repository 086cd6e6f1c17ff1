"""Reads one file into a staged Parquet file with a row for each input row, usable or not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl

from ..columns import Fields
from ..files import file_format, unreadable
from ..reading import MAX_RAW_CHARACTERS, Rejection, rejected_frame
from .json_scans import json_scans, parquet_scans
from .queries import file_literal, literal, query
from .scan import EMPTY_ROW, Place, Scan
from .table_scans import delimited_scans, workbook_scans

MAX_ID_CHARACTERS = 200
MAX_TEXT_BYTES = 100_000
# A real id ends in 000 once in a thousand.
_IDS_THAT_SHOW_ROUNDING = 5


@dataclass(frozen=True)
class Staged:
    header: Sequence[str]
    usable: int
    notices: int
    rejected: pl.DataFrame


def stage_file(database: duckdb.DuckDBPyConnection, path: Path, fields: Fields, target: Path) -> Staged:
    try:
        scan = _first_that_reads(database, _scans(database, path, fields, target.parent), target)
    except (duckdb.InvalidInputException, duckdb.IOException, OSError) as error:
        raise unreadable(path, error) from error
    staged = f"read_parquet({file_literal(target)}, file_row_number = true)"
    [(date_orders, ids_are_rounded)] = database.sql(f"""
        SELECT
            coalesce(list(DISTINCT date_order) FILTER (date_order IS NOT NULL), []),
            count(*) FILTER (ends_in_zeros(tweet_id)) >= greatest(
                {_IDS_THAT_SHOW_ROUNDING}, count(*) FILTER (strlen(tweet_id) >= 18) / 2
            )
        FROM {staged}
    """).fetchall()
    # What a single row leaves open, the whole file may settle: 25/08 shows how to read 01/09.
    settled = set(date_orders) - {"either"}
    date_order = settled.pop() if "either" in date_orders and len(settled) == 1 else ""
    if date_order or ids_are_rounded:
        _write(database, scan, target, date_order, ids_are_rounded)
    [(usable, notices)] = database.sql(
        f"SELECT count(*) FILTER (reason IS NULL), count(*) FILTER (is_notice) FROM {staged}"
    ).fetchall()
    return Staged(scan.header, usable, notices, _rejected(database, path, scan, staged))


def _scans(database: duckdb.DuckDBPyConnection, path: Path, fields: Fields, scratch: Path) -> Iterator[Scan]:
    match kind := file_format(path):
        case "delimited":
            return delimited_scans(path, fields, scratch)
        case "workbook":
            return workbook_scans(path, fields, scratch)
        case "parquet":
            return parquet_scans(database, path, fields)
        case _:
            return json_scans(database, path, fields, kind)


def _first_that_reads(database: duckdb.DuckDBPyConnection, scans: Iterator[Scan], target: Path) -> Scan:
    """Scans come the fastest first; only the last one's failure is the file's."""
    scan = next(scans)
    while True:
        try:
            _write(database, scan, target)
            return scan
        except (duckdb.InvalidInputException, duckdb.NotImplementedException):
            if (scan := next(scans, None)) is None:
                raise


def _write(
    database: duckdb.DuckDBPyConnection,
    scan: Scan,
    target: Path,
    date_order: str = "",
    ids_are_rounded: bool = False,
) -> None:
    rows = query(
        "stage",
        found=scan.sql,
        date_order=literal(date_order),
        ids_are_rounded=ids_are_rounded,
        max_id_characters=MAX_ID_CHARACTERS,
        max_text_bytes=MAX_TEXT_BYTES,
        max_raw_characters=MAX_RAW_CHARACTERS,
    )
    database.execute(
        f"COPY ({rows}) TO {literal(target)} (FORMAT parquet, COMPRESSION lz4, DICTIONARY_SIZE_LIMIT 0)"
    )


def _rejected(database: duckdb.DuckDBPyConnection, path: Path, scan: Scan, staged: str) -> pl.DataFrame:
    rows = database.sql(f"""
        SELECT coalesce(ordinal, file_row_number + 1), reason, raw FROM {staged}
        WHERE reason <> {literal(EMPTY_ROW)} AND NOT is_notice
        ORDER BY file_row_number
    """).fetchall()
    located = scan.locate({ordinal for ordinal, _, _ in rows}) if rows and scan.locate else ()
    places = {place.ordinal: place for place in located}
    rejections = []
    for ordinal, reason, raw in rows:
        place = places.get(ordinal) or Place(ordinal, ordinal, "")
        rejections.append(Rejection(path.name, place.line, place.fault or reason, raw or place.raw))
    return rejected_frame(rejections)
