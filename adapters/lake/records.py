"""Run records. Renaming a record that names the results' files into place is what publishes them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from .atomic import replacing
from .fingerprint import fingerprint
from .workspace import Workspace


class Part(BaseModel, frozen=True):
    """Some of a table's rows: a Parquet file, relative to the workspace, and the constant columns it lacks."""

    table: str
    path: str
    labels: dict[str, str] = {}

    @property
    def id(self) -> str:
        return fingerprint(self.table, self.path, self.labels)


class RunRecord(BaseModel):
    number: int
    experiment: str
    # Where the experiment was read from, which tells apart two files of one name.
    experiment_file: str | None = None
    started_at: datetime
    finished_at: datetime | None = None
    status: Literal["running", "succeeded", "incomplete", "failed", "interrupted"] = "running"
    error: str | None = None
    settings: str
    versions: dict[str, str]
    new_calls: int = 0
    new_tokens: int = 0
    # This run's own id if it published, or that of the earlier run whose results still stand.
    results_run_id: str | None = None
    pruned: bool = False
    parts: list[Part] = []
    # Every folder of the lake that the results rest on, which pruning spares.
    folders: list[str] = []
    # For each piece of work, a hash of each of its inputs, from which a later plan tells what changed.
    ingredients: dict[str, dict[str, str]] = {}

    @property
    def run_id(self) -> str:
        return run_id_of(self.number)

    @property
    def published(self) -> bool:
        return self.results_run_id == self.run_id


def run_id_of(number: int) -> str:
    return f"run-{number:06d}"


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def read_records(workspace: Workspace) -> list[RunRecord]:
    """Oldest first."""
    records = (RunRecord.model_validate_json(p.read_bytes()) for p in workspace.runs.glob("run-*/record.json"))
    return sorted(records, key=lambda record: record.number)


def write_record(workspace: Workspace, record: RunRecord) -> None:
    with recording(workspace, record):
        pass


@contextmanager
def recording(workspace: Workspace, record: RunRecord) -> Iterator[None]:
    """Takes the room for the record at once, and puts it in place if the block succeeds."""
    with replacing(workspace.runs / record.run_id / "record.json") as partial:
        partial.write_text(record.model_dump_json(indent=1), encoding="utf-8")
        yield


def last_published(records: Sequence[RunRecord], experiment: str) -> RunRecord | None:
    return next((r for r in reversed(records) if r.experiment == experiment and r.published), None)


def same_parts(these: Iterable[Part], those: Iterable[Part]) -> bool:
    return {part.id for part in these} == {part.id for part in those}
