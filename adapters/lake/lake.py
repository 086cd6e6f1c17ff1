"""The Parquet lake: immutable results, each in a folder named by its stage and fingerprint."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .atomic import remove, replacing

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Lake:
    root: Path

    def folder(self, stage: str, key: str) -> Path:
        return self.root / stage / key


def is_whole(folder: Path) -> bool:
    try:
        return all((folder / name).exists() for name in json.loads((folder / MANIFEST).read_bytes())["files"])
    except FileNotFoundError:
        return False


@contextmanager
def writing(folder: Path, holds: Sequence[str] = ()) -> Iterator[Path]:
    """Yields an empty folder to fill. It appears at `folder`, manifest and all, in one rename.

    `holds` lists the fingerprints inside a result that batches many.
    """
    try:
        with replacing(folder) as partial:
            partial.mkdir()
            yield partial
            files = sorted(path.relative_to(partial).as_posix() for path in partial.rglob("*") if path.is_file())
            (partial / MANIFEST).write_text(json.dumps({"files": files, "holds": list(holds)}))
            if not is_whole(folder):
                remove(folder)
    except OSError:
        # A task that Dask ran twice has lost the race to its twin, whose result is the same.
        if not is_whole(folder):
            raise
