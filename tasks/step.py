"""A step: one fingerprinted result, and the work that makes it where it is missing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from .storage.fingerprint import fingerprint
from .storage.lake import Lake, is_whole, writing


@dataclass(frozen=True)
class Step:
    lake: Lake
    stage: str
    # Raise it whenever the same inputs should give another result.
    version: int
    # What the step is about, in the experiment's own names: "corpus harvey". Unique within its stage.
    subject: str
    # All that changes the result, as JSON values under readable names; `knockon plan` names those that moved.
    inputs: Mapping[str, Any]
    # Fills the empty folder that it is given. It goes to a worker, so it must pickle.
    work: Callable[[Path], None]
    # Steps whose folders `work` reads. Their fingerprints are part of this one's.
    needs: tuple["Step", ...] = ()
    # Tables to publish, each from `<table>.parquet` in the folder.
    tables: tuple[str, ...] = ()
    # Constant columns added on publishing, such as a corpus's name, so that experiments can share the files.
    labels: Mapping[str, str] = field(default_factory=dict)
    # Runs alone on its machine with every core, or on a GPU worker where there is one.
    uses_model: bool = False

    @cached_property
    def key(self) -> str:
        return fingerprint(self.stage, self.version, dict(self.inputs), [step.key for step in self.needs])

    @property
    def folder(self) -> Path:
        return self.lake.folder(self.stage, self.key)

    @property
    def done(self) -> bool:
        return is_whole(self.folder)

    def run(self) -> None:
        make(self.folder, self.work)


def make(folder: Path, work: Callable[[Path], None]) -> None:
    if not is_whole(folder):
        with writing(folder) as partial:
            work(partial)
