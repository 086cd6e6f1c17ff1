"""Scans of delimited text and of workbooks."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from ...sql_text import file_literal, literal
from ..columns import Fields
from ..files import compression, open_text
from ..grids import REPEATED_HEADER, Header, Row, find_header, find_sheet, rows_below, split_rows
from .queries import parquet_files
from .scan import EMPTY_ROW, Place, Scan, picked, select_fields

_BATCH_ROWS = 50_000


def delimited_scans(path: Path, fields: Fields, scratch: Path) -> Iterator[Scan]:
    """DuckDB's strict reader; then, for a file that it refuses, one that goes row by row.

    DuckDB's own lenient modes lose the rows after an unclosed quote without a record.
    """
    header = find_header(path, fields)

    def rows() -> Iterator[Row]:
        with open_text(path) as text:
            yield from rows_below(header, text)

    types = ", ".join(f"{cell}: 'VARCHAR'" for cell in _cells(header))
    strict = f"""(
        SELECT *, NULL::VARCHAR AS fault FROM read_csv(
            {file_literal(path)}, columns = {{{types}}}, delim = {literal(header.separator)},
            skip = {header.rows}, quote = '"', escape = '"', header = false, auto_detect = false,
            strict_mode = true, compression = {literal(compression(path) or "none")},
            hive_partitioning = false
        )
    )"""
    with open_text(path) as text:
        titles = list(islice(split_rows(text, header.separator), header.rows))
    # DuckDB would skip the whole file, and say nothing, as part of a title whose quotes are broken.
    if not any(title.fault for title in titles):
        yield _scan(fields, header, strict, rows)

    batches, width = [], len(header.names)
    fitted = ([*row.cells[:width], *[None] * (width - len(row.cells)), row.fault] for row in rows())
    while (batch := list(islice(fitted, _BATCH_ROWS))) or not batches:
        batches.append(scratch / f"rows-{len(batches)}.parquet")
        schema = dict.fromkeys([*_cells(header), "fault"], pl.String)
        pl.DataFrame(batch, schema=schema, orient="row").write_parquet(batches[-1], compression="lz4")
    yield _scan(fields, header, parquet_files(batches), rows)


def workbook_scans(path: Path, fields: Fields, scratch: Path) -> Iterator[Scan]:
    sheet = find_sheet(path, fields)
    copy = scratch / "sheet.parquet"
    cells = sheet.cells.rename(dict(zip(sheet.cells.columns, _cells(sheet.header), strict=True)))
    cells.with_columns(fault=pl.lit(None, pl.String)).write_parquet(copy)
    yield _scan(fields, sheet.header, parquet_files([copy]), sheet.rows)


def _cells(header: Header) -> list[str]:
    return [f"cell_{position}" for position in range(len(header.names))]


def _scan(fields: Fields, header: Header, table: str, rows: Callable[[], Iterator[Row]]) -> Scan:
    def locate(ordinals: Iterable[int]) -> Iterator[Place]:
        return (Place(ordinal, row.line, row.raw) for ordinal, row in picked(rows(), ordinals))

    found = fields.match(header.names)
    candidates = {
        name: [f"nullif(cell_{at}, '')" if name == "text" else f"filled(cell_{at})" for at in positions]
        for name, positions in found.items()
    }
    named = (found.get("tweet_id") or found["url"])[0], found["text"][0]
    is_header = " AND ".join(
        f"trim(cell_{at}, ' ' || chr(65279)) = {literal(header.names[at].strip())}" for at in named
    )
    sql = f"""
        SELECT {select_fields(fields, candidates)}, NULL AS ordinal, NULL AS raw,
            CASE
                WHEN fault IS NOT NULL THEN fault
                WHEN cell_{named[1]} IS NULL OR strlen(cell_{named[1]}) < 100 THEN CASE
                    WHEN {is_header} THEN {literal(REPEATED_HEADER)}
                    WHEN NOT regexp_matches(concat({", ".join(_cells(header))}), '\\S')
                        THEN {literal(EMPTY_ROW)}
                END
            END AS fault
        FROM {table}
    """
    return Scan(sql, header.names, locate)
