"""Has a reader read posts, each distinct one once."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

import polars as pl

from ...adapters.hub.models import download
from ...adapters.lake.fingerprint import file_fingerprint, fingerprint
from ...adapters.lake.lake import Lake
from ...adapters.lake.memo import Memo, text_keys
from ...adapters.lake.user_files import user_files
from ...data_contracts.experiment.classifiers import READER_ENCODER, READER_ENCODER_REVISION
from ...models.classifiers.saved import READY_READER, WEIGHTS_FILE, SavedClassifier, saved_files
from ...models.reader.reading import Reading, Span
from ..loaded import keeping_loaded, loaded
from ..step import Step
from .periods import F

if TYPE_CHECKING:
    from ...models.reader.base import Base
    from ...models.reader.reader import Reader

_READING_VERSION = 3
# Enough for batches of like length. A kill loses no more.
_CHUNK_TEXTS = 4096
_SPAN = {"span_start": pl.Int32, "span_end": pl.Int32}
_EVENT = {"event_type": pl.String, "status": pl.String, "thing": pl.String, "name": pl.String}
READINGS = pl.Schema(
    {
        "events": pl.List(pl.Struct({**_SPAN, **_EVENT, "probability": pl.Float64})),
        # By the events' positions in the list.
        "pairs": pl.List(pl.Struct({"cause": pl.Int32, "effect": pl.Int32, "probability": pl.Float64})),
        "places": pl.List(pl.Struct(_SPAN)),
    }
)


@dataclass(frozen=True)
class StoredReader(Generic[F]):
    # None for the ready reader, which each worker has in its own copy of the package.
    trained: F | None
    memo: Memo
    weights: str

    @property
    def identity(self) -> str:
        """It changes with the decoding too, or the steps that use the readings would keep the old ones."""
        return fingerprint(_READING_VERSION, self.weights)


def ready_reader(lake: Lake) -> StoredReader[Step]:
    weights = fingerprint([user_files(lake).fingerprint(file) for file in saved_files(READY_READER)])
    return StoredReader(None, Memo.of(lake, "readings", _READING_VERSION, weights), weights)


def trained_reader(step: Step) -> StoredReader[Step]:
    return StoredReader(step, Memo.of(step.lake, "readings", _READING_VERSION, step.key), step.key)


def reader_base() -> "Base":
    return loaded(_base)


def open_reader(folder: Path) -> "Reader":
    from ...models.hardware import best_device
    from ...models.reader.saving import load_calibration, load_reader

    return load_reader(folder, reader_base(), load_calibration(folder), best_device())


@keeping_loaded()
def read_texts(reader: StoredReader[Path], texts: Sequence[str], given: Sequence[list[Span] | None]) -> pl.DataFrame:
    """A row of `READINGS` for each text. `given` has its triggers, where labels give them."""
    folder = reader.trained or READY_READER
    # A step that is run again need not train the very same weights.
    weights = [loaded(file_fingerprint, folder / name) for name in (WEIGHTS_FILE, SavedClassifier.file_name)]
    inputs = text_keys(json.dumps([weights, *post]) for post in zip(texts, given, strict=True)).to_frame()

    def read(rows: pl.DataFrame) -> pl.DataFrame:
        chosen: list[int] = rows["row"].to_list()
        readings = loaded(open_reader, folder).read([texts[row] for row in chosen], [given[row] for row in chosen])
        return pl.DataFrame([_row(reading) for reading in readings], READINGS)

    reader.memo.fill(inputs.with_row_index("row"), read, _CHUNK_TEXTS)
    return reader.memo.read(inputs, READINGS).drop("key")


def _base() -> "Base":
    from ...models.reader.base import Base

    return Base(download(READER_ENCODER, READER_ENCODER_REVISION))


def _row(reading: Reading) -> dict[str, Any]:
    events = [
        {"event_type": event.type, "status": event.status, "thing": event.thing and reading.at(event.thing)}
        | {"name": event.name, "probability": event.probability, **_span(event.span)}
        for event in reading.events
    ]
    return {"events": events, "pairs": list(map(vars, reading.pairs)), "places": list(map(_span, reading.places))}


def _span(span: Span) -> dict[str, int]:
    return dict(zip(_SPAN, span, strict=True))
