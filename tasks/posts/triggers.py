"""Finds triggers with a trained tagger."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.fingerprint import file_fingerprint
from ...adapters.lake.memo import Memo, text_keys
from ...models.classifiers.corpus import Span
from ...models.classifiers.saved import TAGGER_WEIGHTS_FILE, SavedTagger
from ..loaded import keeping_loaded, loaded
from ..step import Step
from .files import remembered_spans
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

    def tag(rows: list[int]) -> list[list[Span]]:
        from ...models.tweets.tagger import Text

        return loaded(_trained, tagger.trained).tag([Text(texts[row], patterns[row]) for row in rows])

    return remembered_spans(tagger.memo, keys, tag)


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
