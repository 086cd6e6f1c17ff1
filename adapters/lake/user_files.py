"""The user's files as a plan saw them. A workspace remembers their fingerprints, so that a dump is hashed once."""

import json
import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...data_contracts.errors import InputError
from .atomic import write_text
from .fingerprint import content_fingerprint, file_fingerprint
from .lake import Lake

# The coarsest file systems count in twos. A second write within one tick leaves the times as they are.
_CLOCK_TICK_SECONDS = 3


@dataclass(frozen=True)
class UserFile:
    path: Path
    size: int
    fingerprint: str
    # Any later write changes it. Empty for a file that was too fresh to be sure of that.
    stamp: str

    @classmethod
    def at(cls, path: Path) -> "UserFile":
        status = path.stat()
        is_settled = time.time() - status.st_ctime > _CLOCK_TICK_SECONDS
        with path.open("rb") as file:
            content = content_fingerprint(file)
            return cls(path, file.tell(), content, _stamp(status) if is_settled else "")

    def is_unchanged(self) -> bool:
        try:
            status = self.path.stat()
            return status.st_size == self.size and (
                _stamp(status) == self.stamp or file_fingerprint(self.path) == self.fingerprint
            )
        except OSError:
            return False

    def copy_as_seen(self, folder: Path) -> Path:
        """A file that has only grown still starts with what was fingerprinted."""
        with suppress(FileNotFoundError):
            copy = Path(shutil.copyfile(self.path, folder / self.path.name))
            os.truncate(copy, self.size)
            if file_fingerprint(copy) == self.fingerprint:
                return copy
        raise self.rewritten()

    def rewritten(self) -> InputError:
        return InputError(f"{self.path}: the file was rewritten or removed during the run. Run again.")


def _stamp(status: os.stat_result) -> str:
    # No copying tool can set the change time back.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


class UserFiles:
    def __init__(self, note: Path) -> None:
        self._note = note
        self._saved: dict[Path, UserFile] = {}
        # A lost or damaged note costs time, nothing more.
        with suppress(OSError, ValueError, TypeError):
            self._saved = {Path(path): UserFile(Path(path), *rest) for path, *rest in json.loads(note.read_bytes())}
        self._known = dict(self._saved)

    def seen(self, path: Path) -> UserFile:
        path = path.absolute()
        try:
            if path not in self._known or self._known[path].stamp != _stamp(path.stat()):
                self._known[path] = UserFile.at(path)
        except OSError as error:
            raise InputError(
                f"{path}: the file cannot be read ({error.strerror}). Mend that, or leave it out."
            ) from None
        return self._known[path]

    def fingerprint(self, path: Path) -> str:
        return self.seen(path).fingerprint

    def save(self) -> None:
        """Only a run calls this: `knockon plan` writes nothing."""
        kept = {path: file for path, file in self._known.items() if file.stamp and os.path.lexists(path)}
        if kept != self._saved:
            write_text(self._note, json.dumps([(str(f.path), f.size, f.fingerprint, f.stamp) for f in kept.values()]))
            self._saved = kept


@cache
def user_files(lake: Lake) -> UserFiles:
    return UserFiles(lake.root / "user-files.json")
