"""Turns a file of any format into records, one at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path

from .columns import Fields
from .feeds import feed_items
from .files import Format, file_format, open_text, unreadable
from .grids import MAX_ROW_CHARACTERS, Header, Row, bounded_lines, find_header, rows_below
from .item import EMPTY_ROW, REPEATED_HEADER, Item
from .json_values import document_items, numbered_lines, parsed_line, stream_events
from .workbooks import find_sheet


@dataclass(frozen=True)
class Scan:
    path: Path
    format: Format
    # Each call reads from the start.
    items: Callable[[], Iterator[Item]]
    # That of delimited text or a workbook.
    header: Header | None = None


def scan(path: Path, fields: Fields) -> Scan:
    """`fields` only tell which row of a sheet is its header."""
    match kind := file_format(path):
        case "delimited":
            header = find_header(path, fields)
            return Scan(path, kind, partial(_delimited, path, header), header)
        case "workbook":
            header, rows = find_sheet(path, fields)
            return Scan(path, kind, partial(_named, header, list(rows)), header)
        case "json_lines":
            return Scan(path, kind, lambda: starmap(parsed_line, numbered_lines(path)))
        case "json_document":
            return Scan(path, kind, partial(document_items, path))
        case "event_stream":
            return Scan(path, kind, partial(stream_events, path))
        case "feed":
            return Scan(path, kind, list(feed_items(path)).__iter__)
        case "parquet":
            return Scan(path, kind, partial(_parquet, path))


def _delimited(path: Path, header: Header) -> Iterator[Item]:
    with open_text(path) as text:
        yield from _named(header, rows_below(header, bounded_lines(text, MAX_ROW_CHARACTERS)))


def _named(header: Header, rows: Iterable[Row]) -> Iterator[Item]:
    names = [name.strip() for name in header.names]
    written = [name for name in names if name]
    for row in rows:
        cells, fault = row.cells, row.fault
        if not fault and not "".join(cells).strip():
            fault = EMPTY_ROW
        elif written[-1] in row.raw and [name for cell in cells if (name := cell.strip(" \ufeff"))] == written:
            fault = REPEATED_HEADER
        yield Item(row.line, dict(zip(names, cells, strict=False)), row.raw, fault)


def _parquet(path: Path) -> Iterator[Item]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            rows = (row for batch in file.iter_batches(2048) for row in batch.to_pylist())
            yield from (Item(number, row) for number, row in enumerate(rows, 1))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise unreadable(path, error) from error
