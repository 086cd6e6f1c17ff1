"""Damaged files are found, named and moved out of the way, so that what they held can be computed again."""

import json
import os
import uuid
import zlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from ..progress import report_warning

# Hidden, so that no scan of the folder around it takes it in.
ASIDE = ".damaged"
_PARQUET_END = b"PAR1"


class Stamp(NamedTuple):
    size: int
    checksum: int

    @classmethod
    def of(cls, path: Path) -> Self:
        checksum = 0
        with path.open("rb") as file:
            while block := file.read(2**20):
                checksum = zlib.crc32(block, checksum)
            return cls(file.tell(), checksum)


def why_cut(path: Path, stamp: Stamp | None) -> str | None:
    """A look at the file's size or, where it has no stamp, at its last bytes."""
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        return "is missing"
    if stamp:
        return None if size == stamp.size else f"has {size:,} bytes in place of {stamp.size:,}"
    if path.suffix == ".parquet":
        with path.open("rb") as file:
            file.seek(-min(size, len(_PARQUET_END)), os.SEEK_END)
            return None if file.read() == _PARQUET_END else "is cut short"
    return None


def why_damaged(path: Path, stamp: Stamp | None) -> str | None:
    """Reads the file through, once in a process unless it changes."""
    return why_cut(path, stamp) or _why_garbled(path, stamp, path.stat().st_ctime_ns)


@lru_cache(maxsize=2**16)
def _why_garbled(path: Path, stamp: Stamp | None, _changed_at: int) -> str | None:
    if stamp:
        return None if Stamp.of(path) == stamp else "has changed since it was written"

    import polars as pl  # `knockon sql` should wait for neither
    from safetensors import SafetensorError, safe_open

    try:
        if path.suffix == ".parquet":
            pl.read_parquet(path, glob=False)
        elif path.suffix == ".safetensors":
            safe_open(path, "numpy")
        elif path.suffix == ".json":
            json.loads(path.read_bytes())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, SafetensorError, OSError, ValueError) as error:
        if isinstance(error, PermissionError):
            raise
        return "cannot be read"
    return None


def set_aside(path: Path, reason: object) -> None:
    """Moves a file or folder into `.damaged` beside it. It is never deleted: it may hold what was paid for."""
    target = path.parent / ASIDE / f"{path.name}.{uuid.uuid4().hex[:8]}"
    try:
        path.lstat()
        target.parent.mkdir(exist_ok=True)
        path.rename(target)
    except FileNotFoundError:
        return  # another worker met the same damage first
    cause = str(reason).strip().partition("\n")[0]
    report_warning(f"{path} is damaged ({cause}), and was moved to {target}.")
