"""Which format a file has, and its text."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

from ....data_contracts.errors import InputError

Format = Literal["delimited", "json_lines", "json_document", "event_stream", "feed", "workbook", "parquet"]

# An archive's `window.YTD.tweets.part0 = [`.
SCRIPT_OPENING = re.compile(r"\s*(var )?[A-Za-z]\w*(\.\w+)* ?=\s*(?=\[\s*[{\]])")

_COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd"}
_TEXT_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".geojson", ".geojsonl", ".js"),
    *(".xml", ".rss", ".atom", ".rdf", ".sse", ".log", ""),
}
_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
_FIRST_LINE_CHARACTERS = 16 << 20
_HEAD_CHARACTERS = _CHUNK_BYTES = 1 << 20
_READ_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
# Short texts in these are too easily taken for each other, so they are only named.
_REFUSED_ENCODINGS = (
    *(f"cp{page}" for page in (874, 932, 949, 1250, 1251, 1253, 1254, 1255, 1256)),
    *("gb18030", "big5hkscs", "koi8-r", "mac-roman"),
)
_UTF8_LETTER = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")
# Reddit's monthly dumps are packed with a window of 2 GB.
_ZSTD_WINDOW_BYTES = 2**31


def compression(path: Path) -> str | None:
    return _COMPRESSIONS.get(path.suffix.lower())


def file_format(path: Path) -> Format:
    """JSON goes by its content: collectors name JSON Lines `.json` and `.txt` as often as `.jsonl`."""
    suffix = (path.with_suffix("") if compression(path) else path).suffix.lower()
    if suffix in _WORKBOOK_SUFFIXES or suffix == ".parquet":
        if compression(path):
            raise InputError(f"{path}: only text files are read compressed. Unpack this one.")
        return "parquet" if suffix == ".parquet" else "workbook"
    if suffix in (".zip", ".tar", ".tgz", ".7z", ".rar"):
        raise InputError(f"{path}: this is an archive. Unpack it, and give its folder.")
    # A date or a number after the last dot, as rotated files have, names no format.
    if suffix not in _TEXT_SUFFIXES and not suffix[1:2].isdigit():
        remedy = " Export it as JSON." if suffix == ".html" else ""
        raise InputError(
            f"{path}: {suffix} files cannot be read.{remedy} Give CSV, TSV, XLSX, JSON, JSON Lines, Parquet, RSS or"
            ' Atom; to leave this file out of a folder, use a glob such as "folder/*.csv".'
        )
    if suffix in (".csv", ".tsv"):
        return "delimited"
    start = head(path).lstrip()
    if re.match(r"<[?!a-zA-Z]", start):
        return "feed"
    if re.match(r"(:.*\s+)*(event: ?[\w.]+\n|data: ?\{)", start):
        return "event_stream"
    if re.match(r'\[\s*([{\[\]"]|\d+\s*[,\]]|$)', start) or SCRIPT_OPENING.match(start):
        return "json_document"
    # An indented document opens with a line that it does not close, and never starts a line with a brace.
    if re.search(r'\A"\{|^\{\s*?"[^\n]*\n\s*^\{|^\{[^\n]*\}\s*\n\{', start, re.MULTILINE) and start[:2] != "{\n":
        return "json_lines"
    if start.startswith("{"):
        first_line, _, rest = start.partition("\n")
        return "json_lines" if rest.strip() and first_line.rstrip().endswith("}") else "json_document"
    return "delimited"


def is_empty(path: Path) -> bool:
    return file_format(path) == "delimited" and not head(path).strip()


def head(path: Path) -> str:
    """Enough of a text file's start to find its header."""
    if is_markup(path):
        with open_bytes(path) as content:  # it declares its own encoding
            return content.read(_CHUNK_BYTES).removeprefix(codecs.BOM_UTF8).decode(errors="replace")
    with open_text(path) as text:
        # A page of the API can be megabytes on one line, and only the next line shows that it is JSON Lines.
        start = text.readline(_FIRST_LINE_CHARACTERS) + text.read(_HEAD_CHARACTERS)
    if "\0" in start[:4]:
        raise _wrong_encoding(path, "UTF-16 with no byte-order mark, or no text at all")
    return start


def is_markup(path: Path) -> bool:
    with _reading(path), open_bytes(path) as content:
        return bool(re.match(rb"(\xef\xbb\xbf)?\s*<(\?xml|rss|feed)", content.read(200)))


def encoding(path: Path) -> str:
    import chardet

    sample = _first_beyond_ascii(path)
    guess = chardet.detect(sample, include_encodings=_READ_ENCODINGS + _REFUSED_ENCODINGS, no_match_encoding=None)
    name = codecs.lookup(guess["encoding"] or "utf-8").name
    if name not in _READ_ENCODINGS:
        if sample.decode(name, "replace") != sample.decode("cp1252", "replace"):
            raise _wrong_encoding(path, str(guess["encoding"]))
        name = "cp1252"  # they share these letters
    if name == "cp1252" and _UTF8_LETTER.search(sample):
        raise _wrong_encoding(path, "a mixture of UTF-8 and Windows-1252")
    return "utf-8-sig" if name in ("ascii", "utf-8") else name


def _first_beyond_ascii(path: Path) -> bytes:
    """JSON escapes such letters, so a dump of it is not searched to its end."""
    with _reading(path), open_bytes(path) as content:
        chunk = content.read(_CHUNK_BYTES)
        while chunk.isascii() and chunk and not chunk.lstrip().startswith((b"{", b"[")):
            chunk = content.read(_CHUNK_BYTES)
        found = re.search(rb"[\x80-\xff]", chunk)
        return (chunk + content.read(2**12))[max(0, found.start() - 2**12) :] if found else b""


def no_rows(path: Path) -> InputError:
    return InputError(f"{path}: the file is empty, or has a header and no rows. Give one that holds data.")


def _wrong_encoding(path: Path, found: str) -> InputError:
    return InputError(f'{path}: the file seems to be {found}. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).')


def unreadable(path: Path, error: Exception) -> InputError:
    cause = str(error).strip().partition("\n")[0]
    return InputError(f"{path}: the file cannot be read ({cause}). Check that it is whole, and what its name says.")


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[IO[str]]:
    with _reading(path), io.TextIOWrapper(open_bytes(path), encoding(path), errors) as text:
        yield text


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise _wrong_encoding(path, f"{error.encoding.upper()} in part, and otherwise in another encoding") from error
    except (OSError, EOFError) as error:
        raise unreadable(path, error) from error


def open_bytes(path: Path) -> IO[bytes]:
    """The file's content, unpacked as it is read."""
    match compression(path):
        case "zstd":
            return io.BufferedReader(_Unpacked(path))
        case "gzip":
            import pyarrow

            return io.BufferedReader(pyarrow.input_stream(str(path), compression="gzip"))
    return path.open("rb")


class _Unpacked(io.RawIOBase):
    """A zstd file, whose faults are those of any other file."""

    def __init__(self, path: Path) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        window = {int(zstd.DecompressionParameter.window_log_max): _ZSTD_WINDOW_BYTES.bit_length() - 1}
        self._file, self._error = zstd.ZstdFile(path, options=window), zstd.ZstdError

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
        try:
            return self._file.readinto(buffer)
        except EOFError:
            raise OSError("Truncated compressed stream") from None
        except self._error as error:
            raise OSError(str(error)) from error

    def close(self) -> None:
        self._file.close()
        super().close()
