"""The Parquet lake: immutable results, each in a folder named by its stage and fingerprint."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...data_contracts.errors import KnockonError
from .atomic import replacing
from .damage import Stamp, set_aside, why_cut, why_damaged

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Lake:
    root: Path

    def folder(self, stage: str, key: str) -> Path:
        return self.root / stage / key


def is_whole(folder: Path) -> bool:
    return folder.exists() and not damage_in(folder)


def damage_in(folder: Path) -> str | None:
    """Names a lost or cut file of a result that was once whole, without reading it."""
    if not folder.exists():
        return None
    if (stamps := _stamps(folder)) is None:
        return f"{MANIFEST} cannot be read"
    return next((f"{name} {why}" for name, stamp in stamps.items() if (why := why_cut(folder / name, stamp))), None)


def damage_to(file: Path) -> str | None:
    """Says what is wrong with one of a result's tables, after reading it through."""
    return why_damaged(file, (_stamps(file.parent) or {}).get(file.name))


def require_sound(folders: Iterable[Path]) -> None:
    """Reads the results through. Damaged files are set aside, so that the next run makes them again."""
    stamps = {folder / name: stamp for folder in set(folders) for name, stamp in (_stamps(folder) or {}).items()}
    damaged = {file: why for file, stamp in stamps.items() if (why := why_damaged(file, stamp))}
    for file, why in damaged.items():
        set_aside(file, f"it {why}")
    if damaged:
        file, why = min(damaged.items())
        raise KnockonError(f"{file} {why}. Run again: the next run computes it anew.")


def _stamps(folder: Path) -> dict[str, Stamp | None] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        # Format 1 lists the files' names alone.
        return {name: Stamp(*manifest["stamps"][name]) if "stamps" in manifest else None for name in manifest["files"]}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


@contextmanager
def writing(folder: Path) -> Iterator[Path]:
    """Yields an empty folder to fill. It appears at `folder`, manifest and all, in one rename."""
    try:
        with replacing(folder) as partial:
            partial.mkdir()
            yield partial
            files = sorted(path for path in partial.rglob("*") if path.is_file())
            stamps = {path.relative_to(partial).as_posix(): Stamp.of(path) for path in files}
            (partial / MANIFEST).write_text(json.dumps({"files": list(stamps), "stamps": stamps}))
            if damage := damage_in(folder):
                set_aside(folder, damage)
    except OSError:
        # A task that Dask ran twice has lost the race to its twin, whose result is the same.
        if not is_whole(folder):
            raise
