"""Files inside a .tar.gz archive, read in memory: nothing is unpacked to disk."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from ...data_contracts.errors import InputError
from .scan.files import unreadable

MAX_UNPACKED_BYTES = 500_000_000


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".tar.gz", ".tgz"))


def archived_files(path: Path, is_wanted: Callable[[str], object]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each wanted plain file. Links are never followed."""
    try:
        with gzip.open(path) as packed:
            content = packed.read(MAX_UNPACKED_BYTES + 1)
        if len(content) > MAX_UNPACKED_BYTES:
            raise _too_large(path)
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            wanted = [member for member in archive if member.isfile() and is_wanted(member.name)]
            # A sparse file is larger than the room that it takes in the archive.
            if sum(member.size for member in wanted) > MAX_UNPACKED_BYTES:
                raise _too_large(path)
            for member in wanted:
                if file := archive.extractfile(member):
                    yield member.name, file.read()
    except (OSError, EOFError, zlib.error, tarfile.TarError) as error:
        raise unreadable(path, error) from error


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path}: the archive unpacks to more than {MAX_UNPACKED_BYTES / 1e6:g} MB, which is the limit. "
        "Pack only the files that are needed."
    )
