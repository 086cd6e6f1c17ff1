"""Measures a classifier as it is used: on test tweets stripped of their labels, whose triggers must be found first."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from ...adapters.lake.frames import read, write_table
from ...data_contracts.tables.classifiers import RAW_TEXT_SCORES
from ..posts.events import find_events
from ..posts.files import SPAN, Excerpt, gather, of_tweets
from ..posts.periods import Period
from ..posts.triggers import StoredTagger
from .scoring import Scorer, score_corpus
from .splits import read_splits


def measure_on_raw_text(
    scorer: Scorer[Path],
    own: StoredTagger[Path] | None,
    corpus: Excerpt[Path],
    splits: Path,
    position: int,
    folder: Path,
) -> None:
    tested = read_splits(splits, position).filter(split="test")
    labelled = _findings(of_tweets(gather(corpus.events, "events"), tested), gather(corpus.events, "links"))
    rows = []
    for tagger in [own, None] if own else [None]:
        with TemporaryDirectory(dir=folder) as scratch:
            found = _find(scorer, tagger, corpus, tested, Path(scratch))
        found_by = "tagger" if tagger else "pattern"
        rows += [{"found_by": found_by, "finding": what, **_agreement(found[what], labelled[what])} for what in found]
    write_table(pl.DataFrame(rows), RAW_TEXT_SCORES, folder)


def _find(
    scorer: Scorer[Path], tagger: StoredTagger[Path] | None, corpus: Excerpt[Path], tested: pl.DataFrame, scratch: Path
) -> dict[str, pl.DataFrame]:
    tweets = of_tweets(gather(corpus.tweets, "tweets"), tested)
    tweets.with_columns(labelled=False).write_parquet(scratch / "tweets.parquet")
    for table in ("labelled_events", "labelled_links"):
        gather(corpus.tweets, table).clear().write_parquet(scratch / f"{table}.parquet")
    find_events("", tagger, Period((scratch,)), scratch)
    score_corpus(scorer, replace(corpus, tweets=(scratch,), events=(scratch,)), scratch)
    return _findings(read(scratch, "events"), read(scratch, "causal_links").filter("is_causal"))


def _findings(events: pl.DataFrame, links: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Triggers and links by their exact spans, since two ways of finding events number them differently."""
    spans = events.select("event_id", span=pl.format("{} {} {}", "tweet_id", *SPAN))
    for end in ("cause", "effect"):
        links = links.join(spans.rename({"event_id": f"{end}_event_id", "span": f"{end}_span"}), on=f"{end}_event_id")
    return {"triggers": spans.select("span").unique(), "links": links.select("cause_span", "effect_span").unique()}


def _agreement(found: pl.DataFrame, labelled: pl.DataFrame) -> dict[str, float]:
    correct = len(found.join(labelled, on=found.columns))
    return {
        "labelled": len(labelled),
        "found": len(found),
        "correct": correct,
        "precision": correct / max(1, len(found)),
        "recall": correct / max(1, len(labelled)),
        "f1": 2 * correct / max(1, len(found) + len(labelled)),
    }
