"""Journals: files of calls, one JSON object a line, each with a single writer."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ...models.llm import Request
from ..lake.fingerprint import fingerprint


@dataclass(frozen=True)
class Call:
    """One line of a journal, and one row once compacted."""

    call_id: str
    model_key: str
    model_name: str
    model_revision: str | None
    served_model: str | None
    made_in_run_id: str
    made_at: int  # microseconds since 1970, UTC
    request: str
    reply: str
    reasoning: str | None
    finish_reason: str
    prompt_tokens: int | None
    completion_tokens: int | None
    latency_seconds: float
    bans_applied: bool | None  # None where the request had no bans
    adjustments: str | None  # how the request was changed because the server refused it


def storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, and Parquet cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def request_json(request: Request) -> str:
    # Unset fields are left out, so that a new field leaves existing ids as they are.
    fields = {name: value for name, value in vars(request).items() if value not in ((), None)}
    del fields["iteration"]
    fields["messages"] = [vars(message) for message in request.messages]
    fields["temperature"], fields["top_p"] = float(request.temperature), float(request.top_p)
    return storable(json.dumps(fields, sort_keys=True, ensure_ascii=False, separators=(",", ":")))


def call_id(model_key: str, request_as_json: str) -> str:
    return fingerprint(model_key, request_as_json)


class Journal:
    """Appends one model's calls. Each reaches the operating system at once, and so outlives the process."""

    def __init__(self, folder: Path, model_key: str) -> None:
        self._folder = folder
        self._model_key = model_key
        self._file: BinaryIO | None = None
        self._path = folder

    def append(self, call: Call) -> tuple[Path, int]:
        """Gives the file and the offset of the new line."""
        if self._file is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._path = self._folder / f"{self._model_key}-{uuid.uuid4().hex[:12]}.jsonl"
            self._file = self._path.open("xb")
        offset = self._file.tell()
        try:
            self._file.write((json.dumps(vars(call), separators=(",", ":")) + "\n").encode())
            self._file.flush()
        except OSError:
            # Nothing may follow a torn line, so the next call starts another file.
            with suppress(OSError):
                self.close()
            raise
        return self._path, offset

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with file:
                os.fsync(file.fileno())


def read_calls(path: Path, start: int = 0) -> Iterator[tuple[Call, int, int]]:
    """The whole lines from `start` on, each with the offsets of its beginning and its end."""
    with path.open("rb") as file:
        file.seek(start)
        for line in file:
            if not line.endswith(b"\n"):
                return
            begin, start = start, start + len(line)
            try:
                call = Call(**json.loads(line))
            except (ValueError, TypeError):
                continue  # a power cut can leave a hole in the middle of a file
            yield call, begin, start
