"""A dump folder: its sources, where each one stopped, and its files."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from ...data_contracts.errors import InputError, KnockonError
from ..lake.atomic import replacing, write_text

# Hidden, so that it is not read as posts.
_STATE_FILE = ".collect.json"
USER_AGENT = "Knockon"
TIMEOUT_SECONDS = 30
# Bluesky's and Mastodon's limits are lifted after five minutes.
MAX_WAIT_SECONDS = 330


class Source(BaseModel):
    kind: Literal["feed", "mastodon", "bluesky"]
    # A feed's or a tag's address, or a search's words.
    target: str
    # Bluesky's, where it is not the usual one.
    server: str | None = None
    # Where it stopped. Each kind has its own.
    position: dict[str, Any] = {}

    @property
    def name(self) -> str:
        return f"{self.kind} {self.target}"


@dataclass(frozen=True)
class Page:
    """What one request gave, and where the source stands once that is stored."""

    position: dict[str, Any]
    posts: int = 0
    content: bytes = b""


class SourceError(KnockonError):
    """One source gives no more for now. What it gave is kept."""


class _State(BaseModel):
    sources: list[Source] = []


class Dump:
    def __init__(self, folder: Path) -> None:
        self._folder, file = folder, folder / _STATE_FILE
        try:
            self._state = _State.model_validate_json(file.read_bytes()) if file.exists() else _State()
        except ValidationError:
            raise InputError(f"{file} is damaged. Delete it, and name the sources again.") from None
        self.sources = self._state.sources

    def add(self, source: Source) -> None:
        if not any((known.name, known.server) == (source.name, source.server) for known in self.sources):
            self.sources.append(source)
            self._save()

    def store(self, source: Source, pages: list[Page]) -> None:
        """The posts first: after a kill between the two, they come again, and are merged as duplicates."""
        if content := b"".join(page.content for page in pages):
            moment, digest = f"{datetime.now(UTC):%Y%m%dT%H%M%S}", hashlib.sha256(content).hexdigest()[:8]
            name = f"{source.kind}-{moment}-{digest}.{'xml' if source.kind == 'feed' else 'jsonl'}"
            with replacing(self._folder / name) as partial:
                partial.write_bytes(content)
        if pages:
            source.position = pages[-1].position
            self._save()

    def _save(self) -> None:
        write_text(self._folder / _STATE_FILE, self._state.model_dump_json(indent=1))


@contextmanager
def opened(folder: Path) -> Iterator[Dump]:
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the posts.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".collect.lock").acquire(timeout=0)
    except Timeout:
        raise KnockonError(f"Another Knockon is collecting into {folder}.") from None
    with lock:
        yield Dump(folder)


def has_sources(folder: Path) -> bool:
    return (folder / _STATE_FILE).is_file()


def as_lines(posts: list[Any]) -> bytes:
    return "".join(json.dumps(post, default=str) + "\n" for post in posts).encode()
