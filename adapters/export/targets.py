"""Where an export goes. It appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...data_contracts.errors import InputError
from ..lake.atomic import replacing


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """Replaces a file of that name."""
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give --to the name of a file.")
    with replacing(target.resolve()) as partial:
        yield partial


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Never mixes an export with older files."""
    # A shell that stands in the folder would be left in the one that was replaced.
    if target.exists() and (not target.is_dir() or any(target.iterdir()) or target.samefile(".")):
        raise InputError(f"{target} exists already, and nothing was written. Give --to a new folder.")
    with replacing(target.resolve()) as partial:
        partial.mkdir()
        yield partial
