"""Scores a corpus with a trained classifier and, where it is split, measures it against its labels."""

from dataclasses import asdict
from pathlib import Path

import polars as pl

from ...data_contracts.tables.tweets import CAUSAL_LINKS, CLASSIFIER_SCORES, TWEET_SPLITS
from ...models.cast.classifier import Classifier
from ...models.cast.corpus import are_links
from ...models.cast.metrics import score
from ...models.hardware import best_device
from ..progress import report_progress
from .files import CorpusFolders, read_corpus, write_table
from .splits import read_splits


def score_corpus(trained: Path, corpus: CorpusFolders, splits: tuple[Path, int] | None, folder: Path) -> None:
    """`splits` is the folder that holds the corpus's splits, and its position there."""
    classifier = Classifier.load(trained, best_device())
    stored = read_corpus(corpus)
    scored = classifier.predict(stored.corpus, report_progress)
    causes, effects = stored.events[scored.pairs[0]], stored.events[scored.pairs[1]]
    links = causes.select(
        "tweet_id",
        cause_event_id="event_id",
        effect_event_id=effects["event_id"],
        cause="trigger",
        effect=effects["trigger"],
        probability=pl.Series(scored.probabilities),
        is_causal=pl.Series(scored.probabilities >= classifier.threshold),
        labelled_causal=pl.when(found_by="label").then(pl.Series(are_links(scored.pairs, stored.links))),
    )
    write_table(links, CAUSAL_LINKS, folder)
    if splits:
        tweet_splits = read_splits(*splits)
        write_table(tweet_splits, TWEET_SPLITS, folder)
        write_table(_scores(links.join(tweet_splits, on="tweet_id"), classifier.threshold), CLASSIFIER_SCORES, folder)


def _scores(links: pl.DataFrame, threshold: float) -> pl.DataFrame:
    rows = [
        {
            "split": split,
            **asdict(score(part["labelled_causal"].to_numpy(), part["probability"].to_numpy(), threshold)),
        }
        for (split,), part in links.sort("split").group_by("split", maintain_order=True)
    ]
    return pl.DataFrame(rows, CLASSIFIER_SCORES.schema(without=("classifier_id", "classifier", "corpus")))
