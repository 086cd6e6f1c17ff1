"""Measures a classifier as it is used: on test tweets stripped of their labels, whose triggers must be found first."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from ...adapters.lake.frames import read, write_table
from ...data_contracts.tables.classifiers import RAW_TEXT_SCORES, TUNING_GAINS
from ...models.classifiers.saved import READY_READER
from ...models.reader.scores import Tally
from ..posts.events import find_events
from ..posts.files import SPAN, Excerpt, gather, of_tweets
from ..posts.periods import Period
from ..posts.reading import StoredReader
from .asking import Asker, find_in_raw_text
from .scoring import Scorer, score_as_read, score_corpus
from .splits import read_splits

_RESAMPLES = 2000
# With fewer, an interval from resampling is far too narrow.
_LEAST_LINKS = 20


def measure_on_raw_text(
    scorer: Scorer[Path] | Asker[Path] | Path,
    reader: StoredReader[Path],
    ready: StoredReader[Path] | None,
    corpus: Excerpt[Path],
    splits: Path,
    position: int,
    folder: Path,
) -> None:
    """`scorer` is the reader's own folder where the links are the reader's too. With `ready`, that one is measured
    beside it."""
    tested = read_splits(splits, position).filter(split="test").select("tweet_id").sort("tweet_id")
    labelled = _findings(of_tweets(gather(corpus.events, "events"), tested), gather(corpus.events, "links"))
    if isinstance(scorer, Asker):
        found_by, found = "llm", find_in_raw_text(scorer, of_tweets(gather(corpus.tweets, "tweets"), tested), folder)
    else:
        found_by, found = "reader", _find(scorer, reader, corpus, tested, folder)
    counts = {what: _counts(found[what], labelled[what], tested) for what in found}
    tallies = {what: Tally(*rows.sum(0).tolist()) for what, rows in counts.items()}
    rows = [
        {"found_by": found_by, "finding": what, "labelled": one.labelled, "found": one.found, "correct": one.right}
        | {"precision": one.precision, "recall": one.recall, "f1": one.f1}
        | dict(zip(("f1_low", "f1_high"), _interval(_resampled_f1(counts[what])), strict=True))
        for what, one in tallies.items()
    ]
    write_table(pl.DataFrame(rows), RAW_TEXT_SCORES, folder)
    if ready:
        before = _counts(_find(READY_READER, ready, corpus, tested, folder)["links"], labelled["links"], tested)
        write_table(pl.DataFrame([_gain(counts["links"], before)]), TUNING_GAINS, folder)


def _find(
    scorer: Scorer[Path] | Path, reader: StoredReader[Path], corpus: Excerpt[Path], tested: pl.DataFrame, folder: Path
) -> dict[str, pl.DataFrame]:
    with TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        tweets = of_tweets(gather(corpus.tweets, "tweets"), tested)
        tweets.with_columns(labelled=False).write_parquet(scratch / "tweets.parquet")
        for table in ("labelled_events", "labelled_links"):
            gather(corpus.tweets, table).clear().write_parquet(scratch / f"{table}.parquet")
        find_events("", reader, Period((scratch,)), scratch)
        stripped = replace(corpus, tweets=(scratch,), events=(scratch,))
        if isinstance(scorer, Scorer):
            score_corpus(scorer, stripped, scratch)
        else:
            score_as_read(scorer, stripped, scratch)
        return _findings(read(scratch, "events"), read(scratch, "causal_links").filter("is_causal"))


def _findings(events: pl.DataFrame, links: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Triggers and links by their exact spans, since two ways of finding events number them differently."""
    spans = events.select("tweet_id", "event_id", span=pl.format("{} {}", *SPAN))
    links = links.select("cause_event_id", "effect_event_id")
    for end in ("cause", "effect"):
        links = links.join(spans, left_on=f"{end}_event_id", right_on="event_id", suffix="_of_effect")
    return {
        "triggers": spans.select("tweet_id", "span").unique(),
        "links": links.select("tweet_id", "span", "span_of_effect").unique(),
    }


def _counts(found: pl.DataFrame, labelled: pl.DataFrame, tested: pl.DataFrame) -> np.ndarray:
    """[tweets, 3]: what is right, found and labelled in each."""
    columns = [
        tested.join(rows.group_by("tweet_id").len(), "tweet_id", "left", maintain_order="left")["len"].fill_null(0)
        for rows in (found.join(labelled, on=found.columns), found, labelled)
    ]
    return np.column_stack(columns).astype(np.int64)


def _gain(tuned: np.ndarray, ready: np.ndarray) -> dict[str, object]:
    """The interval is from resampling the tweets, the same ones for both readers."""
    links, low, high, verdict = int(tuned[:, 2].sum()), None, None, "too few"
    if links >= _LEAST_LINKS:
        low, high = _interval(_resampled_f1(tuned) - _resampled_f1(ready))
        verdict = "better" if low > 0 else "worse" if high < 0 else "no clear difference"
    scores = {"f1": _f1(tuned), "ready_f1": _f1(ready), "gain_low": low, "gain_high": high}
    return {"tweets": len(tuned), "links": links, **scores, "verdict": verdict}


def _f1(counts: np.ndarray) -> float:
    return Tally(*counts.sum(0).tolist()).f1


def _resampled_f1(counts: np.ndarray) -> np.ndarray:
    chance = np.random.default_rng(0)
    draws = (chance.integers(max(1, len(counts)), size=len(counts)) for _ in range(_RESAMPLES))
    return np.array([_f1(counts[rows]) for rows in draws])


def _interval(draws: np.ndarray) -> list[float]:
    return np.quantile(draws, [0.025, 0.975]).tolist()
