"""The short cut for large plain files: DuckDB reads only the wanted columns, and gives up at anything irregular."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate

import duckdb

from ...sql_text import file_literal, identifier, literal
from ..platforms.post import LeftOut
from ..scan.files import compression, encoding, open_bytes
from ..scan.grids import MAX_ROW_CHARACTERS, ROW_START, Header
from ..scan.item import EMPTY_ROW, HALF_CHARACTER, REPEATED_HEADER
from ..scan.json_values import MONGO_WRAPPER, numbered_lines, parsed_line
from .entries import Opener
from .selection import NotPlainError, Place, Selection, picked, select_fields
from .shape import Shape
from .survey import Survey

# Below this, reading by record is as quick.
LEAST_BYTES = 2**20


def select_by_column(database: duckdb.DuckDBPyConnection, surveyed: Survey) -> Selection | None:
    """None where the file is of no kind that DuckDB reads as the scan layer does."""
    path, kind = surveyed.scan.path, surveyed.scan.format
    if not surveyed.is_plain or path.stat().st_size < LEAST_BYTES:
        return None
    if "tweet_id" not in surveyed.fields.match(surveyed.header):
        return None
    if kind == "parquet":
        return _parquet(database, surveyed)
    if kind not in ("json_lines", "delimited") or encoding(path) != "utf-8-sig":
        return None
    return _delimited(surveyed, surveyed.scan.header) if surveyed.scan.header else _lines(surveyed)


def _lines(surveyed: Survey) -> Selection | None:
    path = surveyed.scan.path
    first = next(numbered_lines(path))[1]
    if MONGO_WRAPPER.search(first) or first.startswith('"'):
        return None
    if compression(path) == "zstd":
        _end_of(surveyed)  # DuckDB reads one that was cut short as if it were whole
    shape = Shape(surveyed.fields, surveyed.sample)
    types = ", ".join(f"{literal(key)}: {literal(kind)}" for key, kind in shape.column_types.items())
    sql = f"""
        SELECT {shape.values()}, {_fault(shape)}
        FROM read_json(
            {file_literal(path)}, format = 'newline_delimited', ignore_errors = true, columns = {{{types}}},
            compression = {literal(compression(path) or "uncompressed")}, hive_partitioning = false
        ) AS parsed
    """
    return Selection(sql, partial(_locate_lines, surveyed))


def _fault(shape: Shape) -> str:
    gives_up = "CASE WHEN tweet_id IS NULL AND text IS NOT NULL THEN error('the id may be under another key') END"
    return f"({gives_up if shape.skips_id else 'NULL'})::VARCHAR AS fault"


def _locate_lines(surveyed: Survey, ordinals: Iterable[int]) -> Iterator[Place]:
    """DuckDB gives a line that is no plain post as an empty row, and no reason."""
    opener = Opener(surveyed.fields)
    for ordinal, (number, line) in picked(numbered_lines(surveyed.scan.path), ordinals):
        item = parsed_line(number, line)
        entry, *others = opener.entries(item)
        is_notice = entry.content is LeftOut.NO_POST
        if others or not (is_notice or item.fault or (entry.content is item.value and line.lstrip()[0] == "{")):
            raise NotPlainError
        has_half = re.search(r"(?i)\\ud[89ab]..(?!\\ud[c-f])", line)
        yield Place(ordinal, number, item.raw, item.fault or (HALF_CHARACTER if has_half else None), is_notice)


def _parquet(database: duckdb.DuckDBPyConnection, surveyed: Survey) -> Selection:
    """Rows go through JSON, so that nested columns are read as the API's objects are."""
    file = f"read_parquet({file_literal(surveyed.scan.path)}, hive_partitioning = false)"
    shape, columns = Shape(surveyed.fields, surveyed.sample), database.sql(f"FROM {file}").columns
    row = ", ".join(f"{literal(key)}, {identifier(key)}" for key in shape.column_types if key in columns)
    parsed = f"SELECT json_transform(json_object({row}), {literal(shape.structure)}) AS parsed FROM {file}"
    return Selection(f"SELECT {shape.values()}, {_fault(shape)} FROM ({parsed})", partial(_locate, surveyed))


def _locate(surveyed: Survey, ordinals: Iterable[int]) -> Iterator[Place]:
    return (Place(ordinal, item.line, item.raw) for ordinal, item in picked(surveyed.scan.items(), ordinals))


def _delimited(surveyed: Survey, header: Header) -> Selection | None:
    """DuckDB's strict mode alone: the lenient ones lose the rows after an unclosed quote without a record."""
    # It would skip the whole file as part of a title whose quotes are broken, and drops an overlong last row.
    if header.line > 1 or not _has_row_border(_end_of(surveyed)):
        return None
    path, found = surveyed.scan.path, surveyed.fields.match(header.names)
    cells = [f"cell_{position}" for position in range(len(header.names))]
    candidates = {
        name: [f"nullif({cells[at]}, '')" if name == "text" else f"filled({cells[at]})" for at in positions]
        for name, positions in found.items()
    }
    identity, text = found["tweet_id"][0], (found.get("text") or found["title"])[0]
    is_header = " AND ".join(
        f"trim({cells[at]}, ' ' || chr(65279)) = {literal(header.names[at].strip())}" for at in (identity, text)
    )
    row_start = r"[^\n]*" if header.separator == "\t" else ROW_START
    swallowed_row = literal(rf"\n{row_start}[{header.separator}]")
    sql = f"""
        SELECT {select_fields(surveyed.fields, candidates)},
            CASE
                WHEN contains({cells[text]}, chr(10)) AND regexp_matches({cells[text]}, {swallowed_row})
                    THEN error('a cell may hold other rows')
                WHEN {cells[text]} IS NULL OR strlen({cells[text]}) < 100 THEN CASE
                    WHEN {is_header} THEN {literal(REPEATED_HEADER)}
                    WHEN NOT regexp_matches(concat({", ".join(cells)}), '\\S') THEN {literal(EMPTY_ROW)}
                END
            END AS fault
        FROM read_csv(
            {file_literal(path)}, columns = {{{", ".join(f"{cell}: 'VARCHAR'" for cell in cells)}}},
            delim = {literal(header.separator)}, skip = 1, quote = '"', escape = '"', header = false,
            auto_detect = false, strict_mode = true, compression = {literal(compression(path) or "none")},
            hive_partitioning = false
        )
    """
    return Selection(sql, partial(_locate, surveyed))


def _end_of(surveyed: Survey) -> bytes:
    path, end = surveyed.scan.path, b""
    with open_bytes(path) as content:
        if not compression(path):
            content.seek(max(0, path.stat().st_size - MAX_ROW_CHARACTERS))
        while chunk := content.read(MAX_ROW_CHARACTERS):
            end = end[-(MAX_ROW_CHARACTERS // 2) :] + chunk
    return end[-(MAX_ROW_CHARACTERS // 2) :]


def _has_row_border(end: bytes) -> bool:
    """A line break with an even number of quotation marks after it stands between two rows."""
    lines = reversed(end.rstrip().split(b"\n")[1:])
    return any(quotes % 2 == 0 for quotes in accumulate(line.count(b'"') for line in lines))
