"""A workspace: the one folder that holds every result, reply and record."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...data_contracts.errors import InputError, KnockonError
from .atomic import PARTIAL_PREFIX, remove, write_text
from .lake import Lake

FORMAT = 1
DEFAULT_HOME = "knockon-data"
# Long enough to outwait `knockon status`, which takes the lock for an instant to see if it is free.
_LOCK_WAIT_SECONDS = 0.5


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, home: str | Path | None = None) -> "Workspace":
        """Opens, without creating, the workspace at `home`, `KNOCKON_HOME` or the default."""
        workspace = cls(Path(home or os.environ.get("KNOCKON_HOME") or DEFAULT_HOME).expanduser().resolve())
        workspace._check_format()
        return workspace

    @property
    def lake(self) -> Lake:
        return Lake(self.root / "lake")

    @property
    def calls(self) -> Path:
        return self.root / "calls"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def identities(self) -> Path:
        return self.root / "identities.json"

    @property
    def database(self) -> Path:
        return self.root / "knockon.duckdb"

    @property
    def own_database(self) -> Path:
        """Knockon's copy of the database, which no notebook locks or writes to."""
        return self.root / "warehouse" / "knockon.duckdb"

    @property
    def _marker(self) -> Path:
        return self.root / "workspace.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Makes this process the only writer. The system frees the lock however the process ends."""
        from filelock import FileLock, Timeout  # it imports asyncio, which `knockon sql` should not wait for

        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / "lock", timeout=_LOCK_WAIT_SECONDS)
        try:
            lock.acquire()
        except Timeout:
            raise KnockonError(
                f"{self.root}: another run is using this workspace. Wait for it to end, or give another --home."
            ) from None
        try:
            if not self._marker.exists():
                write_text(self._marker, json.dumps({"format": FORMAT}))
            self._sweep()
            yield
        finally:
            lock.release()

    def is_locked(self) -> bool:
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.root / "lock", timeout=0):
                return False
        except Timeout:
            return True
        except OSError:  # a reader who may not write here
            return False

    def _sweep(self) -> None:
        """Removes what killed runs left half-written."""
        for folder in ("", "runs/", "runs/*/", "warehouse/", "reports/", "lake/*/", "lake/memos/*/"):
            for partial in self.root.glob(f"{folder}{PARTIAL_PREFIX}*"):
                remove(partial)

    def _check_format(self) -> None:
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file. A workspace is a folder; give another --home.")
        if not self._marker.exists():
            return
        try:
            found = int(json.loads(self._marker.read_bytes())["format"])
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self._marker} names no format. Is this folder a Knockon workspace?") from None
        if found > FORMAT:
            raise InputError(
                f"{self.root} is in format {found}, and this Knockon reads up to {FORMAT}. Upgrade Knockon."
            )
