"""Whether a file is still being written."""

import re
import zipfile
from pathlib import Path

from .files import compression, open_bytes

UNFINISHED = "the file is still being written, or was cut short: it will be read once it is whole"

# What browsers, download tools, SFTP clients, Hadoop and stream collectors add to a name until they are done.
_PASSING_NAME = re.compile(
    r"\.(part|partial|filepart|te?mp|(cr|op)?download|incomplete|inprogress|writing|aria2|!qb|_copying_)$",
    re.IGNORECASE,
)
_CHUNK_BYTES = 2**20


def is_named_unfinished(path: Path) -> bool:
    return bool(_PASSING_NAME.search(path.name))


def is_cut_short(path: Path) -> bool:
    """Whether it starts as its format should, and lacks that format's end. This reads the whole file."""
    start = end = b""
    try:
        with open_bytes(path) as content:
            while chunk := content.read(_CHUNK_BYTES):
                start, end = start or chunk, (end + chunk).rstrip()[-4:]
    except OSError as error:
        return bool(compression(path)) and "Truncated" in str(error)
    match path.suffix.lower():
        case ".parquet":
            return b"PAR1".startswith(start[:4]) and (end != b"PAR1" or len(start) <= 4)
        case ".xlsx" | ".xlsm" | ".ods":
            return b"PK".startswith(start[:2]) and not zipfile.is_zipfile(path)
    closing = {b"[": b"]", b"{": b"}"}.get(start.lstrip(b"\xef\xbb\xbf \t\r\n")[:1])
    return closing is not None and not end.endswith(closing)
