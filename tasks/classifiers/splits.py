"""Which labelled tweets train, validate and test a classifier. Unusable labels are refused here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from ...adapters.lake.frames import read, scan
from ...adapters.progress import report_warning
from ...data_contracts.errors import InputError
from ...models.classifiers.saved import SEEN_FILE
from ...models.tweets.splits import (
    VALIDATION_TOPICS,
    assign_splits,
    duplicate_groups,
    split_by_time,
    split_by_topic,
    text_hashes,
)

# The split of a test tweet that repeats what the classifier learned from. It is counted, and not scored.
REPEAT = "repeat"
MIN_TRAINING_LINKS = 20
# With fewer, the threshold and the scores are mostly chance.
_FEW_HELD_OUT_LINKS = 10


@dataclass(frozen=True)
class Splitting:
    by: Literal["hash", "time", "corpus", "topic"]
    fold: int | None = None
    folds: int | None = None
    # A reader that is fine-tuned starts from what it knows, and so can use any number of labels.
    starts_trained: bool = False


def read_splits(folder: Path, position: int) -> pl.DataFrame:
    """Of the corpus at this position among those that were split together."""
    return read(folder, f"splits-{position}")


def _write_splits(tweets: pl.DataFrame, position: int, folder: Path) -> None:
    tweets.select("tweet_id", "split").write_parquet(folder / f"splits-{position}.parquet")


def split_training_corpora(classifier: str, how: Splitting, ingested: Mapping[str, Path], folder: Path) -> None:
    """Splits the corpora together, so that a text that is in two of them is in one split."""
    place = f"classifiers.{classifier}.train"
    tweets = pl.concat(
        _labelled_tweets(place, corpus, path).with_columns(position=position)
        for position, (corpus, path) in enumerate(ingested.items())
    )
    tweets = tweets.with_columns(split=pl.Series(_splits(place, how, tweets))).filter(pl.col("split") != "")
    if how.starts_trained:
        # Its only labels must not all be held out.
        if tweets.filter(split="train").is_empty():
            tweets = tweets.with_columns(split=pl.lit("train"))
    else:
        _require_enough(place, how, tweets)
    for position in range(len(ingested)):
        _write_splits(tweets.filter(position=position), position, folder)


def hold_out_corpus(
    classifier: str, corpus: str, ingested: Path, training: Sequence[Path], learned: Path, folder: Path
) -> None:
    """Makes a whole corpus the test split, less its repeats of the tweets that trained or validated the classifier.

    `learned` holds the splits of the `training` corpora or, where there are none, a saved classifier.
    """
    place = f"classifiers.{classifier}.test"
    tweets = _labelled_tweets(place, corpus, ingested)
    known = [
        text
        for position, path in enumerate(training)
        for text in read_splits(learned, position)
        .filter(pl.col("split") != "test")
        .join(read(path, "tweets", "tweet_id", "text"), on="tweet_id")["text"]
    ]
    texts = tweets["text"].to_list()
    groups = duplicate_groups([*texts, *known])
    seen = groups[len(texts) :]
    if not training:
        seen = groups[np.isin(text_hashes(texts), np.load(learned / SEEN_FILE)["trained"])]
    repeats = np.isin(groups[: len(texts)], seen)
    if repeats.all():
        raise InputError(f"{place}: every labelled tweet of corpus {corpus} repeats a training tweet. Test on others.")
    tweets = tweets.with_columns(split=pl.Series(np.where(repeats, REPEAT, "test")))
    less = f", less {repeats.sum()} repeats of training tweets," if repeats.any() else ""
    _require_both_classes(place, f"corpus {corpus}{less}", tweets.filter(split="test"))
    _write_splits(tweets, 0, folder)


def _splits(place: str, how: Splitting, tweets: pl.DataFrame) -> np.ndarray:
    texts = tweets["text"].to_list()
    if how.by == "time":
        if undated := tweets["posted_at"].null_count():
            raise InputError(f'{place}: {undated} labelled tweets have no time. Set split = "hash".')
        return split_by_time(texts, tweets["posted_at"].to_numpy())
    if how.by == "topic":
        assert how.fold and how.folds
        if (topics := tweets["topic"].drop_nulls().n_unique()) < how.folds + VALIDATION_TOPICS:
            raise InputError(
                f"{place}: the corpora have {topics} topics, and {how.folds} folds need "
                f'{how.folds + VALIDATION_TOPICS}. Only EventStoryLine has topics: set split = "hash".'
            )
        return split_by_topic(texts, tweets["topic"].to_list(), how.fold, how.folds)
    splits = assign_splits(texts)
    return np.where(splits == "test", "train", splits) if how.by == "corpus" else splits


def _labelled_tweets(place: str, corpus: str, ingested: Path) -> pl.DataFrame:
    """Each labelled tweet's id, text, time and topic, and how many ordered pairs and causal links it has."""
    tweets = scan(ingested, "tweets").filter("labelled").select("tweet_id", "text", "posted_at")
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
            f"{place}: corpus {corpus} has no labelled tweets. Give it a labeller, or records with `events` and "
            "`causal_relation`; or list it under `score` alone, for the ready reader."
        )
    if not (ingested / "topics.parquet").exists():
        return counted.with_columns(topic=pl.lit(None, pl.String))
    return counted.join(read(ingested, "topics"), on="tweet_id", how="left", maintain_order="left")


def _require_enough(place: str, how: Splitting, tweets: pl.DataFrame) -> None:
    if (links := tweets.filter(split="train")["links"].sum()) < MIN_TRAINING_LINKS:
        raise InputError(
            f"{place}: the training split holds {links} causal links, and training needs at least "
            f'{MIN_TRAINING_LINKS}. Label more tweets, or set model = "reader".'
        )
    for split in ("train", "validation") if how.by == "corpus" else ("train", "validation", "test"):
        _require_both_classes(place, f"the {split} split", tweets.filter(split=split))


def _require_both_classes(place: str, part: str, tweets: pl.DataFrame) -> None:
    pairs, links = tweets["pairs"].sum(), tweets["links"].sum()
    found = f"{place}: {part} holds {links} causal links among {pairs} pairs of events in {len(tweets)} tweets"
    if links in (0, pairs):
        raise InputError(f"{found}, and needs both causal pairs and others. Label more tweets.")
    if int(links) < _FEW_HELD_OUT_LINKS:
        report_warning(f"{found}, too few for steady results. Label more tweets.")
