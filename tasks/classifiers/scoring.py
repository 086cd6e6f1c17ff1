"""Scores a corpus with a trained classifier and, where it is split, measures it against its labels."""

import json
from collections import defaultdict
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from ...adapters.lake.fingerprint import file_fingerprint
from ...adapters.lake.frames import write_table
from ...adapters.lake.memo import CHUNK_ROWS, Memo, text_keys
from ...data_contracts.experiment.classifiers import Settings
from ...data_contracts.tables.classifiers import CAUSAL_LINKS, CLASSIFIER_SCORES, TWEET_SPLITS
from ...models.cast.windows import window_numbers
from ...models.classifiers.corpus import are_links, candidates
from ...models.classifiers.metrics import Scores, score
from ...models.classifiers.saved import WEIGHTS_FILE, SavedClassifier
from ..posts.files import CorpusFolders, StoredCorpus, read_corpus
from .planned import SplitFile
from .training import load_classifier

_WINDOWS_PER_CHUNK = 16


def score_corpus(trained: Path, memo: Memo, corpus: CorpusFolders, folder: Path) -> None:
    stored = read_corpus(corpus)
    write_table(scored_pairs(trained, memo, stored, np.ones(len(stored.tweets), bool)), CAUSAL_LINKS, folder)


def measure_on_corpus(
    trained: Path, memo: Memo, corpus: CorpusFolders, splits: SplitFile, fold: int | None, folder: Path
) -> None:
    """Scores the validation and test tweets. Those that the model was trained on would tell nothing."""
    stored, tweet_splits = read_corpus(corpus), splits.read()
    links = scored_pairs(trained, memo, stored, np.isin(stored.labelled(tweet_splits).splits, ["validation", "test"]))
    write_table(links, CAUSAL_LINKS, folder)
    write_table(tweet_splits.with_columns(fold=fold), TWEET_SPLITS, folder)
    threshold = SavedClassifier.read(trained).threshold
    rows = [
        {"split": split, **asdict(_score(part, threshold))}
        for (split,), part in links.join(tweet_splits, on="tweet_id")
        .sort("split")
        .group_by("split", maintain_order=True)
    ]
    schema = CLASSIFIER_SCORES.schema(without=("classifier_id", "classifier", "corpus"))
    write_table(pl.DataFrame(rows, schema), CLASSIFIER_SCORES, folder)


def scored_pairs(trained: Path, memo: Memo, stored: StoredCorpus, wanted: np.ndarray) -> pl.DataFrame:
    """The rows of `causal_links` for the tweets marked in `wanted`, with the events' numbers."""
    pairs, probabilities = _probabilities(trained, memo, stored, wanted)
    causes, effects = stored.events[pairs[0]], stored.events[pairs[1]]
    return causes.select(
        "tweet_id",
        cause_event=pl.Series(pairs[0]),
        effect_event=pl.Series(pairs[1]),
        cause_event_id="event_id",
        effect_event_id=effects["event_id"],
        cause="trigger",
        effect=effects["trigger"],
        probability=pl.Series(probabilities),
        is_causal=pl.Series(probabilities >= SavedClassifier.read(trained).threshold),
        labelled_causal=pl.when(found_by="label").then(pl.Series(are_links(pairs, stored.links))),
    )


def _probabilities(trained: Path, memo: Memo, stored: StoredCorpus, wanted: np.ndarray) -> tuple[np.ndarray, ...]:
    """A passage is what the model reads at once: a window or a tweet. One that was scored before is not again."""
    corpus, settings = stored.corpus, SavedClassifier.read(trained).settings
    passages = _passages(stored, settings, file_fingerprint(trained / WEIGHTS_FILE), wanted)
    classifier = cache(partial(load_classifier, trained))

    def tweets_of(rows: pl.DataFrame) -> np.ndarray:
        among = np.zeros(len(corpus.texts), bool)
        among[rows["tweets"].explode().drop_nulls().to_numpy()] = True
        return among

    def scored(rows: pl.DataFrame) -> pl.DataFrame:
        parts = np.split(classifier().predict(corpus, tweets_of(rows)), rows["pairs"].cum_sum().to_numpy()[:-1])
        return pl.DataFrame({"probabilities": [part.tobytes() for part in parts]})

    memo.fill(passages, scored, chunk_rows=_WINDOWS_PER_CHUNK if settings.kind.reads_windows else CHUNK_ROWS)
    probabilities = np.frombuffer(
        b"".join(memo.read(passages, pl.Schema({"probabilities": pl.Binary}))["probabilities"])
    )
    pairs = candidates(corpus, tweets_of(passages))
    kept = wanted[corpus.event_tweets[pairs[0]]]
    return pairs[:, kept], probabilities[kept]


def _passages(stored: StoredCorpus, settings: Settings, weights: str, wanted: np.ndarray) -> pl.DataFrame:
    """In the corpus's order, each with its `tweets`, its number of `pairs`, and a `key` over all that is read."""
    corpus = stored.corpus
    events = np.diff(corpus.first_events)
    contents = [
        [text, corpus.event_spans[first : first + count].tolist()]
        for text, first, count in zip(corpus.texts, corpus.first_events.tolist(), events.tolist(), strict=False)
    ]
    numbers = np.arange(len(events))
    if settings.kind.reads_windows:
        for tweet, surroundings in _surroundings(stored).items():
            contents[tweet] += surroundings
        timeless = "time" in settings.ablate
        numbers = np.zeros_like(numbers) if timeless else window_numbers(corpus.posted_at, settings.window_hours)
    tweets = pl.DataFrame({"passage": numbers, "pairs": events * (events - 1), "wanted": wanted & (events > 1)})
    passages = (
        tweets.with_row_index("tweets")
        .filter(events > 0)
        .group_by("passage", maintain_order=True)
        .agg("tweets", pl.col("pairs").sum(), pl.col("wanted").any())
        .filter("wanted")
    )
    described = (json.dumps([weights, *(contents[t] for t in members)]) for members in passages["tweets"].to_list())
    return passages.with_columns(text_keys(described))


def _surroundings(stored: StoredCorpus) -> dict[int, list[object]]:
    """Each tweet's time and position, and the places and hours that it names."""
    corpus = stored.corpus
    found: dict[int, list[object]] = defaultdict(list)
    for tweets, values in (
        (range(len(corpus.texts)), corpus.posted_at.astype(np.int64)),
        (range(len(corpus.texts)), corpus.positions),
        (corpus.mentions.tweets.tolist(), stored.place_names.to_numpy()),
        (corpus.mentions.tweets.tolist(), corpus.mentions.positions),
        (corpus.moments.tweets.tolist(), corpus.moments.hours.astype(np.int64)),
    ):
        for tweet, value in zip(tweets, values.tolist(), strict=True):
            found[tweet].append(value)
    return found


def _score(links: pl.DataFrame, threshold: float) -> Scores:
    pairs = links.select("cause_event", "effect_event").to_numpy().T
    return score(pairs, links["labelled_causal"].to_numpy(), links["probability"].to_numpy(), threshold)
