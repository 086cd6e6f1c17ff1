"""Finds triggers with a trained tagger."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic

import polars as pl

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.fingerprint import file_fingerprint
from ...adapters.lake.memo import Memo, text_keys
from ...models.classifiers.corpus import Span
from ...models.classifiers.saved import TAGGER_WEIGHTS_FILE, SavedTagger
from ..loaded import keeping_loaded, loaded
from ..step import Step
from .periods import F

if TYPE_CHECKING:
    from ...models.tweets.tagger import Tagger

_TAGGING_VERSION = 1


@dataclass(frozen=True)
class StoredTagger(Generic[F]):
    trained: F
    memo: Memo


def stored_tagger(step: Step) -> StoredTagger[Step]:
    return StoredTagger(step, Memo.of(step.lake, "triggers", _TAGGING_VERSION, step.key))


@keeping_loaded()
def tagged(tagger: StoredTagger[Path], texts: Sequence[str], patterns: Sequence[list[Span]]) -> list[list[Span]]:
    """`patterns` are the triggers that the patterns find. A text that was tagged before is not read again."""
    weights = loaded(file_fingerprint, tagger.trained / TAGGER_WEIGHTS_FILE)
    keys = text_keys(json.dumps([weights, *item]) for item in zip(texts, patterns, strict=True))
    inputs = keys.to_frame().with_row_index("row")

    def tag(rows: pl.DataFrame) -> pl.DataFrame:
        from ...models.tweets.tagger import Text

        found = loaded(_trained, tagger.trained).tag([Text(texts[row], patterns[row]) for row in map(int, rows["row"])])
        return pl.DataFrame({"spans": [json.dumps(spans) for spans in found]})

    tagger.memo.fill(inputs, tag)
    stored = tagger.memo.read(inputs, pl.Schema({"spans": pl.String}))["spans"]
    return [[(start, end) for start, end in json.loads(spans)] for spans in stored]


def untrained_tagger(encoder: Pretrained) -> "Tagger":
    from ...models.hardware import best_device
    from ...models.tweets.tagger import Tagger

    with encoder.files("tagger") as files:
        return Tagger(files).to(best_device())


def _trained(folder: Path) -> "Tagger":
    from safetensors.torch import load_file

    saved = SavedTagger.read(folder)
    tagger = untrained_tagger(Pretrained(saved.encoder, saved.encoder_revision))
    tagger.restore(load_file(folder / TAGGER_WEIGHTS_FILE))
    return tagger
