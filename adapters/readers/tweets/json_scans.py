"""Scans of JSON Lines, JSON arrays and documents, GeoJSON and Parquet."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import duckdb

from ...sql_text import file_literal, identifier, literal
from ..columns import Fields
from ..files import Format, compression, open_bytes
from ..records import BROKEN_JSON, HALF_CHARACTER
from .fields import ACCOUNT_KEYS, ENVELOPE_KEYS
from .queries import query
from .scan import Place, Scan, picked
from .shape import Shape

MAX_OBJECT_MEGABYTES = 16
# How far from a GeoJSON file's ends its array may start and stop.
_EDGE_BYTES = 2**16
# Keys other than the API's are looked for in so many tweets.
SAMPLE_TWEETS = 2_000
_LAYOUTS = {"json_lines": "newline_delimited", "json_array": "array", "json_document": "unstructured"}


def json_scans(
    database: duckdb.DuckDBPyConnection, path: Path, fields: Fields, kind: Format, scratch: Path
) -> Iterator[Scan]:
    """For JSON Lines, a scan that parses each line once and gives up at an envelope. Then the general one."""
    is_lines = kind == "json_lines"
    features = _features(path, scratch) if kind == "json_document" else None
    file, layout = (features, "array") if features else (path, _LAYOUTS[kind])
    options = f"""
        {file_literal(file)}, format = '{layout}', ignore_errors = {is_lines},
        compression = {literal(compression(file) or "uncompressed")}, hive_partitioning = false,
        maximum_object_size = {MAX_OBJECT_MEGABYTES * 2**20}
    """
    locate = partial(_locate, path) if is_lines else None
    objects = f"read_json_objects({options})"
    sample = database.sql(f"""
        SELECT coalesce(json_keys(item), []), json_extract(item, {[f"$.{key}" for key in ACCOUNT_KEYS]})
        FROM {_items(f"(FROM {objects} LIMIT {SAMPLE_TWEETS})")} LIMIT {SAMPLE_TWEETS}
    """).fetchall()
    keys = sorted({key for keys, _ in sample for key in keys})
    shape = Shape(path, fields, keys, _account_parts(accounts for _, accounts in sample if accounts))
    if is_lines:
        yield Scan(_plain_lines(shape, options), shape.header, locate)
    yield Scan(shape.select_items(_items(objects)), shape.header, locate)


def parquet_scans(database: duckdb.DuckDBPyConnection, path: Path, fields: Fields) -> Iterator[Scan]:
    """Rows go through JSON, so that nested columns are read as the API's objects are."""
    file = f"{file_literal(path)}, hive_partitioning = false"
    table = database.sql(f"FROM read_parquet({file})")
    accounts = {key: set[str]() for key, kind in zip(table.columns, table.types, strict=True) if kind.id == "struct"}
    shape = Shape(path, fields, table.columns, accounts)
    row = ", ".join(f"{literal(key)}, {identifier(key)}" for key in shape.column_types if key in shape.header)
    items = f"(SELECT NULL AS ordinal, json_object({row}) AS item, item AS raw FROM read_parquet({file}))"
    yield Scan(shape.select_items(items), shape.header)


def _account_parts(sample: Iterable[list[str | None]]) -> dict[str, set[str]]:
    """For each of `ACCOUNT_KEYS` that holds objects, the keys that are filled in all of them."""
    parts: dict[str, set[str]] = {}
    for accounts in sample:
        for key, account in zip(ACCOUNT_KEYS, accounts, strict=True):
            if account and account.startswith("{"):
                # A rare object that Python cannot parse says nothing about the others.
                with suppress(ValueError, RecursionError):
                    filled = {name for name, value in json.loads(account).items() if value}
                    parts[key] = parts.get(key, filled) & filled
    return parts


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
    keys = ", ".join(literal(f"$.{key}") for key in ENVELOPE_KEYS)
    return f"({query('items', objects=objects, envelope_keys=keys)})"


def _features(path: Path, scratch: Path) -> Path | None:
    """A GeoJSON collection's array, copied out: DuckDB streams an array, but parses an object whole."""
    with open_bytes(path) as content:
        start = content.read(_EDGE_BYTES)
        if not (opening := re.search(rb'"features"\s*:\s*\[', start)):
            return None
        array = scratch / "features.json"
        with array.open("w+b") as copy:
            copy.write(start[opening.end() - 1 :])
            shutil.copyfileobj(content, copy)
            end = copy.seek(max(0, copy.tell() - _EDGE_BYTES))
            if closing := re.match(rb"(?s)\[\s*\]|.*\}\s*\]", copy.read()):
                copy.truncate(end + closing.end())
    return array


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
