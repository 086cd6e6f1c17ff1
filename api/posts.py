"""Reads posts with the ready reader, or with a saved one."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..adapters.lake.fingerprint import file_fingerprint
from ..data_contracts.errors import InputError
from ..data_contracts.event_types import GROUP_OF, Status
from ..data_contracts.paths import expanded
from ..models.classifiers.saved import READY_READER, SavedClassifier
from ..models.reader.reading import Reading, Span

if TYPE_CHECKING:
    from ..models.reader.reader import Reader


@dataclass(frozen=True)
class Event:
    trigger: str
    span: Span
    type: str
    group: str
    status: Status
    thing: str | None
    name: str | None
    probability: float


@dataclass(frozen=True)
class Link:
    cause: Event
    effect: Event
    probability: float


@dataclass(frozen=True)
class Post:
    text: str
    language: str | None
    events: tuple[Event, ...]
    links: tuple[Link, ...]
    places: tuple[str, ...]


def read(texts: Iterable[str], *, saved: str | Path | None = None, threshold: float | None = None) -> list[Post]:
    """One post for each text, in order. `threshold` is the least probability of a link that is kept."""
    if isinstance(texts, str | bytes):
        raise InputError("Give a list of texts, such as read([text]).")
    texts = list(texts)
    if wrong := [(at, type(text).__name__) for at, text in enumerate(texts) if not isinstance(text, str)]:
        raise InputError("Item {} is a {}, and not a text. Drop or fill it first.".format(*wrong[0]))
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError("The threshold is a probability, from 0 to 1.")
    folder = READY_READER if saved is None else expanded(saved)
    description = SavedClassifier.read(folder)
    if description.settings.model != "reader":
        raise InputError(f"{folder} holds a {description.settings.model}. Name the folder of a fine-tuned reader.")
    reader = _opened(folder, file_fingerprint(folder / SavedClassifier.file_name))
    least = description.threshold if threshold is None else threshold
    posts = {reading.text: _post(reading, least) for reading in reader.read(list(dict.fromkeys(texts)))}
    return [posts[text] for text in texts]


@lru_cache(1)
def _opened(folder: Path, _description: str) -> "Reader":
    """Kept for the next call, since opening takes seconds."""
    from ..tasks.posts.reading import open_reader

    return open_reader(folder)


def _post(reading: Reading, threshold: float) -> Post:
    from ..models.tweets.language import language_of

    events = tuple(
        Event(
            reading.at(e.span),
            e.span,
            e.type,
            GROUP_OF[e.type],
            e.status,
            e.thing and reading.at(e.thing),
            e.name,
            e.probability,
        )
        for e in reading.events
    )
    links = tuple(Link(events[link.cause], events[link.effect], link.probability) for link in reading.links(threshold))
    return Post(reading.text, language_of(reading.text), events, links, tuple(map(reading.at, reading.places)))
