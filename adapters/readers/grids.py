"""Delimited text and workbooks: the separator, the sheet, the header below any title rows, and the rows."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import polars as pl

from .columns import Fields
from .files import head, unreadable

MAX_TITLE_ROWS = 50
_SEPARATORS = (",", ";", "\t", "|")
# A spreadsheet keeps 15 digits of a number.
_ROUNDED_NUMBER = r"^\d{16,}$"

_BROKEN_QUOTES = 'a quotation mark is not closed, or not doubled ("") inside a quoted cell'
_EXTRA_CELLS = "the row has more cells than the header: put quotes around text that holds the separator"
REPEATED_HEADER = "the row repeats the header"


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


@dataclass(frozen=True)
class Sheet:
    header: Header
    # The rows below the header, as text.
    cells: pl.DataFrame

    def rows(self) -> Iterator[Row]:
        for line, row in enumerate(self.cells.fill_null("").iter_rows(), self.header.line + 1):
            yield Row(line, "\t".join(row), list(row))


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """A row with broken quotes costs its first line only: the lines that it swallowed are read again."""
    source, again, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(source, "")):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield Row(number, "".join(taken).rstrip("\n"), cells)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield Row(number, taken[0].rstrip("\n"), [], _BROKEN_QUOTES)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def rows_below(header: Header, lines: Iterable[str]) -> Iterator[Row]:
    """Empty lines aside, which DuckDB does not count either."""
    for row in islice(split_rows(lines, header.separator), header.rows, None):
        if row.raw:
            yield replace(row, fault=_EXTRA_CELLS) if "".join(row.cells[len(header.names) :]).strip() else row


def find_header(path: Path, fields: Fields) -> Header:
    """The separator and the row of a delimited file that give the most fields."""
    start = head(path)
    candidates = [
        Header(row.cells, row.line, count, separator)
        for separator in _SEPARATORS
        for count, row in enumerate(islice(split_rows(io.StringIO(start), separator), MAX_TITLE_ROWS + 1), 1)
    ]
    return candidates[_best(path, fields, candidates)]


def find_sheet(path: Path, fields: Fields) -> Sheet:
    """The first sheet of a workbook that has the fields."""
    import fastexcel

    try:
        workbook = fastexcel.read_excel(path)
        candidates: list[tuple[Header, str, pl.DataFrame]] = []
        for name in workbook.sheet_names:
            cells = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            top = enumerate(cells.head(MAX_TITLE_ROWS + 1).fill_null("").rows(), 1)
            headers = [Header(list(row), number, number) for number, row in top]
            candidates += [(header, name, cells) for header in headers]
            if any(not fields.missing(header.names) for header in headers):
                break
        header, name, cells = candidates[_best(path, fields, [header for header, _, _ in candidates])]
        # Read as truth values, only cells that hold numbers are not null.
        numbers = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="boolean").to_polars()
    except (fastexcel.FastExcelError, OSError) as error:
        raise unreadable(path, error) from error
    return Sheet(header, cells.select(map(_with_rounding_shown, numbers)).slice(header.rows))


def _with_rounding_shown(numbers: pl.Series) -> pl.Expr:
    """A column with its long numbers spelt as 9.01e+17, so that nobody takes their digits for an exact id."""
    cell = pl.col(numbers.name)
    rounded = pl.format("{}.{}e+{}", cell.str.head(1), cell.str.slice(1, 14), cell.str.len_chars() - 1)
    is_rounded = numbers.is_not_null() & cell.str.contains(_ROUNDED_NUMBER)
    return pl.when(is_rounded).then(rounded).otherwise(cell).alias(numbers.name)


def _best(path: Path, fields: Fields, candidates: Sequence[Header]) -> int:
    def shortfall(index: int) -> tuple[int, ...]:
        header = candidates[index]
        if missing := fields.missing(header.names):
            # The likeliest header, for the message to list.
            filled = sum(bool(name.strip()) for name in header.names)
            return (len(missing), filled < 2, not filled, header.line, -filled)
        return (0, header.line, -len(fields.match(header.names)))

    if not candidates:
        fields.check(path, [])
    best = min(range(len(candidates)), key=shortfall)
    fields.check(path, candidates[best].names)
    return best
