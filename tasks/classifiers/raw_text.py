"""Measures a classifier as it is used: on test tweets stripped of their labels, whose triggers must be found first."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from ...adapters.lake.frames import read, write_table
from ...data_contracts.tables.classifiers import RAW_TEXT_SCORES
from ..posts.files import SPAN, CorpusFolders, read_corpus
from .embeddings import embed_corpus
from .events import find_events
from .planned import RawTextJob
from .scoring import scored_pairs
from .triggers import StoredTagger


def measure_on_raw_text(job: RawTextJob, folder: Path) -> None:
    tested = job.splits.read().filter(split="test").select("tweet_id")
    events = read(job.corpus.events, "events").join(tested, on="tweet_id")
    labelled = _findings(events, read(job.corpus.events, "links"))
    rows = []
    for tagger in [job.tagger, None] if job.tagger else [None]:
        with TemporaryDirectory(dir=folder) as scratch:
            found = _find(job, tagger, tested, Path(scratch))
        for what in labelled:
            rows.append(
                {
                    "found_by": "tagger" if tagger else "pattern",
                    "finding": what,
                    **_agreement(found[what], labelled[what]),
                }
            )
    write_table(pl.DataFrame(rows), RAW_TEXT_SCORES, folder)


def _find(job: RawTextJob, tagger: StoredTagger | None, tested: pl.DataFrame, scratch: Path) -> dict[str, pl.DataFrame]:
    tweets = read(job.corpus.tweets, "tweets").join(tested, on="tweet_id", maintain_order="left")
    tweets.with_columns(labelled=False).write_parquet(scratch / "tweets.parquet")
    for table in ("labelled_events", "labelled_links"):
        read(job.corpus.tweets, table).clear().write_parquet(scratch / f"{table}.parquet")
    find_events("", tagger, scratch, scratch)
    folders = CorpusFolders(scratch, scratch, job.corpus.places)
    if job.embedding:
        embed_corpus(*job.embedding, scratch, scratch, scratch)
        folders = replace(folders, embeddings=scratch)
    stored = read_corpus(folders)
    links = scored_pairs(job.trained, job.scores, stored, np.ones(len(tweets), bool))
    return _findings(stored.events, links.filter("is_causal"))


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
