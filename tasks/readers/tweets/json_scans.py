"""Scans of JSON Lines, JSON arrays and documents, GeoJSON and Parquet."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import duckdb

from ....data_contracts.errors import InputError
from ..columns import Fields
from ..files import Format, compression, open_bytes
from ..records import BROKEN_JSON, HALF_CHARACTER
from .fields import ENVELOPE_KEYS
from .queries import file_literal, identifier, literal, query
from .scan import Place, Scan, picked
from .shape import Shape

MAX_LINE_BYTES = 16 * 2**20
MAX_DOCUMENT_MEGABYTES = 100
# Keys other than the API's are looked for in so many tweets.
SAMPLE_TWEETS = 2_000
_LAYOUTS = {"json_lines": "newline_delimited", "json_array": "array", "json_document": "unstructured"}


def json_scans(
    database: duckdb.DuckDBPyConnection, path: Path, fields: Fields, kind: Format
) -> Iterator[Scan]:
    """For JSON Lines, a scan that parses each line once and gives up at an envelope. Then the general one."""
    is_lines = kind == "json_lines"
    largest = _document_bytes(path) if kind == "json_document" else MAX_LINE_BYTES
    options = f"""
        {file_literal(path)}, format = '{_LAYOUTS[kind]}', ignore_errors = {is_lines},
        compression = {literal(compression(path) or "uncompressed")}, maximum_object_size = {largest},
        hive_partitioning = false
    """
    locate = partial(_locate, path) if is_lines else None
    objects = f"read_json_objects({options})"
    keys = database.sql(f"""
        SELECT DISTINCT unnest(json_keys(item)) FROM (
            FROM {_items(f"(FROM {objects} LIMIT {SAMPLE_TWEETS})")} LIMIT {SAMPLE_TWEETS}
        ) ORDER BY 1
    """).fetchall()
    shape = Shape(path, fields, [key for (key,) in keys])
    if is_lines:
        yield Scan(_plain_lines(shape, options), shape.header, locate)
    yield Scan(shape.select_items(_items(objects)), shape.header, locate)


def parquet_scans(database: duckdb.DuckDBPyConnection, path: Path, fields: Fields) -> Iterator[Scan]:
    """Rows go through JSON, so that nested columns are read as the API's objects are."""
    file = f"{file_literal(path)}, hive_partitioning = false"
    shape = Shape(path, fields, database.sql(f"FROM read_parquet({file})").columns)
    row = ", ".join(f"{literal(key)}, {identifier(key)}" for key in shape.column_types if key in shape.header)
    items = f"(SELECT NULL AS ordinal, json_object({row}) AS item, item AS raw FROM read_parquet({file}))"
    yield Scan(shape.select_items(items), shape.header)


def _plain_lines(shape: Shape, options: str) -> str:
    markers = [f"parsed.{key}" for key in (*ENVELOPE_KEYS, "properties", "tweet") if shape.add((key,))]
    types = ", ".join(f"{literal(key)}: {literal(kind)}" for key, kind in shape.column_types.items())
    marker = f"coalesce({', '.join(markers)})"
    return f"""
        SELECT {shape.values()}, NULL AS ordinal, NULL AS raw,
            CASE WHEN regexp_matches({marker}, '^[\\[{{]') THEN error('an envelope') END::VARCHAR AS fault
        FROM read_json({options}, columns = {{{types}}}) AS parsed
    """


def _items(objects: str) -> str:
    paths = ", ".join(map(literal, ENVELOPE_KEYS))
    return f"({query('items', objects=objects, envelope_paths=f'[{paths}]')})"


def _document_bytes(path: Path) -> int:
    """One JSON value is parsed whole, so it is the one kind of text file that does not stream."""
    size = 0
    with open_bytes(path) as content:
        while block := content.read(2**20):
            size += len(block)
            if size > MAX_DOCUMENT_MEGABYTES * 10**6:
                raise InputError(
                    f"{path}: the file is one JSON object of over {MAX_DOCUMENT_MEGABYTES} MB."
                    " Save it with a tweet on each line; for GeoJSON: jq -c '.features[]'."
                )
    return max(size + 1024, MAX_LINE_BYTES)


def _locate(path: Path, ordinals: Iterable[int]) -> Iterator[Place]:
    with open_bytes(path) as content:
        # DuckDB counts the lines that are not blank.
        lines = (numbered for numbered in enumerate(content, 1) if not numbered[1].isspace())
        for ordinal, (number, line) in picked(lines, ordinals):
            raw = line.decode("utf-8-sig", errors="backslashreplace").rstrip("\r\n")
            yield Place(ordinal, number, raw, _fault(line))


def _fault(line: bytes) -> str | None:
    """DuckDB gives a line that it cannot parse as an empty row, and no reason."""
    try:
        json.dumps(json.loads(line.decode("utf-8-sig")), ensure_ascii=False).encode()
    except UnicodeDecodeError:
        return "the line is not UTF-8 text: save the file as UTF-8"
    except UnicodeEncodeError:
        return HALF_CHARACTER
    except (ValueError, RecursionError):
        return BROKEN_JSON
    return None
