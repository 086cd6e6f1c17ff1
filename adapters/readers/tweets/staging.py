"""Reads one file into a staged Parquet file with a row for each input row, usable or not."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from ....data_contracts.errors import InputError
from ...sql_text import literal
from ..platforms.post import LeftOut
from ..scan.files import unreadable
from .by_column import select_by_column
from .by_record import select_by_record
from .fields import Layout
from .id_times import Period, period_by_names, period_by_rows
from .queries import parquet_files, query
from .rejections import record_unusable
from .selection import NotPlainError, Selection
from .survey import Survey, survey

MAX_ID_BYTES = 200
MAX_TEXT_BYTES = 500_000
# A real id ends in 00 once in twenty-five, at most.
_IDS_THAT_SHOW_ROUNDING = 5


@dataclass(frozen=True)
class Staged:
    header: list[str]
    left_out: Counter[LeftOut]
    # Whether its writer may have spelt line breaks as \n.
    has_escapes: bool


@dataclass(frozen=True)
class _Habits:
    """What a single row leaves open, the whole file may settle: 25/08 shows how to read 01/09."""

    id_period: Period
    date_order: str = ""
    ids_are_rounded: bool = False


def stage_file(database: duckdb.DuckDBPyConnection, path: Path, layout: Layout, target: Path) -> Staged:
    """Writes `target`, and records the unusable rows."""
    surveyed = survey(path, layout.fields)
    try:
        with suppress(duckdb.InvalidInputException, duckdb.NotImplementedException, duckdb.IOException, NotPlainError):
            if selection := select_by_column(database, surveyed):
                return _stage(database, surveyed, selection, layout, target)
        return _stage(database, surveyed, select_by_record(surveyed, target.parent), layout, target)
    except OSError as error:
        if error.errno:  # the disk's fault, and not the file's
            raise
        raise unreadable(path, error) from error


def _stage(
    database: duckdb.DuckDBPyConnection, surveyed: Survey, selection: Selection, layout: Layout, target: Path
) -> Staged:
    assumed = _Habits(period_by_names(surveyed.header), layout.date_order or "")
    _write(database, selection, layout, assumed, target)
    staged, is_sheet = parquet_files([target]), surveyed.scan.header is not None
    [(date_orders, ending_in_zeros, long_ids, lacking_time, unusable, has_line_breaks)] = database.sql(f"""
        SELECT
            coalesce(list(DISTINCT date_order) FILTER (date_order IS NOT NULL), []),
            count(*) FILTER (id_shape = 2), count(*) FILTER (id_shape > 0), count(*) FILTER (lacks_time), count(reason),
            {"bool_or(contains(text, chr(10)))" if is_sheet else "true"}
        FROM {staged}
    """).fetchall()
    settled = set(date_orders) - {"either"}
    habits = replace(assumed, ids_are_rounded=ending_in_zeros >= max(_IDS_THAT_SHOW_ROUNDING, long_ids / 2))
    if "either" in date_orders and len(settled) == 1:
        habits = replace(habits, date_order=settled.pop())
    if lacking_time and long_ids:
        habits = replace(habits, id_period=period_by_rows(database, surveyed.header, staged))
    if habits != assumed:
        _write(database, selection, layout, habits, target)
    undated = f"FROM {staged} WHERE posted_at IS NULL AND reason IS NULL LIMIT 1"
    if surveyed.other_times and database.sql(undated).fetchall():
        raise InputError(
            f"{surveyed.scan.path}: no column has a usual name for the time, but dates stand in"
            f' {", ".join(surveyed.other_times)}. Add columns = {{ posted_at = "{surveyed.other_times[0]}" }} to'
            ' the experiment file, or posted_at = "" if the posts have no time.'
        )
    if unusable or habits != assumed:
        record_unusable(database, selection, target)
    return Staged([name.strip() for name in surveyed.header], selection.left_out, not has_line_breaks)


def _write(
    database: duckdb.DuckDBPyConnection, selection: Selection, layout: Layout, habits: _Habits, target: Path
) -> None:
    rows = query(
        "stage",
        found=selection.sql,
        earliest=f"{literal(habits.id_period[0])}::TIMESTAMP",
        latest=f"{literal(habits.id_period[1])}::TIMESTAMP",
        date_order=literal(habits.date_order),
        timezone="NULL::VARCHAR" if layout.timezone == "UTC" else literal(layout.timezone),
        ids_are_rounded=habits.ids_are_rounded,
        max_id_bytes=MAX_ID_BYTES,
        max_text_bytes=MAX_TEXT_BYTES,
    )
    options = "FORMAT parquet, COMPRESSION lz4, DICTIONARY_SIZE_LIMIT 0, ROW_GROUP_SIZE 65536"
    database.execute(f"COPY ({rows}) TO {literal(target)} ({options})")
