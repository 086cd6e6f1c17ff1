"""The seal tells the database that a run left from one that was altered, damaged or overtaken by a kill."""

import json
from pathlib import Path
from typing import NamedTuple, Self

from ..lake.damage import Stamp
from ..lake.workspace import Workspace


class Seal(NamedTuple):
    schema: str
    modified_at: int
    size: int
    checksum: int

    @classmethod
    def of(cls, database: Path, schema: str) -> Self:
        return cls(schema, database.stat().st_mtime_ns, *Stamp.of(database))

    @classmethod
    def read(cls, workspace: Workspace) -> Self | None:
        try:
            return cls(**json.loads(workspace.seal.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(self._asdict()))

    def fits(self, database: Path) -> bool:
        return Stamp.of(database) == (self.size, self.checksum)


def is_sealed(workspace: Workspace) -> bool:
    """The file is read through only if it was touched, as by copying the workspace."""
    seal, database = Seal.read(workspace), workspace.database
    if seal is None or not database.exists() or write_ahead_log(database).exists():
        return False
    found = database.stat()
    return (found.st_mtime_ns, found.st_size) == (seal.modified_at, seal.size) or seal.fits(database)


def write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
