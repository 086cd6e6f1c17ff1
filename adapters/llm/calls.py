"""Every reply ever paid for: journalled as it arrives, and compacted to Parquet between runs.

FOLDER/journals/MODEL_KEY-RANDOM.jsonl
FOLDER/MODEL_KEY-RANDOM.parquet
FOLDER/withdrawn/MODEL_KEY-RANDOM.parquet, which names replies that are kept but are no longer answers
"""

import threading
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ...data_contracts.tables.graphs import LLM_CALLS
from ...models.llm import Reply
from ..lake.atomic import PARTIAL_PREFIX, remove, replacing
from ..lake.damage import set_aside
from ..lake.workspace import Workspace
from ..progress import report_warning
from .backend import PASSING_FAULTS
from .journal import Call, Journal, call_id, read_calls

# A model is stored by its key. Its name belongs to the experiment file, and is added on publishing.
SCHEMA = pl.Schema({"model_key" if name == "model" else name: kind for name, kind in LLM_CALLS.schema().items()})
_PART_BYTES = 64_000_000  # of journal in one Parquet file, which bounds the memory that compaction needs


# A request that was asked again has several replies, so one is named by its time too. No clock is compared.
_WHICH = ["call_id", "made_at"]
_SPENDING = ["made_in_run_id", "prompt_tokens", "completion_tokens"]
_ANY_MODEL = "[!.]*"


@dataclass(frozen=True)
class CallStore:
    """Where `model_key` is None, all models are meant."""

    folder: Path

    def files(self, model_key: str | None = None) -> list[Path]:
        return sorted(self.folder.glob(f"{model_key or _ANY_MODEL}-*.parquet"))

    def journals(self, model_key: str | None = None) -> list[Path]:
        return sorted((self.folder / "journals").glob(f"{model_key or _ANY_MODEL}-*.jsonl"))

    def withdrawals(self, model_key: str | None = None) -> list[Path]:
        return sorted((self.folder / "withdrawn").glob(f"{model_key or _ANY_MODEL}-*.parquet"))

    def scan(self, model_key: str | None = None, columns: Sequence[str] = tuple(SCHEMA)) -> pl.LazyFrame:
        """The compacted calls that count as answers, one row for each `call_id`."""
        calls = self._compacted(model_key, [*_WHICH, "finish_reason", *columns])
        answers = calls.filter(~pl.col("finish_reason").is_in(PASSING_FAULTS))
        return answers.join(self._withdrawn(model_key), on=_WHICH, how="anti", maintain_order="left").select(columns)

    def withdrawn(self, model_key: str) -> set[tuple[str, int]]:
        return set(self._withdrawn(model_key).with_columns(pl.col("made_at").dt.epoch("us")).collect().rows())

    def served_models(self, model_key: str) -> set[str]:
        """The models that the answers name, found without reading the answers."""
        withdrawn = self.withdrawn(model_key)
        names = {call.served_model for call in self._journalled(model_key) if _is_answer(call, withdrawn)}
        names.update(self.scan(model_key, ["served_model"]).unique().collect().to_series())
        return {name for name in names if name}

    def new_journal(self, model_key: str) -> Journal:
        return Journal(self.folder / "journals", model_key)

    def replies(self, model_key: str) -> "StoredReplies":
        """One model's answers, compacted or not, as they stand now."""
        replies = _replies_known_to_this_process(self, model_key)
        replies.refresh()
        return replies

    def withdraw(self, model_key: str, call_ids: Iterable[str]) -> None:
        """Has these requests asked again. Others may be writing the model's journals, but not compacting them."""
        wanted = set(call_ids)
        journalled = [(call.call_id, call.made_at) for call in self._journalled(model_key) if call.call_id in wanted]
        compacted = self.scan(model_key, _WHICH).filter(pl.col("call_id").is_in(wanted)).collect()
        withdrawn = pl.concat([compacted, pl.DataFrame(journalled, compacted.schema, orient="row")])
        _add_file(self.folder / "withdrawn", model_key, withdrawn)
        self.replies(model_key)  # for the connections that are open in this process

    def compact(self, model_key: str | None = None) -> None:
        """Moves the journals into Parquet. Only while nothing writes the calls of that model.

        Journals go last, and calls already in Parquet are passed over, so a crash loses and doubles nothing.
        """
        for leftover in self.folder.glob(f"**/{PARTIAL_PREFIX}*-{model_key or '*'}-*"):
            remove(leftover)
        # To read every reply of every model would slow a run that has nothing to do.
        self._set_damage_aside(model_key, tuple(SCHEMA) if model_key else _SPENDING)
        for key in set(map(_model_key_of, self.journals(model_key))):
            journals, withdrawn = self.journals(key), self.withdrawn(key)
            answered = set(self.scan(key).select("call_id").collect().to_series())
            compacted = self._compacted(key, _WHICH).select(_WHICH).collect()
            for calls in _worth_keeping(journals, answered, withdrawn):
                batch = pl.DataFrame([vars(call) for call in calls], SCHEMA)
                _add_file(self.folder, key, batch.join(compacted, on=_WHICH, how="anti", maintain_order="left"))
            for journal in journals:
                journal.unlink()

    def spent_by(self, run_id: str) -> tuple[int, int]:
        """A run's calls and tokens, withdrawn or not. Only while nothing writes."""
        self.compact()
        tokens = pl.sum_horizontal("prompt_tokens", "completion_tokens").sum()
        return _scan(self.files()).filter(made_in_run_id=run_id).select(pl.len(), tokens).collect().row(0)

    def keep_only(self, call_ids: Iterable[str]) -> int:
        """Deletes every other call, and says how many. Only while nothing writes."""
        self._set_damage_aside(None, tuple(SCHEMA))
        self.compact()
        ids = call_ids if isinstance(call_ids, pl.Series) else list(call_ids)
        wanted = pl.LazyFrame({"call_id": ids}, schema={"call_id": pl.String})
        deleted = sum(_keep_rows(path, wanted) for path in self.files())
        for path in self.withdrawals():
            _keep_rows(path, wanted)
        return deleted

    def _journalled(self, model_key: str) -> Iterator[Call]:
        return (call for path in self.journals(model_key) for call, _, _ in read_calls(path))

    def _withdrawn(self, model_key: str | None) -> pl.LazyFrame:
        return _scan(_sound(self.withdrawals(model_key), _WHICH)).select(_WHICH)

    def _compacted(self, model_key: str | None, columns: Sequence[str]) -> pl.LazyFrame:
        """Writes nothing, since `plan` reads too."""
        files = self.files(model_key)
        sound = _sound(files, columns)
        lost = set(map(_model_key_of, set(files) - set(sound)))
        return pl.concat([_scan(sound), *(self._published(key, _scan(sound)).lazy() for key in lost)])

    def _published(self, model_key: str, sound: pl.LazyFrame) -> pl.DataFrame:
        """Those of a model's calls that are not among the `sound`, and of which the lake has a copy."""
        columns = [name for name in SCHEMA if name != "model_key"]
        copies = Workspace(self.folder.parent).lake.root.rglob(f"{LLM_CALLS.name}*.parquet")
        found = [pl.DataFrame(schema=SCHEMA)]
        for path in (path for path in copies if not _damage(path, columns)):
            calls = _scan([path]).join(sound, on="call_id", how="anti").collect()
            own = [key == call_id(model_key, request) for key, request in calls.select("call_id", "request").rows()]
            calls = calls.filter(pl.Series(own, dtype=pl.Boolean)).with_columns(model_key=pl.lit(model_key))
            found.append(calls.select(SCHEMA.names()).cast(SCHEMA))
        return pl.concat(found).sort("made_at").unique("call_id", keep="last", maintain_order=True)

    def _set_damage_aside(self, model_key: str | None, columns: Sequence[str]) -> None:
        for path in self.withdrawals(model_key):
            if cause := _damage(path, _WHICH):
                set_aside(path, cause)
        for path in self.files(model_key):
            if cause := _damage(path, columns):
                key = _model_key_of(path)
                sound = [other for other in self.files(key) if not _damage(other, columns)]
                _add_file(self.folder, key, self._published(key, _scan(sound)))
                set_aside(path, cause)


def _model_key_of(path: Path) -> str:
    return path.name.rpartition("-")[0]


def _sound(files: list[Path], columns: Sequence[str]) -> list[Path]:
    causes = {path: _damage(path, columns) for path in files}
    for path in filter(causes.get, files):
        report_warning(f"{path} is damaged ({causes[path]}). Its replies are recovered, or else asked for again.")
    return [path for path in files if not causes[path]]


def _damage(path: Path, columns: Sequence[str]) -> str | None:
    """Why these columns of a file cannot be read. A process tries once for each version of the file."""
    status = path.stat()
    return _damage_of_version(path, frozenset(columns), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=2**16)
def _damage_of_version(path: Path, columns: frozenset[str], *_version: int) -> str | None:
    path.open("rb").close()  # a file that may not be read is not a damaged one
    try:
        _scan([path]).select(columns).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


def _scan(files: list[Path]) -> pl.LazyFrame:
    return pl.scan_parquet(files, glob=False, hive_partitioning=False) if files else pl.LazyFrame(schema=SCHEMA)


def _add_file(folder: Path, model_key: str, rows: pl.DataFrame) -> None:
    if rows.height:
        with replacing(folder / f"{model_key}-{uuid.uuid4().hex[:12]}.parquet") as partial:
            rows.write_parquet(partial)


def _keep_rows(path: Path, wanted: pl.LazyFrame) -> int:
    rows = _scan([path]).collect()
    kept = rows.lazy().join(wanted, on="call_id", how="semi", maintain_order="left").collect()
    if kept.is_empty():
        path.unlink()
    elif kept.height < rows.height:
        with replacing(path) as partial:
            kept.write_parquet(partial)
    return rows.height - kept.height


def _is_answer(call: Call, withdrawn: set[tuple[str, int]]) -> bool:
    return call.finish_reason not in PASSING_FAULTS and (call.call_id, call.made_at) not in withdrawn


class _Line(NamedTuple):
    """Where a call is. The earliest sorts first."""

    made_at: int
    path: Path
    offset: int


def _note_if_first(lines: dict[str, _Line], call: Call, path: Path, offset: int) -> None:
    line = _Line(call.made_at, path, offset)
    lines[call.call_id] = min(line, lines.get(call.call_id, line))


def _worth_keeping(journals: list[Path], answered: set[str], withdrawn: set[tuple[str, int]]) -> Iterator[list[Call]]:
    """All calls but second answers to a request, in batches of a bounded size."""
    first: dict[str, _Line] = {}
    for path in journals:
        for call, begin, _ in read_calls(path):
            if _is_answer(call, withdrawn) and call.call_id not in answered:
                _note_if_first(first, call, path, begin)
    batch: list[Call] = []
    size = 0
    for path in journals:
        for call, begin, end in read_calls(path):
            if first.get(call.call_id) == (call.made_at, path, begin) or not _is_answer(call, withdrawn):
                batch.append(call)
                size += end - begin
            if size >= _PART_BYTES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


class StoredReplies:
    """Finds one model's replies. A process reads each file once, however many shards it works on."""

    def __init__(self, store: CallStore, model_key: str) -> None:
        self._store = store
        self._model_key = model_key
        self._lock = threading.Lock()
        self._versions: list[tuple[Path, int]] | None = None
        self._compacted = pl.DataFrame()
        self._rows: dict[str, int] = {}
        self._lines: dict[str, _Line] = {}
        self._withdrawn: set[tuple[str, int]] = set()
        self._read_up_to: dict[Path, int] = {}
        self.served_models: frozenset[str] = frozenset()  # replaced, never changed: other threads read it
        self.last_reply_at: dict[str, float] = {}  # by run, for the runs not yet compacted

    def refresh(self) -> None:
        with self._lock:
            store, key = self._store, self._model_key
            files, journals = store.files(key) + store.withdrawals(key), store.journals(key)
            versions = [(path, path.stat().st_size) for path in files]
            if versions != self._versions or not self._read_up_to.keys() <= set(journals):
                self._start_over()
                self._versions = versions
            for path in journals:
                start = self._read_up_to.get(path, 0)
                if path.stat().st_size > start:
                    for call, begin, end in read_calls(path, start):
                        self._note(call, path, begin)
                        self._read_up_to[path] = end

    def get(self, call_id: str) -> Reply | None:
        with self._lock:
            if (row := self._rows.get(call_id)) is not None:
                text, finish_reason, bans_applied = self._compacted.row(row)
                return Reply(text, finish_reason, bans_applied is not False, call_id)
            line = self._lines.get(call_id)
        return None if line is None else reply_of(next(read_calls(line.path, line.offset))[0])

    def add(self, call: Call, journal: Journal) -> None:
        path, offset = journal.append(call)
        with self._lock:
            self._read_up_to.setdefault(path, 0)
            self._note(call, path, offset)

    def _start_over(self) -> None:
        self._lines, self._read_up_to, self.last_reply_at = {}, {}, {}
        answer = ["reply", "finish_reason", "bans_applied"]
        calls = self._store.scan(self._model_key).select("call_id", "served_model", *answer).collect()
        self._withdrawn = self._store.withdrawn(self._model_key)
        self._compacted = calls.select(answer).rechunk()
        self._rows = {call_id: row for row, call_id in enumerate(calls["call_id"])}
        self.served_models = frozenset(calls["served_model"].drop_nulls().unique())

    def _note(self, call: Call, path: Path, offset: int) -> None:
        if _is_answer(call, self._withdrawn):
            _note_if_first(self._lines, call, path, offset)
            if call.served_model:
                self.served_models |= {call.served_model}
        run = call.made_in_run_id
        self.last_reply_at[run] = max(call.made_at / 1e6, self.last_reply_at.get(run, 0))


_replies_known_to_this_process = lru_cache(maxsize=16)(StoredReplies)


def reply_of(call: Call) -> Reply:
    return Reply(call.reply, call.finish_reason, call.bans_applied is not False, call.call_id)
