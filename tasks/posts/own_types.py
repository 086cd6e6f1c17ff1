"""Adds the user's own types to what the reader found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import polars as pl

from ...adapters.lake.lake import Lake
from ...adapters.lake.memo import Memo, text_keys
from ...data_contracts.errors import InputError
from ...data_contracts.experiment.classifiers import READER_ENCODER_REVISION
from ...data_contracts.experiment.own_types import TypeSpec, unmarked
from ...models.own_types.claims import TOLLS, claims
from ...models.own_types.phrases import example_phrase, phrase_of
from ...models.own_types.words import Match, WordFinder
from ...models.reader.reading import Event, Span
from ..loaded import keeping_loaded, loaded
from .reading import READINGS, StoredReader, read_texts, reader_base

if TYPE_CHECKING:
    from ...models.own_types.encoder import PhraseEncoder

_VECTOR_VERSION = 1
_CHUNK_PHRASES = 16_384
# Most of the reader's doubt is about which of its own types fits, and the user has settled that. It must be
# enough for the event to count as an impact.
_LEAST_PROBABILITY = 0.8
# A row of `READINGS`, or one of its events.
Row = dict[str, Any]


@dataclass(frozen=True)
class OwnTypes:
    # By name, so that the order of the file's sections changes nothing.
    specs: Mapping[str, TypeSpec]
    # Of phrases. They serve any examples.
    vectors: Memo

    @classmethod
    def of(cls, lake: Lake, specs: Mapping[str, TypeSpec]) -> Self:
        return cls(dict(sorted(specs.items())), Memo.of(lake, "phrases", _VECTOR_VERSION, READER_ENCODER_REVISION))

    @property
    def identity(self) -> dict[str, Any]:
        return {name: spec.model_dump(mode="json") for name, spec in self.specs.items()}

    @property
    def groups(self) -> dict[str, str]:
        return {name: spec.group for name, spec in self.specs.items()}


class Example(NamedTuple):
    type: str
    phrase: str
    # Only such an example may claim a death or an injury.
    is_toll: bool


@keeping_loaded()
def read_with_own_types(
    own: OwnTypes, reader: StoredReader[Path], texts: Sequence[str], given: Sequence[list[Span] | None]
) -> pl.DataFrame:
    """As `read_texts`. A post whose triggers are given gets no other."""
    # First, so that a bad example is refused before a long reading.
    examples = read_examples(own, reader)
    rows = read_texts(reader, texts, given).to_dicts()
    finder, groups = WordFinder({name: spec.words for name, spec in own.specs.items()}), own.groups
    added: dict[int, list[Match]] = {}
    for number, (text, row) in enumerate(zip(texts, rows, strict=True)):
        if matches := finder.find(text):
            claimed = claims(text, [_event(text, event) for event in row["events"]], matches, groups)
            for at, name in claimed.retyped.items():
                _retype(row["events"][at], name)
            if claimed.added and given[number] is None:
                added[number] = claimed.added
    if examples:
        _claim_alike(own, examples, texts, rows)
    # An example may have found the word's event by now.
    for number, matches in added.items():
        found = {event["event_type"] for event in rows[number]["events"]}
        added[number] = [match for match in matches if match.type not in found]
    _add_events(reader, texts, rows, {number: matches for number, matches in added.items() if matches})
    return pl.DataFrame(rows, READINGS)


def read_examples(own: OwnTypes, reader: StoredReader[Path]) -> list[Example]:
    posts = [(name, *unmarked(example)) for name, spec in own.specs.items() for example in spec.examples]
    if not posts:
        return []
    examples, read = [], read_texts(reader, [text for _, text, _ in posts], [None] * len(posts))
    for (name, text, marked), events in zip(posts, read["events"].to_list(), strict=True):
        spec = own.specs[name]
        marked = marked or next((match.span for match in WordFinder({name: spec.words}).find(text)), None)
        found = example_phrase(text, marked, [_event(text, event) for event in events], spec.group)
        if not found or not found[0]:
            raise InputError(
                f"types.{name}.examples: no event of this type can be found in {text!r}. Put brackets around the "
                'words that name it, as in "The [bridge collapsed] last night".'
            )
        phrase, event = found
        examples.append(Example(name, phrase, bool(event and event.type in TOLLS)))
    return examples


def similarities(memo: Memo, phrases: Sequence[str], examples: Sequence[str]) -> np.ndarray:
    """[phrases, examples]: their cosines."""

    def encode(rows: pl.DataFrame) -> pl.DataFrame:
        vectors = loaded(_encoder)(rows["phrase"].to_list()).astype(np.float16)
        return pl.DataFrame({"vector": [vector.tobytes() for vector in vectors]})

    both = [*examples, *phrases]
    inputs = text_keys(both).to_frame().with_columns(phrase=pl.Series(both))
    memo.fill(inputs, encode, _CHUNK_PHRASES)
    stored = b"".join(memo.read(inputs, pl.Schema({"vector": pl.Binary}))["vector"])
    vectors = np.frombuffer(stored, np.float16).reshape(len(both), -1).astype(np.float32)
    # Rounded, so that a phrase is wholly like itself.
    return (vectors[len(examples) :] @ vectors[: len(examples)].T).astype(np.float64).round(3)


def _claim_alike(own: OwnTypes, examples: Sequence[Example], texts: Sequence[str], rows: Sequence[Row]) -> None:
    alike: dict[str, list[Row]] = {}
    for text, row in zip(texts, rows, strict=True):
        for event in row["events"]:
            if event["event_type"] not in own.specs and (phrase := phrase_of(text, _event(text, event))):
                alike.setdefault(phrase, []).append(event)
    cosines = similarities(own.vectors, list(alike), [example.phrase for example in examples])
    is_near = cosines >= [own.specs[example.type].min_similarity for example in examples]
    for events, row, near in zip(alike.values(), cosines, is_near, strict=True):
        nearest = [examples[at] for at in np.argsort(-row, kind="stable") if near[at]] if near.any() else []
        for event in events:
            if example := next((one for one in nearest if one.is_toll or event["event_type"] not in TOLLS), None):
                _retype(event, example.type)


def _add_events(
    reader: StoredReader[Path], texts: Sequence[str], rows: Sequence[Row], added: Mapping[int, Sequence[Match]]
) -> None:
    """Reads those posts again with the new triggers. What was read of their other events stands."""
    if not added:
        return
    triggers = [[*map(_span, rows[number]["events"]), *(match.span for match in new)] for number, new in added.items()]
    again = read_texts(reader, [texts[number] for number in added], triggers)
    for (number, matches), second in zip(added.items(), again.iter_rows(named=True), strict=True):
        row = rows[number]
        first_new = len(row["events"])
        for event, match in zip(second["events"][first_new:], matches, strict=True):
            _retype(event, match.type)
            row["events"].append(event | {"name": None})
        pairs = row["pairs"] + [pair for pair in second["pairs"] if max(pair["cause"], pair["effect"]) >= first_new]
        # An event's id is its place in the text.
        order = sorted(range(len(row["events"])), key=lambda at: _span(row["events"][at]))
        place = {at: position for position, at in enumerate(order)}
        row["events"] = [row["events"][at] for at in order]
        row["pairs"] = [pair | {end: place[pair[end]] for end in ("cause", "effect")} for pair in pairs]


def _retype(event: Row, name: str) -> None:
    event.update(event_type=name, probability=max(event["probability"], _LEAST_PROBABILITY))


def _event(text: str, stored: Row) -> Event:
    """A reading keeps the thing's words and not their span, so this takes those nearest to the trigger."""
    (start, end), thing, place = _span(stored), stored["thing"], None
    if thing:
        before, after = text.rfind(thing, 0, start), text.find(thing, max(0, start - len(thing) + 1))
        at = before if after < 0 or (before >= 0 and start - before - len(thing) <= after - end) else after
        place = (at, at + len(thing))
    return Event((start, end), stored["event_type"], stored["status"], place, probability=stored["probability"])


def _span(event: Row) -> Span:
    return event["span_start"], event["span_end"]


def _encoder() -> "PhraseEncoder":
    from ...models.own_types.encoder import PhraseEncoder

    return PhraseEncoder(reader_base())
