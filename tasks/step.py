"""A step: one fingerprinted result, and the work that makes it where it is missing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..adapters.lake.fingerprint import fingerprint
from ..adapters.lake.lake import Lake, is_whole, writing
from ..adapters.lake.memo import Memo, Share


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
    constants: Mapping[str, str] = field(default_factory=dict)
    # Runs alone on its machine with every core, or on a GPU worker where there is one.
    uses_model: bool = False
    # The LLM calls that it makes if none is stored, for `knockon plan`.
    calls: int = 0
    # The GPUs that it starts vLLM on.
    gpus: int = 0
    # What `work` keeps for later steps of its kind. `knockon prune` spares them as long as it spares the step.
    memos: tuple[Memo, ...] = ()
    # Fills one machine's share of the memos ahead of `work`, which does for itself whatever is left.
    share: Callable[[Share], None] | None = None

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
        with writing(folder) as unfinished:
            work(unfinished)


def deferred(function: str, *arguments: Any) -> Callable[..., None]:
    """Names a function below `tasks`, such as "cast.scoring.score_corpus", so that only the worker imports it."""
    return partial(_call, function, *arguments)


def _call(function: str, *arguments: Any) -> None:
    module, name = function.rsplit(".", 1)
    getattr(import_module(module, "knockon"), name)(*arguments)
