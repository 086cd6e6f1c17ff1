"""Whether a file is still being written."""

import codecs
import os
import re
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from ....data_contracts.errors import InputError
from .feeds import FEED_ENDS_EARLY
from .files import compression, open_bytes
from .json_values import JSON_ENDS_EARLY

UNFINISHED = "the file is still being written, or was cut short: it will be read once it is whole"

# What browsers, download tools, SFTP clients, Hadoop and stream collectors add to a name until they are done.
_PASSING_NAME = re.compile(
    r"\.(part|partial|filepart|te?mp|(cr|op)?download|incomplete|inprogress|writing|aria2|!qb|_copying_)$",
    re.IGNORECASE,
)
_CHUNK_BYTES = 2**20
# Deflate can swell a thousandfold.
_MEMBER_CHUNK_BYTES = 2**15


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
    is_half_a_header = bool(re.fullmatch(rb"[\w,;|\t\" ]+", start))
    ends_early = JSON_ENDS_EARLY in str(error) or FEED_ENDS_EARLY in str(error)
    return is_half_a_header or ends_early or _ends_within_a_character(end)


def copy_finished_members(path: Path, folder: Path) -> Path | None:
    """A collector that appends to a .gz adds a member each time. Those before the cut one have been published."""
    if compression(path) != "gzip":
        return None
    member, finished = zlib.decompressobj(zlib.MAX_WBITS | 16), 0
    with path.open("rb") as file, suppress(zlib.error):
        while chunk := file.read(_MEMBER_CHUNK_BYTES):
            member.decompress(chunk)
            if member.eof:
                finished = file.seek(-len(member.unused_data), os.SEEK_CUR)
                member = zlib.decompressobj(zlib.MAX_WBITS | 16)
    if finished in (0, path.stat().st_size):
        return None
    os.truncate(shutil.copyfile(path, folder / path.name), finished)
    return folder / path.name


def _ends_within_a_character(end: bytes) -> bool:
    """Other encodings can end as if they did, but have no whole UTF-8 letter of several bytes."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    return not decoder.decode(end).isascii() and bool(decoder.getstate()[0])
