"""Whether a file is still being written."""

import codecs
import re
import zipfile
from pathlib import Path

from ...data_contracts.errors import InputError
from .files import compression, open_bytes

UNFINISHED = "the file is still being written, or was cut short: it will be read once it is whole"

# What browsers, download tools, SFTP clients, Hadoop and stream collectors add to a name until they are done.
_PASSING_NAME = re.compile(
    r"\.(part|partial|filepart|te?mp|(cr|op)?download|incomplete|inprogress|writing|aria2|!qb|_copying_)$",
    re.IGNORECASE,
)
_JSON_ENDS_EARLY = re.compile("unexpected end of data|Missing closing brace")
_CHUNK_BYTES = 2**20


def is_named_unfinished(path: Path) -> bool:
    return bool(_PASSING_NAME.search(path.name))


def is_cut_short(path: Path, error: InputError) -> bool:
    """Whether the error is that of a file which starts as its format should, and lacks its end."""
    start = end = b""
    try:
        with open_bytes(path) as content:
            while chunk := content.read(_CHUNK_BYTES):
                start, end = start or chunk, (end + chunk)[-_CHUNK_BYTES:]
    except OSError as cause:
        return bool(compression(path)) and "Truncated" in str(cause)
    match path.suffix.lower():
        case ".parquet":
            return b"PAR1".startswith(start[:4]) and not (len(end) > 4 and end.endswith(b"PAR1"))
        case ".xlsx" | ".xlsm" | ".ods":
            return b"PK".startswith(start[:2]) and not zipfile.is_zipfile(path)
    if re.match(rb"\s*\[\s*(\{|$)", start) and not end.rstrip().endswith(b"]"):
        return True
    is_half_a_header = bool(re.fullmatch(rb"[\w,;|\t\" ]+", start))
    return is_half_a_header or bool(_JSON_ENDS_EARLY.search(str(error))) or _ends_within_a_character(end)


def _ends_within_a_character(end: bytes) -> bool:
    """Other encodings can end as if they did, but have no whole UTF-8 letter of several bytes."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    return not decoder.decode(end).isascii() and bool(decoder.getstate()[0])
