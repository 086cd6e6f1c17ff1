"""Scores a corpus with a trained classifier and, where it is split, measures it against its labels."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Generic

import numpy as np
import polars as pl

from ...adapters.lake.fingerprint import file_fingerprint
from ...adapters.lake.frames import write_table
from ...adapters.lake.memo import CHUNK_ROWS, Memo, text_keys
from ...data_contracts.experiment.classifiers import Settings
from ...data_contracts.tables.classifiers import CAUSAL_LINKS, CLASSIFIER_SCORES, TWEET_SPLITS
from ...models.classifiers.corpus import are_links, candidate_counts, candidates, window_numbers
from ...models.classifiers.saved import WEIGHTS_FILE, SavedClassifier
from ..loaded import keeping_loaded, loaded
from ..posts.files import Excerpt, StoredCorpus, gather, read_corpus
from ..posts.periods import F
from .asking import Asker, link_events
from .embeddings import StoredEncoder, embed_corpus
from .splits import REPEAT, read_splits
from .training import load_classifier

_WINDOWS_PER_CHUNK = 16


@dataclass(frozen=True)
class Scorer(Generic[F]):
    trained: F
    memo: Memo
    # For a model that reads embeddings.
    encoder: StoredEncoder | None


def score_corpus(scorer: Scorer[Path] | Asker[Path], excerpt: Excerpt[Path], folder: Path) -> None:
    # The encoder's memo keeps the vectors, so the arrays need not outlast the step.
    with TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
        if isinstance(scorer, Scorer) and scorer.encoder:
            embed_corpus(scorer.encoder, excerpt, Path(scratch))
            excerpt = replace(excerpt, embeddings=Path(scratch))
        stored = read_corpus(excerpt)
        write_table(_scored_pairs(scorer, stored, np.ones(len(stored.tweets), bool), folder), CAUSAL_LINKS, folder)
        del stored  # A network file system cannot remove an array that is still mapped.


def score_as_read(trained: Path, excerpt: Excerpt[Path], folder: Path) -> None:
    """For the reader that found the corpus's events, and their links in the same pass."""
    stored = read_corpus(excerpt)
    pairs, ends = candidates(stored.corpus, np.ones(len(stored.tweets), bool)), ["cause_event_id", "effect_event_id"]
    named = pl.DataFrame({end: stored.events["event_id"][events] for end, events in zip(ends, pairs, strict=True)})
    found = named.join(gather(excerpt.events, "pairs"), on=ends, how="left", maintain_order="left")
    write_table(_as_links(trained, stored, pairs, found["probability"].fill_null(0).to_numpy()), CAUSAL_LINKS, folder)


def measure_on_corpus(
    scorer: Scorer[Path] | Asker[Path],
    labelled: Excerpt[Path],
    splits: Path,
    position: int,
    fold: int | None,
    folder: Path,
) -> None:
    """Scores the validation and test tweets. Those that the model was trained on would tell nothing."""
    from ...models.classifiers.metrics import score

    stored, all_splits = read_corpus(labelled), read_splits(splits, position)
    tweet_splits = all_splits.filter(pl.col("split") != REPEAT)
    # An LLM has no threshold to choose, so its validation would be money for nothing.
    wanted = ["test"] if isinstance(scorer, Asker) else ["validation", "test"]
    links = _scored_pairs(scorer, stored, np.isin(stored.labelled(tweet_splits).splits, wanted), folder)
    write_table(links, CAUSAL_LINKS, folder)
    write_table(tweet_splits.with_columns(fold=fold), TWEET_SPLITS, folder)
    threshold, rows = SavedClassifier.read(scorer.trained).threshold, []
    for (split,), part in links.join(tweet_splits, on="tweet_id").sort("split").group_by("split", maintain_order=True):
        pairs = part.select("cause_event", "effect_event").to_numpy().T
        scores = score(pairs, part["labelled_causal"].to_numpy(), part["probability"].to_numpy(), threshold)
        rows.append({"split": split, **asdict(scores), "repeats_left_out": len(all_splits) - len(tweet_splits)})
    schema = CLASSIFIER_SCORES.schema(without=("classifier_id", "classifier", "corpus"))
    write_table(pl.DataFrame(rows, schema), CLASSIFIER_SCORES, folder)


@keeping_loaded()
def _scored_pairs(
    scorer: Scorer[Path] | Asker[Path], stored: StoredCorpus, wanted: np.ndarray, folder: Path
) -> pl.DataFrame:
    if isinstance(scorer, Asker):
        return _as_links(scorer.trained, stored, *link_events(scorer, stored, wanted, folder))
    return _as_links(scorer.trained, stored, *_probabilities(scorer.trained, scorer.memo, stored, wanted))


def _as_links(trained: Path, stored: StoredCorpus, pairs: np.ndarray, probabilities: np.ndarray) -> pl.DataFrame:
    """The rows of `causal_links`, with the events' numbers."""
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
    passages = _passages(stored, settings, loaded(file_fingerprint, trained / WEIGHTS_FILE), wanted)

    def tweets_of(rows: pl.DataFrame) -> np.ndarray:
        among = np.zeros(len(corpus.texts), bool)
        among[rows["tweets"].explode().drop_nulls().to_numpy()] = True
        return among

    def scored(rows: pl.DataFrame) -> pl.DataFrame:
        predicted = loaded(load_classifier, trained).predict(corpus, tweets_of(rows))
        parts = np.split(predicted, rows["pairs"].cum_sum().to_numpy()[:-1])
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
    tweets = pl.DataFrame({"passage": numbers, "pairs": candidate_counts(events), "wanted": wanted & (events > 1)})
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
