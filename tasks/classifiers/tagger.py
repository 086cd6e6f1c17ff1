"""Trains the trigger tagger."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.frames import read
from ...adapters.progress import report_progress
from ...models.classifiers.saved import TAGGER_WEIGHTS_FILE, SavedTagger
from ...models.tweets.triggers import find_triggers, storm_names
from ..posts.files import SPAN
from ..posts.triggers import untrained_tagger
from .splits import read_splits

if TYPE_CHECKING:
    from ...models.tweets.tagger import Text


def train_tagger(encoder: Pretrained, splits: Path, corpora: Sequence[Path], folder: Path) -> None:
    """Learns from the training split of each corpus."""
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(0)
    tagger = untrained_tagger(encoder)
    texts = [text for i, corpus in enumerate(corpora) for text in _training_texts(corpus, read_splits(splits, i))]
    tagger.fit(texts, report_progress)
    save_file(tagger.learned(), folder / TAGGER_WEIGHTS_FILE)
    SavedTagger(encoder=encoder.name, encoder_revision=encoder.revision).write(folder)


def _training_texts(tweets: Path, splits: pl.DataFrame) -> list["Text"]:
    from ...models.tweets.tagger import Text

    spans = read(tweets, "labelled_events").group_by("tweet_id").agg(spans=pl.concat_list(SPAN))
    rows = (
        read(tweets, "tweets", "tweet_id", "text")
        .join(splits.filter(split="train"), on="tweet_id")
        .join(spans, on="tweet_id", how="left")
        .sort("tweet_id")
    )
    storms = storm_names(rows["text"].to_list())
    return [
        Text(text, find_triggers(text, storms), [tuple(span) for span in spans or ()])
        for text, spans in rows.select("text", "spans").iter_rows()
    ]
