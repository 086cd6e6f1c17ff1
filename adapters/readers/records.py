"""The rows of a small file in any format, as values under our fields' names."""

import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ...data_contracts.errors import InputError
from .columns import Fields
from .files import file_format, no_rows, open_text, unreadable
from .grids import REPEATED_HEADER, Header, Row, find_header, find_sheet, rows_below
from .reading import Rejection, RowError, Tally

MAX_FILE_MEGABYTES = 500
# What pandas, R, spreadsheets and databases write in an empty cell.
NO_VALUE = ("", "nan", "na", "n/a", "#n/a", "null", "none", "<na>", "nat", "\\n")

BROKEN_JSON = "not a valid JSON object"
HALF_CHARACTER = "the text holds half of an escaped character, such as \\ud83d"

# Numbers stay as they were written, so that ids are exact.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


@dataclass(frozen=True)
class Record:
    file: str
    line: int
    raw: str
    values: Mapping[str, Any]

    def text(self, name: str) -> str | None:
        """A field on one line, with plain spaces and whole accented letters; None where it is empty."""
        value = self.values.get(name)
        if isinstance(value, list | dict):
            raise RowError(f"{name} holds a list or an object, where text should be")
        words = whole_characters("" if value is None else str(value)).replace("\0", "").split()
        text = unicodedata.normalize("NFC", " ".join(words))
        return None if text.casefold() in NO_VALUE else text


def whole_characters(text: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise RowError(HALF_CHARACTER)
    return text


def read_records(paths: Sequence[Path], fields: Fields, use: Callable[[Record, Tally], None]) -> Tally:
    """Hand each row that is not empty to `use`, which counts it in the tally or raises `RowError`."""
    tally = Tally()
    for path in paths:
        for record in _records(path, fields):
            if isinstance(record, Rejection):
                tally.rejections.append(record)
                continue
            try:
                use(record, tally)
            except RowError as error:
                tally.rejections.append(Rejection(record.file, record.line, str(error), record.raw))
    if tally == Tally():
        raise no_rows(paths[0])
    return tally


def _records(path: Path, fields: Fields) -> Iterator[Record | Rejection]:
    match file_format(path):
        case "workbook":
            sheet = find_sheet(path, fields)
            return _grid_records(path, fields, sheet.header, sheet.rows())
        case "delimited":
            header = find_header(path, fields)
            return _grid_records(path, fields, header, rows_below(header, io.StringIO(_whole_text(path))))
        case "parquet":
            return _json_records(path, fields, _parquet_lines(path, fields))
        case "json_lines":
            return _json_records(path, fields, _whole_text(path).split("\n"))
        case _:
            return _json_records(path, fields, _document_lines(path, fields))


def _whole_text(path: Path) -> str:
    with open_text(path) as file:
        text = file.read(MAX_FILE_MEGABYTES * 10**6)
        if file.read(1):
            raise InputError(f"{path}: the file holds over {MAX_FILE_MEGABYTES} MB. Split it into several.")
    return text


def _grid_records(path: Path, fields: Fields, header: Header, rows: Iterable[Row]) -> Iterator[Record | Rejection]:
    positions = {name: found[0] for name, found in fields.match(header.names).items()}
    for row in rows:
        if row.fault:
            yield Rejection(path.name, row.line, row.fault, row.raw)
        elif [cell.lstrip("\ufeff") for cell in row.cells] == header.names:
            yield Rejection(path.name, row.line, REPEATED_HEADER, row.raw)
        elif "".join(row.cells).strip():
            values = {name: row.cells[at] for name, at in positions.items() if at < len(row.cells)}
            yield Record(path.name, row.line, row.raw, values)


def _parquet_lines(path: Path, fields: Fields) -> list[str]:
    try:
        table = pl.scan_parquet(path, glob=False)
        names = table.collect_schema().names()
        fields.check(path, names)
        wanted = {names[found[0]] for found in fields.match(names).values()}
        return table.select(pl.selectors.by_name(sorted(wanted))).collect().write_ndjson().split("\n")
    except (pl.exceptions.PolarsError, OSError) as error:
        raise unreadable(path, error) from error


def _document_lines(path: Path, fields: Fields) -> list[str]:
    """A JSON array's items, bare or under one key as in {"pairs": [...]}."""
    try:
        document = _JSON.decode(_whole_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: the JSON is broken ({error.msg}). Correct it.") from error
    except RecursionError as error:
        raise InputError(f"{path}: the JSON is nested too deeply. Give an array of plain objects.") from error
    if isinstance(document, dict):
        arrays = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        document = arrays[0] if len(arrays) == 1 and fields.missing(list(document)) else [document]
    return [json.dumps(item, ensure_ascii=False).encode(errors="backslashreplace").decode() for item in document]


def _json_records(path: Path, fields: Fields, lines: Iterable[str]) -> Iterator[Record | Rejection]:
    matches: dict[tuple[str, ...], dict[str, str]] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            item = _JSON.decode(line.lstrip("\ufeff"))
        except (json.JSONDecodeError, RecursionError):
            item = None
        if not isinstance(item, dict):
            yield Rejection(path.name, number, BROKEN_JSON, line)
            continue
        keys = tuple(item)
        if keys not in matches:
            matches[keys] = {name: keys[found[0]] for name, found in fields.match(keys).items()}
        yield Record(path.name, number, line, {name: item[key] for name, key in matches[keys].items()})
    if matches:
        fields.check(path, list(dict.fromkeys(key for keys in matches for key in keys)))
