"""A workspace: the one folder that holds every result, reply and record."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...data_contracts.errors import InputError, KnockonError
from ...data_contracts.paths import expanded
from .atomic import PARTIAL_PREFIX, remove, write_text
from .damage import set_aside
from .lake import Lake, is_whole, writing

FORMAT = 2
DEFAULT_HOME = "knockon-data"
# Long enough to outwait `knockon status`, which takes the lock for an instant to see if it is free.
_LOCK_WAIT_SECONDS = 0.5


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, home: str | Path | None = None) -> "Workspace":
        """Opens, without creating, the workspace at `home`, `KNOCKON_HOME` or the default."""
        workspace = cls(expanded(home or os.environ.get("KNOCKON_HOME") or DEFAULT_HOME).resolve())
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
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def identities(self) -> Path:
        return self.root / "identities.json"

    @property
    def database(self) -> Path:
        return self.root / "knockon.duckdb"

    @property
    def seal(self) -> Path:
        """Says which database agrees with the records."""
        return self.root / "seal.json"

    def salt(self) -> bytes:
        """The secret behind authors' pseudonyms. Of workers that make it at once, one wins and all read that one's."""
        folder = self.root / "salt"
        if not is_whole(folder):
            with writing(folder) as partial:
                (partial / "secret").write_bytes(secrets.token_bytes(32))
        return (folder / "secret").read_bytes()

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
            self._sweep()
            self._upgrade()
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
        for folder in ("", "runs/", "runs/*/", "reports/", "lake/", "lake/*/", "lake/memos/*/"):
            for partial in self.root.glob(f"{folder}{PARTIAL_PREFIX}*"):
                remove(partial)

    def _upgrade(self) -> None:
        """Format 1's records and results are read as they are, so no kill can leave them half converted."""
        if (found := self._format()) == FORMAT:
            return
        if found == 1:
            remove(self.root / "warehouse")  # its second copy of the database
        else:
            set_aside(self._marker, "it names no format")
        write_text(self._marker, json.dumps({"format": FORMAT}))

    def _format(self) -> int | None:
        try:
            return int(json.loads(self._marker.read_bytes())["format"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def _check_format(self) -> None:
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file. A workspace is a folder; give another --home.")
        found = self._format()
        if found is None and self._marker.exists() and not any(self.runs.glob("run-*/record.json")):
            raise InputError(f"{self._marker} names no format. Is this folder a Knockon workspace?")
        if found and found > FORMAT:
            raise InputError(
                f"{self.root} is in format {found}, and this Knockon reads up to {FORMAT}. Upgrade Knockon."
            )
