"""Training the trigger tagger, and finding triggers with it or with the patterns."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.fingerprint import file_fingerprint
from ...adapters.lake.frames import read
from ...adapters.lake.memo import Memo, text_keys
from ...adapters.progress import report_progress
from ...models.classifiers.corpus import Span
from ...models.classifiers.saved import TAGGER_WEIGHTS_FILE, SavedTagger
from ...models.tweets.triggers import find_triggers, storm_names
from ..posts.files import SPAN
from .planned import SplitFile

if TYPE_CHECKING:
    from ...models.tweets.tagger import Tagger, Text


@dataclass(frozen=True)
class StoredTagger:
    folder: Path
    memo: Memo

    def triggers(self, texts: Sequence[str]) -> list[list[Span]]:
        """`texts` are a corpus's distinct ones. A text that was tagged before is not read again."""
        patterns = pattern_triggers(texts)
        weights = file_fingerprint(self.folder / TAGGER_WEIGHTS_FILE)
        keys = text_keys(json.dumps([weights, *item]) for item in zip(texts, patterns, strict=True))
        inputs = keys.to_frame().with_row_index("row")
        load = cache(self._load)

        def tagged(rows: pl.DataFrame) -> pl.DataFrame:
            from ...models.tweets.tagger import Text

            found = load().tag([Text(texts[row], patterns[row]) for row in map(int, rows["row"])])
            return pl.DataFrame({"spans": [json.dumps(spans) for spans in found]})

        self.memo.fill(inputs, tagged)
        stored = self.memo.read(inputs, pl.Schema({"spans": pl.String}))["spans"]
        return [[(start, end) for start, end in json.loads(spans)] for spans in stored]

    def _load(self) -> "Tagger":
        from safetensors.torch import load_file

        saved = SavedTagger.read(self.folder)
        tagger = _untrained(Pretrained(saved.encoder, saved.encoder_revision))
        tagger.restore(load_file(self.folder / TAGGER_WEIGHTS_FILE))
        return tagger


def pattern_triggers(texts: Sequence[str]) -> list[list[Span]]:
    storms = storm_names(texts)
    return [find_triggers(text, storms) for text in texts]


def train_tagger(encoder: Pretrained, corpora: Sequence[tuple[Path, SplitFile]], folder: Path) -> None:
    """Learns from the training split of each corpus, whose tweets are in the folder given with it."""
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(0)
    tagger = _untrained(encoder)
    tagger.fit([text for corpus in corpora for text in _training_texts(*corpus)], report_progress)
    save_file(tagger.learned(), folder / TAGGER_WEIGHTS_FILE)
    SavedTagger(encoder=encoder.name, encoder_revision=encoder.revision).write(folder)


def _untrained(encoder: Pretrained) -> "Tagger":
    from ...models.hardware import best_device
    from ...models.tweets.tagger import Tagger

    with encoder.files("tagger") as files:
        return Tagger(files).to(best_device())


def _training_texts(tweets: Path, splits: SplitFile) -> list["Text"]:
    from ...models.tweets.tagger import Text

    spans = read(tweets, "labelled_events").group_by("tweet_id").agg(spans=pl.concat_list(SPAN))
    rows = (
        read(tweets, "tweets", "tweet_id", "text")
        .join(splits.read().filter(split="train"), on="tweet_id")
        .join(spans, on="tweet_id", how="left")
        .sort("tweet_id")
    )
    texts = rows["text"].to_list()
    labelled = zip(texts, pattern_triggers(texts), rows["spans"].to_list(), strict=True)
    return [Text(text, patterns, [tuple(span) for span in spans or ()]) for text, patterns, spans in labelled]
