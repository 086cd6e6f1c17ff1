"""Workbooks: their limits, the sheet that has the fields, and its rows as text."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from ....data_contracts.errors import InputError
from .columns import Fields
from .files import unreadable
from .grids import MAX_TITLE_ROWS, Header, Row, best_header

MAX_UNPACKED_MEGABYTES = 1000
MAX_CELLS = 50_000_000
# Excel's own limit is 32,767 characters.
_MAX_CELL_BYTES = 2**20
# A spreadsheet keeps 15 digits of a number.
_ROUNDED_NUMBER = r"^\d{16,}$"


def find_sheet(path: Path, fields: Fields) -> tuple[Header, Iterator[Row]]:
    """The first sheet of a workbook that has the fields."""
    import fastexcel

    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        workbook = fastexcel.read_excel(path)
        candidates: list[tuple[Header, str, pl.DataFrame]] = []
        for name in workbook.sheet_names:
            cells = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            top = enumerate(cells.head(MAX_TITLE_ROWS + 1).fill_null("").rows(), 1)
            headers = [Header(list(row), number, number) for number, row in top]
            candidates += [(header, name, cells) for header in headers]
            if any(len(fields.match(header.names)) > 1 and not fields.missing(header.names) for header in headers):
                break
        header, name, cells = candidates[best_header(path, fields, [header for header, _, _ in candidates])]
        # Read as truth values, only cells that hold numbers are not null.
        numbers = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="boolean").to_polars()
    except (fastexcel.FastExcelError, OSError, zipfile.BadZipFile, zlib.error) as error:
        raise unreadable(path, error) from error
    below = cells.select(map(_with_rounding_shown, numbers)).slice(header.rows).fill_null("").iter_rows()
    return header, (Row(line, "\t".join(row), list(row)) for line, row in enumerate(below, header.line + 1))


def _check_size(path: Path) -> None:
    """A workbook is loaded whole, as a full grid from its first cell to its last."""

    def too_large(what: str) -> InputError:
        return InputError(f"{path}: {what}, which is the limit for a workbook. Mend it, or save it as CSV.")

    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        if sum(part.file_size for part in parts) > MAX_UNPACKED_MEGABYTES * 10**6:
            raise too_large(f"it unpacks to over {MAX_UNPACKED_MEGABYTES:,} MB")
        for part in parts:
            columns = rows = 0
            with archive.open(part) as content:
                while chunk := content.read(_MAX_CELL_BYTES):
                    if len(chunk) == _MAX_CELL_BYTES and b"<" not in chunk:
                        raise too_large("a cell holds over 1 MB")
                    # Empty cells that only have a style close at once, and take no room.
                    if cells := re.findall(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', chunk):
                        columns = max(columns, *(_column_number(name) for name in {name for name, _ in cells}))
                        rows = max(rows, int(cells[-1][1]))
                    if columns * rows > MAX_CELLS:
                        raise too_large(f"a sheet spans over {MAX_CELLS:,} cells, down to row {rows:,}")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _with_rounding_shown(numbers: pl.Series) -> pl.Expr:
    """A column with its long numbers spelt as 9.01e+17, so that nobody takes their digits for an exact id."""
    cell = pl.col(numbers.name)
    rounded = pl.format("{}.{}e+{}", cell.str.head(1), cell.str.slice(1, 14), cell.str.len_chars() - 1)
    is_rounded = numbers.is_not_null() & cell.str.contains(_ROUNDED_NUMBER)
    return pl.when(is_rounded).then(rounded).otherwise(cell).alias(numbers.name)
