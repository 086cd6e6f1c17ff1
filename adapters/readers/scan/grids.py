"""Delimited text: the separator, the header below any title rows, and the rows, however they are quoted."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

from .columns import Fields
from .files import head

MAX_TITLE_ROWS = 50
MAX_ROW_CHARACTERS = 2_000_000
# An id or a time, with which a line must start to be taken for a row that a stray quotation mark swallowed.
ROW_START = r"[\w:+.-]*\d(Z| [\d:]+)?"
_SEPARATORS = (",", ";", "\t", "|", " ")

_BROKEN_QUOTES = 'a quotation mark is not closed, or not doubled ("") inside a quoted cell'
_EXTRA_CELLS = "the row has more cells than the header: put quotes around text that holds the separator"
_TOO_LONG = f"the row is longer than {MAX_ROW_CHARACTERS:,} characters"


@dataclass(frozen=True)
class Row:
    line: int
    raw: str
    cells: list[str]
    fault: str | None = None


@dataclass(frozen=True)
class Header:
    names: list[str]
    # The line or the sheet's row on which it starts, from 1, and the number of rows up to and including it.
    line: int
    rows: int
    separator: str = ","


def bounded_lines(text: IO[str], limit: int) -> Iterator[str]:
    """A longer line is cut to one character over the limit, and never held whole."""
    while line := text.readline(limit + 1):
        yield line
        while len(line) > limit and not line.endswith("\n"):
            line = text.readline(limit + 1)


class _Lines:
    """Lines that can be put back."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._source, self._again = iter(lines), deque[str]()
        self.taken: list[str] = []
        self.characters = 0

    def __iter__(self) -> Iterator[str]:
        while line := (self._again.popleft() if self._again else next(self._source, "")):
            self.characters = len(line) + (self.characters if self.taken else 0)
            self.taken.append(line)
            if self.characters > MAX_ROW_CHARACTERS:
                raise csv.Error(_TOO_LONG)
            yield line

    def keep(self, count: int) -> None:
        self._again.extendleft(reversed(self.taken[count:]))
        del self.taken[count:]


def split_rows(lines: Iterable[str], separator: str, width: int = 0) -> Iterator[Row]:
    """A row with broken quotes costs its first line only: the lines that it swallowed are read again.

    With the header's `width`, such a row is also tried as the writers of other dialects meant it.
    """
    csv.field_size_limit(MAX_ROW_CHARACTERS)
    source, number = _Lines(lines), 1
    plain = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            cells, fault = next(plain), None
            if _are_whole_rows(source.taken, separator, width):
                source.keep(1)
                cells = source.taken[0].rstrip("\n").split(separator)
            elif width and "".join(cells[width:]).strip():
                cells, fault = _other_dialect(source, separator, width, _EXTRA_CELLS)
        except StopIteration:
            return
        except csv.Error:
            is_long = len(source.taken[0]) > MAX_ROW_CHARACTERS
            cells, fault = _other_dialect(source, separator, width, _TOO_LONG if is_long else _BROKEN_QUOTES)
            plain = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
        yield Row(number, "".join(source.taken).rstrip("\n"), cells, fault)
        number += len(source.taken)
        source.taken.clear()


def _are_whole_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """In a file with no quoting, two stray quotation marks look like one cell of several lines."""
    if len(lines) < 2 or width < 2:
        return False
    rows = [line.split(separator) for line in lines if line.strip()]
    if any(len(row) != width for row in rows) or any(re.fullmatch(r'"[^"]+"', cell) for cell in rows[0]):
        return False
    numbered = [at for at, cell in enumerate(rows[0]) if re.fullmatch(ROW_START, cell)]
    if not numbered:
        return separator == "\t"
    return all(re.fullmatch(ROW_START, row[numbered[0]].strip()) for row in rows)


def _other_dialect(source: _Lines, separator: str, width: int, fault: str) -> tuple[list[str], str | None]:
    count = len(source.taken) if fault == _EXTRA_CELLS else 1
    if not width or fault == _TOO_LONG:
        source.keep(count)
        return [], fault
    if any('\\"' in line for line in source.taken):
        source.keep(0)
        doubled = (re.sub(r'\\(["\\])', lambda escape: escape[1].replace('"', '""'), line) for line in source)
        try:
            if len(cells := next(csv.reader(doubled, delimiter=separator, strict=True))) == width:
                return cells, None
        except csv.Error:
            pass
    source.keep(count)
    if count == 1:
        line, between = source.taken[0].rstrip("\n"), re.escape(separator)
        # Quotes that were never doubled: a cell ends at the first one before a separator.
        undoubled = re.findall(rf'(?:^|{between})(?:"(.*?)"(?={between}|$)|([^{between}]*))', line)
        is_open = any(bare.startswith('"') for _, bare in undoubled)
        if len(undoubled) == width and not is_open:
            return [quoted or bare for quoted, bare in undoubled], None
        if width == 1 or (separator == "\t" and line.count("\t") == width - 1):
            return line.split("\t") if width > 1 else [line], None
    return [], fault


def rows_below(header: Header, lines: Iterable[str]) -> Iterator[Row]:
    """Empty lines aside, which DuckDB does not count either."""
    lines = iter(lines)
    above = list(islice(lines, header.line - 1))
    rows = split_rows(lines, header.separator, len(header.names))
    return (replace(row, line=row.line + len(above)) if above else row for row in islice(rows, 1, None) if row.raw)


def find_header(path: Path, fields: Fields) -> Header:
    """The separator and the row of a delimited file that give the most fields."""
    start = head(path)[:MAX_ROW_CHARACTERS]
    candidates = [
        Header(row.cells, row.line, count, separator)
        for separator in _SEPARATORS
        for count, row in enumerate(islice(split_rows(io.StringIO(start), separator), MAX_TITLE_ROWS + 1), 1)
        # Only R writes spaces between cells, and it quotes every name.
        if separator != " " or re.fullmatch(r'"[^"]*"( "[^"]*")+', row.raw)
    ]
    header = candidates[best_header(path, fields, candidates)]
    named = replace(header, names=["", *header.names])
    return named if _has_row_names(named, start) else header


def _has_row_names(widened: Header, start: str) -> bool:
    """R's write.table numbers the rows, and gives that column no name."""
    rows = [row for row in islice(rows_below(widened, io.StringIO(start)), 20) if not row.fault]
    numbered = [row for row in rows if len(row.cells) == len(widened.names) and row.cells[0].isdigit()]
    if not rows or len(numbered) < len(rows) or not any(row.cells[-1] for row in rows):
        return False
    return all(row.raw.startswith('"') for row in rows) or [row.cells[0] for row in rows[:3]] == ["1", "2", "3"]


def best_header(path: Path, fields: Fields, candidates: Sequence[Header]) -> int:
    def shortfall(index: int) -> tuple[int, ...]:
        header = candidates[index]
        if missing := fields.missing(header.names):
            # The likeliest header, for the message to list.
            filled = sum(bool(name.strip()) for name in header.names)
            return (len(missing), filled < 2, not filled, header.line, -filled)
        return (0, -len(fields.match(header.names)), header.line)

    if not candidates:
        fields.check(path, [])
    best = min(range(len(candidates)), key=shortfall)
    fields.check(path, candidates[best].names)
    return best
