"""Scans of JSON Lines, JSON arrays and documents, GeoJSON and Parquet."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import duckdb

from ....data_contracts.errors import InputError
from ..columns import Fields, name_key
from ..files import Format, compression, open_bytes
from ..records import BROKEN_JSON, HALF_CHARACTER
from .fields import ENVELOPE_KEYS, NOTICE_KEYS
from .queries import file_literal, identifier, literal, query
from .scan import Place, Scan, select_fields

MAX_LINE_MEGABYTES = 16
MAX_DOCUMENT_MEGABYTES = 100
# Keys in another spelling than the usual one are looked for in so many tweets.
_SAMPLE_TWEETS = 2_000
_LAYOUTS = {"json_lines": "newline_delimited", "json_array": "array", "json_document": "unstructured"}

KeyPath = tuple[str, ...]


def json_scans(
    database: duckdb.DuckDBPyConnection, path: Path, fields: Fields, kind: Format
) -> Iterator[Scan]:
    """For JSON Lines, first a scan that parses each line once and gives up at an envelope; then the general one."""
    is_lines = kind == "json_lines"
    options = f"""
        {file_literal(path)}, format = '{_LAYOUTS[kind]}', ignore_errors = {is_lines}, hive_partitioning = false,
        compression = {literal(compression(path) or "uncompressed")},
        maximum_object_size = {_document_bytes(path) if kind == "json_document" else MAX_LINE_MEGABYTES * 2**20}
    """
    locate = partial(_locate, path) if is_lines else None
    objects = f"read_json_objects({options})"
    items = _items(objects)
    keys = _keys(database, _items(f"(FROM {objects} LIMIT {_SAMPLE_TWEETS})"))
    shape = _Shape.of(path, fields, keys)
    if is_lines:
        markers = [key for key in (*ENVELOPE_KEYS, "properties", "tweet") if shape.add((key,))]
        is_envelope = " OR ".join(f"left(tweet.{identifier(key)}, 1) IN ('[', '{{')" for key in markers)
        types = ", ".join(
            f"{literal(key)}: {literal(node.sql_type)}" for key, node in shape.root.children.items()
        )
        lines = f"(SELECT whole_line AS tweet, NULL AS ordinal, NULL AS raw FROM read_json({options}, columns = {{{types}}}) AS whole_line)"
        yield Scan(
            shape.select(lines, fault=f"CASE WHEN {is_envelope} THEN error('an envelope') END"),
            shape.header,
            locate,
        )
    yield Scan(shape.select(shape.transform(items)), shape.header, locate)


def parquet_scans(database: duckdb.DuckDBPyConnection, path: Path, fields: Fields) -> Iterator[Scan]:
    """Rows go through JSON, so that nested columns are read as the API's objects are."""
    table = f"read_parquet({file_literal(path)}, file_row_number = true, hive_partitioning = false)"
    shape = _Shape.of(
        path, fields, [name for name in database.sql(f"FROM {table}").columns if name != "file_row_number"]
    )
    wanted = [key for key in shape.root.children if key in shape.header]
    row = "json_object(" + ", ".join(f"{literal(key)}, {identifier(key)}" for key in wanted) + ")"
    items = f"(SELECT file_row_number + 1 AS ordinal, {row} AS item, item AS raw FROM {table})"
    yield Scan(shape.select(shape.transform(items)), shape.header)


@dataclass
class _Node:
    is_value: bool = False
    children: dict[str, "_Node"] = field(default_factory=dict)

    @property
    def structure(self) -> object:
        """A key that is wanted whole, such as `geo`, is read as text, and its parts are taken from that."""
        return "VARCHAR" if self.is_value else {key: node.structure for key, node in self.children.items()}

    @property
    def sql_type(self) -> str:
        parts = (f"{identifier(key)} {node.sql_type}" for key, node in self.children.items())
        return "VARCHAR" if self.is_value else f"STRUCT({', '.join(parts)})"


@dataclass
class _Shape:
    """The keys to read from each tweet: only these are turned into columns."""

    fields: Fields
    header: list[str]
    root: _Node = field(default_factory=_Node)
    paths: dict[str, list[KeyPath]] = field(default_factory=dict)

    @classmethod
    def of(cls, path: Path, fields: Fields, keys: Sequence[str]) -> "_Shape":
        nested = [name for name in fields.chosen.values() if name.split(".")[0] in keys and name not in keys]
        shape = cls(fields, [*keys, *nested])
        if keys and not set(keys) & {*NOTICE_KEYS, "errors"}:
            fields.check(path, shape.header)
        spellings = {name_key(key): key for key in sorted(keys, key=len, reverse=True)}
        for name in fields.usual:
            for usual in fields.names(name):
                spelled = usual if usual in keys else spellings.get(name_key(usual))
                key_path = (spelled,) if spelled else tuple(usual.split("."))
                if shape.add(key_path):
                    shape.paths.setdefault(name, []).append(key_path)
        shape.paths["notice"] = [(key,) for key in NOTICE_KEYS if shape.add((key,))]
        return shape

    def add(self, key_path: KeyPath) -> bool:
        """False where only its letter case tells a key from one already there, which DuckDB cannot do."""
        node = self.root
        for key in key_path:
            if key not in node.children and key.lower() in map(str.lower, node.children):
                return False
            node = node.children.setdefault(key, _Node())
        node.is_value = True
        return True

    def transform(self, items: str) -> str:
        structure = literal(json.dumps(self.root.structure))
        return f"(SELECT json_transform(item, {structure}) AS tweet, ordinal, raw FROM {items})"

    def select(self, tweets: str, fault: str = "NULL") -> str:
        candidates = {name: [self._value(name, path) for path in paths] for name, paths in self.paths.items()}
        return f"""
            SELECT {select_fields(self.fields, candidates)}, ordinal, raw, ({fault})::VARCHAR AS fault,
                coalesce({", ".join(candidates["notice"])}) IS NOT NULL AS is_notice
            FROM {tweets}
        """

    def _value(self, name: str, key_path: KeyPath) -> str:
        node, value = self.root, "tweet"
        for depth, key in enumerate(key_path, 1):
            node, value = node.children[key], f"{value}.{identifier(key)}"
            if node.is_value and (rest := key_path[depth:]):
                pointer = literal("/" + "/".join(rest))
                return f"CASE WHEN starts_with({value}, '{{') THEN try(json_extract_string({value}, {pointer})) END"
        is_measure = name in ("latitude", "longitude", "place", "retweeted_id")
        return f"filled({value})" if is_measure else f"nullif({value}, '')"


def _items(objects: str) -> str:
    paths = "[" + ", ".join(map(literal, ENVELOPE_KEYS)) + "]"
    return f"({query('items', objects=objects, envelope_paths=paths)})"


def _keys(database: duckdb.DuckDBPyConnection, items: str) -> list[str]:
    sample = f"SELECT item FROM {items} WHERE json_type(item) = 'OBJECT' LIMIT {_SAMPLE_TWEETS}"
    return [
        key
        for (key,) in database.sql(
            f"SELECT DISTINCT unnest(json_keys(item)) FROM ({sample}) ORDER BY 1"
        ).fetchall()
    ]


def _document_bytes(path: Path) -> int:
    """One JSON value is parsed whole, so it is the one kind of file that does not stream."""
    size = 0
    with open_bytes(path) as content:
        while block := content.read(2**20):
            size += len(block)
            if size > MAX_DOCUMENT_MEGABYTES * 10**6:
                raise InputError(
                    f"{path}: the file is one JSON object of over {MAX_DOCUMENT_MEGABYTES} MB."
                    " Save it with a tweet on each line; for GeoJSON: jq -c '.features[]'."
                )
    return max(size + 1024, MAX_LINE_MEGABYTES * 2**20)


def _locate(path: Path, ordinals: Collection[int]) -> Iterator[Place]:
    """DuckDB counts the lines that are not blank."""
    with open_bytes(path) as content:
        ordinal, last = 0, max(ordinals)
        for number, line in enumerate(content, 1):
            if line.isspace():
                continue
            ordinal += 1
            if ordinal in ordinals:
                raw = line.decode("utf-8-sig", errors="backslashreplace").rstrip("\r\n")
                yield Place(ordinal, number, raw, _fault(line))
                if ordinal == last:
                    return


def _fault(line: bytes) -> str | None:
    """DuckDB gives a line that it cannot parse as an empty row, and no reason."""
    try:
        json.dumps(json.loads(line), ensure_ascii=False).encode()
    except UnicodeDecodeError:
        return "the line is not UTF-8 text"
    except UnicodeEncodeError:
        return HALF_CHARACTER
    except (ValueError, RecursionError):
        return BROKEN_JSON
    return None
