"""Reads one file into a staged Parquet file with a row for each input row, usable or not."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb

from ....data_contracts.errors import InputError
from ...sql_text import literal
from ..columns import Fields
from ..files import compression, file_format, open_bytes, unreadable
from ..reading import MAX_RAW_CHARACTERS
from .id_times import Period, period_by_names, period_by_rows
from .json_scans import MAX_OBJECT_MEGABYTES, json_scans, parquet_scans
from .queries import parquet_files, query
from .rejections import record_unusable
from .scan import Scan
from .table_scans import delimited_scans, workbook_scans

MAX_ID_BYTES = 200
MAX_TEXT_BYTES = 100_000
# A real id ends in 000 once in a thousand.
_IDS_THAT_SHOW_ROUNDING = 5


def stage_file(database: duckdb.DuckDBPyConnection, path: Path, fields: Fields, target: Path) -> Sequence[str]:
    """Write `target`, record the unusable rows, and return the file's column names."""
    try:
        if compression(path) == "zstd":
            # DuckDB reads a zstd file that was cut short as if it were whole.
            with open_bytes(path) as content:
                while content.read(2**20):
                    pass
        scan = _first_that_reads(database, _scans(database, path, fields, target.parent), target)
        _settle(database, scan, target)
        return scan.header
    except (duckdb.InvalidInputException, duckdb.IOException, OSError) as error:
        if "maximum_object_size" in str(error):
            raise InputError(
                f"{path}: one line or JSON object holds over {MAX_OBJECT_MEGABYTES} MB."
                " Save the tweets as a JSON array, or one on each line."
            ) from error
        raise unreadable(path, error) from error


def _settle(database: duckdb.DuckDBPyConnection, scan: Scan, target: Path) -> None:
    """What a single row leaves open, the whole file may settle: 25/08 shows how to read 01/09."""
    staged = parquet_files([target])
    [(date_orders, ending_in_zeros, long_ids, lacking_time, unusable)] = database.sql(f"""
        SELECT
            coalesce(list(DISTINCT date_order) FILTER (date_order IS NOT NULL), []),
            count(*) FILTER (ends_in_zeros(tweet_id)), count(*) FILTER (strlen(tweet_id) >= 18),
            count(*) FILTER (lacks_time AND id_time(tweet_id) IS NOT NULL), count(reason)
        FROM {staged}
    """).fetchall()
    settled = set(date_orders) - {"either"}
    date_order = settled.pop() if "either" in date_orders and len(settled) == 1 else ""
    ids_are_rounded = ending_in_zeros >= max(_IDS_THAT_SHOW_ROUNDING, long_ids / 2)
    assumed = period_by_names(scan.header)
    id_period = period_by_rows(database, scan.header, staged) if lacking_time else assumed
    is_read_again = date_order or ids_are_rounded or id_period != assumed
    if is_read_again:
        _write(database, scan, target, id_period, date_order, ids_are_rounded)
    if unusable or is_read_again:
        record_unusable(database, scan, target)


def _scans(database: duckdb.DuckDBPyConnection, path: Path, fields: Fields, scratch: Path) -> Iterator[Scan]:
    match kind := file_format(path):
        case "delimited":
            return delimited_scans(path, fields, scratch)
        case "workbook":
            return workbook_scans(path, fields, scratch)
        case "parquet":
            return parquet_scans(database, path, fields)
        case _:
            return json_scans(database, path, fields, kind, scratch)


def _first_that_reads(database: duckdb.DuckDBPyConnection, scans: Iterator[Scan], target: Path) -> Scan:
    """Scans come the fastest first; only the last one's failure is the file's."""
    scan = next(scans)
    while True:
        try:
            _write(database, scan, target, period_by_names(scan.header))
            return scan
        except (duckdb.InvalidInputException, duckdb.NotImplementedException):
            if (scan := next(scans, None)) is None:
                raise


def _write(
    database: duckdb.DuckDBPyConnection,
    scan: Scan,
    target: Path,
    id_period: Period,
    date_order: str = "",
    ids_are_rounded: bool = False,
) -> None:
    rows = query(
        "stage",
        found=scan.sql,
        earliest=f"{literal(id_period[0])}::TIMESTAMP",
        latest=f"{literal(id_period[1])}::TIMESTAMP",
        date_order=literal(date_order),
        ids_are_rounded=ids_are_rounded,
        max_id_bytes=MAX_ID_BYTES,
        max_text_bytes=MAX_TEXT_BYTES,
        max_raw_characters=MAX_RAW_CHARACTERS,
    )
    options = "FORMAT parquet, COMPRESSION lz4, DICTIONARY_SIZE_LIMIT 0, ROW_GROUP_SIZE 65536"
    database.execute(f"COPY ({rows}) TO {literal(target)} ({options})")
