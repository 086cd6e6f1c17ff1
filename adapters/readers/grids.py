"""Delimited text and workbooks: the separator, the sheet, the header below any title rows, and the rows."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl

from .columns import Fields
from .files import head, unreadable

MAX_TITLE_ROWS = 50
_SEPARATORS = (",", ";", "\t", "|")
# A spreadsheet keeps 15 digits of a number.
_ROUNDED_NUMBER = r"^\d{16,}$"

BROKEN_QUOTES = 'a quotation mark is not closed, or not doubled ("") inside a quoted cell'
EXTRA_CELLS = "the row has more cells than the header: put quotes around text that holds the separator"
REPEATED_HEADER = "the row repeats the header"


@dataclass(frozen=True)
class Row:
    line: int
    raw: str
    # None where the row's quotes are broken.
    cells: list[str] | None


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
            yield Row(number, taken[0].rstrip("\n"), None)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def find_header(path: Path, fields: Fields) -> Header:
    """The separator and the row of a delimited file that give the most fields."""
    start = head(path)
    candidates = [
        Header(row.cells or [], row.line, count, separator)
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
    return Sheet(header, _show_rounding(cells, numbers).slice(header.rows))


def _show_rounding(cells: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """Spell long numbers as 9.01e+17, so that nobody takes their digits for an exact id."""
    return cells.select(
        pl.when(numbers[name].is_not_null() & pl.col(name).str.contains(_ROUNDED_NUMBER))
        .then(
            pl.format(
                "{}.{}e+{}",
                pl.col(name).str.head(1),
                pl.col(name).str.slice(1, 14),
                pl.col(name).str.len_chars() - 1,
            )
        )
        .otherwise(pl.col(name))
        .alias(name)
        for name in cells.columns
    )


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
