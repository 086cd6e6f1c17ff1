"""Which labelled tweets train, validate and test a classifier. Unusable labels are refused here."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from ...data_contracts.errors import InputError
from ...models.tweets.splits import assign_splits, duplicate_groups
from ..progress import report_warning
from ..storage.frames import read, scan

MIN_TRAINING_LINKS = 20
# With fewer, the threshold and the scores are mostly chance.
_FEW_HELD_OUT_LINKS = 10


def read_splits(folder: Path, position: int) -> pl.DataFrame:
    """The splits of the corpus at this position among those that were split together."""
    return read(folder, f"splits-{position}")


def split_training_corpora(classifier: str, ingested: Mapping[str, Path], folder: Path) -> None:
    """Splits the corpora together, so that a text that is in two of them is in one split."""
    place = f"classifiers.{classifier}.train"
    tweets = pl.concat(
        _labelled_tweets(place, corpus, path).with_columns(position=position)
        for position, (corpus, path) in enumerate(ingested.items())
    )
    tweets = tweets.with_columns(split=pl.Series(assign_splits(tweets["text"].to_list())))
    if (links := tweets.filter(split="train")["links"].sum()) < MIN_TRAINING_LINKS:
        raise InputError(
            f"{place}: the training split holds {links} causal links, and training needs at least "
            f"{MIN_TRAINING_LINKS}. Label more tweets: a few hundred is a good start."
        )
    for split in ("train", "validation", "test"):
        _require_both_classes(place, f"the {split} split", tweets.filter(split=split))
    for position in range(len(ingested)):
        tweets.filter(position=position).select("tweet_id", "split").write_parquet(
            folder / f"splits-{position}.parquet"
        )


def hold_out_corpus(classifier: str, corpus: str, ingested: Path, training: Mapping[str, Path], folder: Path) -> None:
    """Makes a whole corpus the test split, and warns where it repeats the training corpora."""
    place = f"classifiers.{classifier}.test"
    tweets = _labelled_tweets(place, corpus, ingested)
    _require_both_classes(place, f"corpus {corpus}", tweets)
    known = pl.concat(_labelled_tweets(f"classifiers.{classifier}.train", *item) for item in training.items())
    groups = duplicate_groups([*tweets["text"], *known["text"]])
    if repeated := np.isin(groups[: len(tweets)], groups[len(tweets) :]).sum():
        report_warning(
            f"{place}: {repeated} of the {len(tweets)} labelled tweets of corpus {corpus} repeat a tweet of "
            f"{', '.join(training)}, so its scores may be too high."
        )
    tweets.select("tweet_id", split=pl.lit("test")).write_parquet(folder / "splits-0.parquet")


def _labelled_tweets(place: str, corpus: str, ingested: Path) -> pl.DataFrame:
    """Each labelled tweet's id and text, and how many ordered pairs and causal links it has."""
    tweets = scan(ingested, "tweets").filter("labelled").select("tweet_id", "text")
    events = scan(ingested, "labelled_events")
    links = scan(ingested, "labelled_links").unique()
    counted = (
        tweets.join(events.group_by("tweet_id").agg(pairs=pl.len() * (pl.len() - 1)), on="tweet_id", how="left")
        .join(links.group_by("tweet_id").agg(links=pl.len()), on="tweet_id", how="left")
        .with_columns(pl.col("pairs", "links").fill_null(0))
        .sort("tweet_id")
        .collect()
    )
    if counted.is_empty():
        raise InputError(
            f"{place}: corpus {corpus} has no labelled tweets. Give it records with `events` and "
            "`causal_relation`, or list it under `score` to find links in it."
        )
    return counted


def _require_both_classes(place: str, part: str, tweets: pl.DataFrame) -> None:
    pairs, links = tweets["pairs"].sum(), tweets["links"].sum()
    found = f"{place}: {part} holds {links} causal links among {pairs} pairs of events in {len(tweets)} tweets"
    if links in (0, pairs):
        raise InputError(f"{found}, and needs both causal pairs and others. Label more tweets.")
    if int(links) < _FEW_HELD_OUT_LINKS:
        report_warning(f"{found}, too few for steady results. Label more tweets.")
