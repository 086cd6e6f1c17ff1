"""Run records. Renaming a record that names the results' files into place is what publishes them."""

import gzip
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from ..progress import report_warning
from .atomic import remove, replacing
from .damage import set_aside
from .fingerprint import fingerprint
from .workspace import Workspace

_RECORD = "record.json"
_WHOLE = "results.json.gz"
_LISTS = {"parts", "folders", "ingredients"}


class Part(BaseModel, frozen=True):
    """Some of a table's rows: a Parquet file, relative to the workspace, and the constant columns it lacks."""

    table: str
    path: str
    labels: dict[str, str] = {}

    @property
    def id(self) -> int:
        return int(fingerprint(self.table, self.path, self.labels)[:15], 16)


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

    # The three lists grow with the corpus, so they are read from this file only when asked for.
    _whole: Path | None = None
    _damaged: list[Path] = []

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in _LISTS:
                return super().__getattr__(name)
            if (whole := _read_whole(self._whole)) is None:
                report_warning(f"{self._whole} is lost or damaged. It listed the results of {self.run_id}.")
                self._damaged.append(self._whole)
            for field in _LISTS:
                empty = RunRecord.model_fields[field].get_default()
                self.__dict__.setdefault(field, getattr(whole, field, empty))
            return self.__dict__[name]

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
    """Oldest first. It writes nothing: see `mend_records`."""
    files = (file for file in workspace.runs.glob(f"run-*/{_RECORD}") if file.parent.name[4:].isdecimal())
    return sorted(map(_read_record, files), key=lambda record: record.number)


def _read_record(file: Path) -> RunRecord:
    try:
        record = RunRecord.model_validate_json(file.read_bytes())
    except ValueError:
        report_warning(f"{file} is damaged. A run sets it aside, and restores what it can.")
        record = _read_whole(file.with_name(_WHOLE)) or RunRecord(
            number=int(file.parent.name[4:]),
            experiment="",
            started_at=datetime.fromtimestamp(file.stat().st_mtime, UTC).replace(tzinfo=None),
            status="interrupted",
            error="Its record was damaged.",
            settings="{}",
            versions={},
        )
        record._damaged.append(file)
        return record
    if "parts" not in record.model_fields_set:  # format 1 has all in one file
        record._whole = file.with_name(_WHOLE)
        for name in _LISTS:
            delattr(record, name)
    return record


def _read_whole(file: Path) -> RunRecord | None:
    try:
        return RunRecord.model_validate_json(gzip.decompress(file.read_bytes()))
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        return None


def mend_records(workspace: Workspace, records: Iterable[RunRecord]) -> None:
    """Sets aside the files that were found damaged, and writes what is known in their place."""
    for record in records:
        if record._damaged:
            write_record(workspace, record)


def write_record(workspace: Workspace, record: RunRecord) -> None:
    with recording(workspace, record):
        pass


@contextmanager
def recording(workspace: Workspace, record: RunRecord) -> Iterator[None]:
    """Takes the room for the record at once, and puts it in place if the block succeeds."""
    folder, is_long = workspace.runs / record.run_id, any([record.parts, record.folders])
    with replacing(folder / _RECORD) as partial:
        partial.write_text(record.model_dump_json(indent=1, exclude=_LISTS if is_long else None), encoding="utf-8")
        if is_long:
            with replacing(folder / _WHOLE) as whole:
                whole.write_bytes(gzip.compress(record.model_dump_json().encode(), compresslevel=6))
        yield
        while record._damaged:
            set_aside(record._damaged.pop(), "it is not a whole record")
    if not is_long:
        remove(folder / _WHOLE)


def last_published(records: Sequence[RunRecord], experiment: str) -> RunRecord | None:
    return next((r for r in reversed(records) if r.experiment == experiment and r.published), None)


def same_parts(these: Iterable[Part], those: Iterable[Part]) -> bool:
    return {part.id for part in these} == {part.id for part in those}
