"""Every reply ever paid for: journalled as it arrives, and compacted to Parquet between runs.

FOLDER/journals/MODEL_KEY-RANDOM.jsonl
FOLDER/MODEL_KEY-RANDOM.parquet
FOLDER/withdrawn/MODEL_KEY-RANDOM.parquet, which names replies that are kept but are no longer answers
"""

import threading
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ...models.llm import Reply
from ..lake.atomic import PARTIAL_PREFIX, remove, replacing
from .backend import PASSING_FAULTS
from .journal import Call, Journal, read_calls

SCHEMA = pl.Schema(
    {
        "call_id": pl.String,
        "model_key": pl.String,
        "model_name": pl.String,
        "model_revision": pl.String,
        "served_model": pl.String,
        "made_in_run_id": pl.String,
        "made_at": pl.Datetime("us"),
        "request": pl.String,
        "reply": pl.String,
        "reasoning": pl.String,
        "finish_reason": pl.String,
        "prompt_tokens": pl.Int64,
        "completion_tokens": pl.Int64,
        "latency_seconds": pl.Float64,
        "bans_applied": pl.Boolean,
        "adjustments": pl.String,
    }
)
_PART_BYTES = 64_000_000  # of journal in one Parquet file, which bounds the memory that compaction needs


# A request that was asked again has several replies, so one is named by its time too. No clock is compared.
_WHICH = ["call_id", "made_at"]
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

    def scan(self, model_key: str | None = None) -> pl.LazyFrame:
        """The compacted calls that count as answers, one row for each `call_id`."""
        calls = _scan(self.files(model_key)).filter(~pl.col("finish_reason").is_in(PASSING_FAULTS))
        return calls.join(_scan(self.withdrawals(model_key)), on=_WHICH, how="anti", maintain_order="left")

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
        journalled = [
            (call.call_id, call.made_at)
            for path in self.journals(model_key)
            for call, _, _ in read_calls(path)
            if call.call_id in wanted
        ]
        compacted = self.scan(model_key).filter(pl.col("call_id").is_in(wanted)).select(_WHICH).collect()
        withdrawn = pl.concat([compacted, pl.DataFrame(journalled, compacted.schema, orient="row")])
        _add_file(self.folder / "withdrawn", model_key, withdrawn)
        self.replies(model_key)  # for the connections that are open in this process

    def compact(self, model_key: str | None = None) -> None:
        """Moves the journals into Parquet. Only while nothing writes the calls of that model.

        Journals go last, and calls already in Parquet are passed over, so a crash loses and doubles nothing.
        """
        for leftover in self.folder.glob(f"**/{PARTIAL_PREFIX}*-{model_key or '*'}-*"):
            remove(leftover)
        for key in {path.name.rpartition("-")[0] for path in self.journals(model_key)}:
            journals, withdrawn = self.journals(key), _withdrawn(self, key)
            answered = set(self.scan(key).select("call_id").collect()["call_id"])
            compacted = _scan(self.files(key)).select(_WHICH).collect()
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
        self.compact()
        ids = call_ids if isinstance(call_ids, pl.Series) else list(call_ids)
        wanted = pl.LazyFrame({"call_id": ids}, schema={"call_id": pl.String})
        deleted = sum(_keep_rows(path, wanted) for path in self.files())
        for path in self.withdrawals():
            _keep_rows(path, wanted)
        return deleted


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


def _withdrawn(store: CallStore, model_key: str) -> set[tuple[str, int]]:
    names = _scan(store.withdrawals(model_key)).select("call_id", pl.col("made_at").dt.epoch("us"))
    return set(names.collect().rows())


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
        self.served_models: set[str] = set()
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
        self._withdrawn = _withdrawn(self._store, self._model_key)
        self._compacted = calls.select(answer).rechunk()
        self._rows = {call_id: row for row, call_id in enumerate(calls["call_id"])}
        self.served_models = set(calls["served_model"].drop_nulls().unique())

    def _note(self, call: Call, path: Path, offset: int) -> None:
        if _is_answer(call, self._withdrawn):
            _note_if_first(self._lines, call, path, offset)
        if call.served_model:
            self.served_models.add(call.served_model)
        run = call.made_in_run_id
        self.last_reply_at[run] = max(call.made_at / 1e6, self.last_reply_at.get(run, 0))


_replies_known_to_this_process = lru_cache(maxsize=16)(StoredReplies)


def reply_of(call: Call) -> Reply:
    return Reply(call.reply, call.finish_reason, call.bans_applied is not False, call.call_id)
