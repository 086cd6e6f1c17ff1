"""Every reply ever paid for: journalled as it arrives, and compacted to Parquet between runs.

FOLDER/journals/MODEL_KEY-RANDOM.jsonl
FOLDER/MODEL_KEY-RANDOM.parquet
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


@dataclass(frozen=True)
class CallStore:
    folder: Path

    def files(self, model_key: str = "[!.]*") -> list[Path]:
        """The Parquet files. No call is in two of them."""
        return sorted(self.folder.glob(f"{model_key}-*.parquet"))

    def journals(self, model_key: str = "[!.]*") -> list[Path]:
        return sorted((self.folder / "journals").glob(f"{model_key}-*.jsonl"))

    def scan(self) -> pl.LazyFrame:
        """The compacted calls, one row for each `call_id`."""
        return _scan(self.files())

    def new_journal(self, model_key: str) -> Journal:
        return Journal(self.folder / "journals", model_key)

    def replies(self, model_key: str) -> "StoredReplies":
        """One model's replies, compacted or not, as they stand now."""
        replies = _replies_known_to_this_process(self, model_key)
        replies.refresh()
        return replies

    def compact(self) -> None:
        """Moves the journals into Parquet. Only for the holder of the workspace's lock, while nothing writes.

        Journals go last, and calls already in Parquet are passed over, so a crash loses and doubles nothing.
        """
        for leftover in self.folder.glob(f"{PARTIAL_PREFIX}*"):
            remove(leftover)
        for model_key in {path.name.rpartition("-")[0] for path in self.journals()}:
            journals = self.journals(model_key)
            compacted = _scan(self.files(model_key)).select("call_id").collect()
            for calls in _first_calls(journals):
                new = pl.DataFrame([vars(call) for call in calls], SCHEMA).join(
                    compacted, on="call_id", how="anti", maintain_order="left"
                )
                if new.height:
                    with replacing(self.folder / f"{model_key}-{uuid.uuid4().hex[:12]}.parquet") as partial:
                        new.write_parquet(partial)
            for journal in journals:
                journal.unlink()

    def spent_by(self, run_id: str) -> tuple[int, int]:
        """A run's calls and tokens, under the same conditions as `compact`."""
        self.compact()
        tokens = pl.sum_horizontal("prompt_tokens", "completion_tokens").sum()
        return self.scan().filter(made_in_run_id=run_id).select(pl.len(), tokens).collect().row(0)

    def keep_only(self, call_ids: Iterable[str]) -> int:
        """Deletes every other call, under the same conditions as `compact`, and says how many."""
        self.compact()
        ids = call_ids if isinstance(call_ids, pl.Series) else list(call_ids)
        wanted = pl.LazyFrame({"call_id": ids}, schema={"call_id": pl.String})
        deleted = 0
        for path in self.files():
            calls = _scan([path]).collect()
            kept = calls.lazy().join(wanted, on="call_id", how="semi", maintain_order="left").collect()
            deleted += calls.height - kept.height
            if kept.is_empty():
                path.unlink()
            elif kept.height < calls.height:
                with replacing(path) as partial:
                    kept.write_parquet(partial)
        return deleted


def _scan(files: list[Path]) -> pl.LazyFrame:
    return pl.scan_parquet(files, glob=False, hive_partitioning=False) if files else pl.LazyFrame(schema=SCHEMA)


class _Line(NamedTuple):
    """Where a call is. The earliest sorts first."""

    made_at: int
    path: Path
    offset: int


def _note_if_first(lines: dict[str, _Line], call: Call, path: Path, offset: int) -> None:
    line = _Line(call.made_at, path, offset)
    lines[call.call_id] = min(line, lines.get(call.call_id, line))


def _first_calls(journals: list[Path]) -> Iterator[list[Call]]:
    """The earliest reply to each request, in batches of a bounded size."""
    first: dict[str, _Line] = {}
    for path in journals:
        for call, begin, _ in read_calls(path):
            _note_if_first(first, call, path, begin)
    batch: list[Call] = []
    size = 0
    for path in journals:
        for call, begin, end in read_calls(path):
            if first[call.call_id] == (call.made_at, path, begin):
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
        self._read_up_to: dict[Path, int] = {}
        self.served_models: set[str] = set()
        self.last_reply_at: dict[str, float] = {}  # by run, for the runs not yet compacted

    def refresh(self) -> None:
        with self._lock:
            files, journals = self._store.files(self._model_key), self._store.journals(self._model_key)
            versions = [(path, path.stat().st_size) for path in files]
            if versions != self._versions or not self._read_up_to.keys() <= set(journals):
                self._start_over(files)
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

    def _start_over(self, files: list[Path]) -> None:
        self._lines, self._read_up_to, self.last_reply_at = {}, {}, {}
        answer = ["reply", "finish_reason", "bans_applied"]
        calls = _scan(files).select("call_id", "served_model", *answer).collect()
        self._compacted = calls.select(answer).rechunk()
        self._rows = {call_id: row for row, call_id in enumerate(calls["call_id"])}
        self.served_models = set(calls["served_model"].drop_nulls().unique())

    def _note(self, call: Call, path: Path, offset: int) -> None:
        _note_if_first(self._lines, call, path, offset)
        if call.served_model:
            self.served_models.add(call.served_model)
        run = call.made_in_run_id
        self.last_reply_at[run] = max(call.made_at / 1e6, self.last_reply_at.get(run, 0))


_replies_known_to_this_process = lru_cache(maxsize=16)(StoredReplies)


def reply_of(call: Call) -> Reply:
    return Reply(call.reply, call.finish_reason, call.bans_applied is not False, call.call_id)
