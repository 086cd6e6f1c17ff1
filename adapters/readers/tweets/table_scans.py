"""Scans of delimited text and of workbooks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from ...sql_text import file_literal, literal
from ..columns import Fields
from ..files import compression, open_text
from ..grids import (
    BROKEN_QUOTES,
    EXTRA_CELLS,
    REPEATED_HEADER,
    Header,
    Row,
    find_header,
    find_sheet,
    split_rows,
)
from .scan import EMPTY_ROW, Place, Scan, picked, select_fields

_BATCH_ROWS = 50_000


def delimited_scans(path: Path, fields: Fields, scratch: Path) -> Iterator[Scan]:
    """DuckDB's strict reader; then, for a file that it refuses, one that goes row by row.

    DuckDB's own lenient modes lose the rows after an unclosed quote without a record.
    """
    header = find_header(path, fields)
    locate = partial(_locate, path, header)
    types = ", ".join(f"{cell}: 'VARCHAR'" for cell in _cells(header))
    strict = f"""(
        SELECT *, NULL::VARCHAR AS fault FROM read_csv(
            {file_literal(path)}, columns = {{{types}}}, delim = {literal(header.separator)},
            skip = {header.rows}, quote = '"', escape = '"', header = false, auto_detect = false,
            strict_mode = true, compression = {literal(compression(path) or "none")},
            hive_partitioning = false
        )
    )"""
    yield Scan(_select(fields, header, strict), header.names, locate)

    batches = []
    rows = _data_rows(path, header)
    while batch := [_fitted(row, len(header.names)) for row in islice(rows, _BATCH_ROWS)]:
        batches.append(scratch / f"rows-{len(batches)}.parquet")
        schema = dict.fromkeys([*_cells(header), "fault"], pl.String)
        pl.DataFrame(batch, schema=schema, orient="row").write_parquet(batches[-1], compression="lz4")
    yield Scan(
        _select(fields, header, f"read_parquet([{', '.join(map(file_literal, batches))}])"),
        header.names,
        locate,
    )


def workbook_scans(path: Path, fields: Fields, scratch: Path) -> Iterator[Scan]:
    sheet = find_sheet(path, fields)
    copy = scratch / "sheet.parquet"
    cells = sheet.cells.rename(dict(zip(sheet.cells.columns, _cells(sheet.header), strict=True)))
    cells.with_columns(fault=pl.lit(None, pl.String)).write_parquet(copy)

    def locate(ordinals: Iterable[int]) -> Iterator[Place]:
        for ordinal in ordinals:
            yield Place(ordinal, sheet.header.line + ordinal, "\t".join(cell or "" for cell in cells.row(ordinal - 1)))

    yield Scan(_select(fields, sheet.header, f"read_parquet({file_literal(copy)})"), sheet.header.names, locate)


def _cells(header: Header) -> list[str]:
    return [f"cell_{position}" for position in range(len(header.names))]


def _select(fields: Fields, header: Header, table: str) -> str:
    found = fields.match(header.names)
    candidates = {
        name: [f"nullif(cell_{at}, '')" if name == "text" else f"filled(cell_{at})" for at in positions]
        for name, positions in found.items()
    }
    named = (found.get("tweet_id") or found["url"])[0], found["text"][0]
    is_header = " AND ".join(
        f"trim(cell_{at}, ' ' || chr(65279)) = {literal(header.names[at].strip())}" for at in named
    )
    return f"""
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


def _data_rows(path: Path, header: Header) -> Iterator[Row]:
    """Empty lines aside, which DuckDB does not count either."""
    with open_text(path) as text:
        yield from (row for row in islice(split_rows(text, header.separator), header.rows, None) if row.raw)


def _fitted(row: Row, width: int) -> Sequence[str | None]:
    if row.cells is None:
        return [*[None] * width, BROKEN_QUOTES]
    fault = EXTRA_CELLS if "".join(row.cells[width:]).strip() else None
    return [*row.cells[:width], *[None] * (width - len(row.cells)), fault]


def _locate(path: Path, header: Header, ordinals: Iterable[int]) -> Iterator[Place]:
    for ordinal, row in picked(_data_rows(path, header), ordinals):
        yield Place(ordinal, row.line, row.raw)
