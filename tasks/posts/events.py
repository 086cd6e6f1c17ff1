"""Algorithm 1's events: a tweet's labelled ones, or those that a tagger or the patterns find."""

import json
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ...adapters.lake.frames import write_table
from ...adapters.readers.tweets.labels import MAX_EVENTS
from ...data_contracts.errors import InputError
from ...data_contracts.tables.tweets import EVENTS
from ...models.classifiers.corpus import Span
from ...models.tweets.arguments import find_arguments
from ...models.tweets.triggers import find_triggers
from .files import SPAN, gather, spanned_text
from .periods import Period
from .triggers import StoredTagger, tagged


def find_events(corpus: str, tagger: StoredTagger[Path] | None, period: Period[Path], folder: Path) -> None:
    """Writes `events`, and `links`: the labelled ones, by event_id."""
    rows = gather(period.days, "tweets", "tweet_id", "text", "posted_at", "labelled")
    raw = rows.filter(~pl.col("labelled"))
    texts = raw["text"].unique(maintain_order=True).to_list()
    storms = period.storms_of(texts)
    patterns = [find_triggers(text, storms) for text in texts]
    found = raw.join(_event_rows(texts, tagged(tagger, texts, patterns) if tagger else patterns), on="text")
    found = found.with_columns(found_by=pl.lit("tagger" if tagger else "pattern"))
    labelled = gather(period.days, "labelled_events").join(rows, on="tweet_id").with_columns(found_by=pl.lit("label"))
    _refuse_crowded_tweets(corpus, labelled)
    # Events are numbered by their place in the text: the order of a file's labels may give the cause away.
    events = (
        pl.concat([labelled, found], how="diagonal_relaxed")
        .sort("posted_at", "tweet_id", *SPAN, "label_id", nulls_last=True)
        .with_columns(
            event_id=pl.format("{}-{}", "tweet_id", pl.int_range(1, pl.len() + 1).over("tweet_id")),
            trigger=spanned_text(),
        )
    )
    write_table(events, EVENTS, folder)

    links = gather(period.days, "labelled_links")
    for end in ("cause", "effect"):
        ids = events.select("tweet_id", **{f"{end}_label_id": "label_id", f"{end}_event_id": "event_id"})
        links = links.join(ids, on=["tweet_id", f"{end}_label_id"])
    links.select("cause_event_id", "effect_event_id").unique().sort(pl.all()).write_parquet(folder / "links.parquet")


def _event_rows(texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> pl.DataFrame:
    rows = [
        (text, *span, json.dumps(arguments, ensure_ascii=False) if arguments else None)
        for text, triggers in zip(texts, spans, strict=True)
        for span, arguments in zip(triggers, find_arguments(text, triggers), strict=True)
    ]
    schema = {"text": pl.String, **dict.fromkeys(SPAN, pl.Int64), "arguments": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def _refuse_crowded_tweets(corpus: str, events: pl.DataFrame) -> None:
    """A tweet's candidate pairs grow with the square of its events."""
    crowded = events.group_by("tweet_id").len().filter(pl.col("len") > MAX_EVENTS).sort("tweet_id")
    if len(crowded):
        tweet_id, count = crowded.row(0)
        raise InputError(
            f"corpora.{corpus}: tweet {tweet_id} has {count} labelled events, and the limit is "
            f"{MAX_EVENTS}. Split its text into several records."
        )
