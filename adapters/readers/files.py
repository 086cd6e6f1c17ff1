"""Which format a file has, and its text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

from ...data_contracts.errors import InputError

Format = Literal["delimited", "json_lines", "json_array", "json_document", "workbook", "parquet"]

_COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd"}
_TEXT_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".geojson", ".geojsonl", ""}
_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
_FIRST_LINE_CHARACTERS = 16 << 20
_HEAD_CHARACTERS = 1 << 20


def compression(path: Path) -> str | None:
    return _COMPRESSIONS.get(path.suffix.lower())


def file_format(path: Path) -> Format:
    """JSON goes by its content: collectors name JSON Lines `.json` and `.txt` as often as `.jsonl`."""
    suffix = (path.with_suffix("") if compression(path) else path).suffix.lower()
    if suffix in _WORKBOOK_SUFFIXES or suffix == ".parquet":
        if compression(path):
            raise InputError(f"{path}: only text files are read compressed. Unpack this one.")
        return "parquet" if suffix == ".parquet" else "workbook"
    # A date or a number after the last dot, as rotated files have, names no format.
    if suffix not in _TEXT_SUFFIXES and not suffix[1:2].isdigit():
        raise InputError(
            f"{path}: {suffix} files cannot be read. Give CSV, TSV, XLSX, JSON, JSON Lines or Parquet;"
            ' to leave this file out of a folder, use a glob such as "folder/*.csv".'
        )
    if suffix in (".csv", ".tsv"):
        return "delimited"
    start = head(path).lstrip()
    if re.match(r"\[\s*[{\[\]]", start):
        return "json_array"
    # An indented document opens with a line that it does not close, and never starts a line with a brace.
    if re.search(r'^\{\s*"[^\n]*\n\s*^\{|^\{[^\n]*\}\s*\n\{', start, re.MULTILINE):
        return "json_lines"
    if start.startswith("{"):
        first_line, _, rest = start.partition("\n")
        return "json_lines" if rest.strip() and first_line.rstrip().endswith("}") else "json_document"
    return "delimited"


def is_empty(path: Path) -> bool:
    return file_format(path) == "delimited" and not head(path).strip()


def head(path: Path) -> str:
    """Enough of a text file's start to find its header."""
    with open_text(path) as text:
        # A page of the API can be megabytes on one line, and only the next line shows that it is JSON Lines.
        start = text.readline(_FIRST_LINE_CHARACTERS) + text.read(_HEAD_CHARACTERS)
    # UTF-16 without a byte-order mark is valid UTF-8, with a NUL beside each letter.
    if "\0" in start[:4]:
        raise not_utf8(path)
    return start


def no_rows(path: Path) -> InputError:
    return InputError(f"{path}: the file is empty, or has a header and no rows. Give one that holds data.")


def not_utf8(path: Path) -> InputError:
    return InputError(f'{path}: the file is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).')


def unreadable(path: Path, error: Exception) -> InputError:
    cause = str(error).strip().partition("\n")[0]
    return InputError(f"{path}: the file cannot be read ({cause}). Check that it is whole, and what its name says.")


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    try:
        with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig") as text:
            yield text
    except UnicodeDecodeError as error:
        raise not_utf8(path) from error
    except (OSError, EOFError) as error:
        raise unreadable(path, error) from error


def open_bytes(path: Path) -> IO[bytes]:
    """The file's content, unpacked as it is read."""
    if packing := compression(path):
        import pyarrow

        return io.BufferedReader(pyarrow.input_stream(str(path), compression=packing))
    return path.open("rb")
