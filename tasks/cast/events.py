"""Algorithm 1 over a corpus: its events, labelled or found by patterns, and the places that it names."""

from functools import cache
from pathlib import Path

import polars as pl

from ...data_contracts.errors import InputError
from ...data_contracts.tables.tweets import EVENTS, PLACE_MENTIONS
from ...models.tweets.places import Gazetteer
from ...models.tweets.triggers import find_triggers, storm_names
from ..progress import report_progress
from ..storage.frames import read
from .files import write_table

# A tweet's candidate pairs grow with the square of its events.
MAX_LABELLED_EVENTS = 100
_TEXTS_PER_REPORT = 2000


def find_events(corpus: str, ingested: Path, folder: Path) -> None:
    """Writes events.parquet, place_mentions.parquet and links.parquet (the labelled links, by event_id)."""
    tweets = read(ingested, "tweets", "tweet_id", "text", "posted_at", "labelled")
    triggers, mentions = _read_texts(tweets["text"].unique(maintain_order=True).to_list())

    labelled = read(ingested, "labelled_events").join(tweets, on="tweet_id")
    _refuse_crowded_tweets(corpus, labelled)
    found = tweets.filter(~pl.col("labelled")).join(triggers, on="text")
    # Events are numbered by their place in the text: the order of a file's labels may give the cause away.
    events = (
        pl.concat(
            [labelled.with_columns(found_by=pl.lit("label")), found.with_columns(found_by=pl.lit("pattern"))],
            how="diagonal_relaxed",
        )
        .sort("posted_at", "tweet_id", "span_start", "span_end", "label_id", nulls_last=True)
        .with_columns(
            event_id=pl.format("{}-{}", "tweet_id", pl.int_range(1, pl.len() + 1).over("tweet_id")),
            trigger=_spanned_text(),
        )
    )
    write_table(events, EVENTS, folder)
    named = tweets.join(mentions, on="text").sort("tweet_id", "span_start")
    write_table(named.with_columns(mention=_spanned_text()), PLACE_MENTIONS, folder)

    links = read(ingested, "labelled_links")
    for end in ("cause", "effect"):
        ids = events.select("tweet_id", **{f"{end}_label_id": "label_id", f"{end}_event_id": "event_id"})
        links = links.join(ids, on=["tweet_id", f"{end}_label_id"])
    links = links.select("cause_event_id", "effect_event_id").unique().sort(pl.all())
    links.write_parquet(folder / "links.parquet")


def _read_texts(texts: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The triggers and the place mentions of each distinct text."""
    storms, gazetteer = storm_names(texts), _gazetteer()
    triggers, mentions = [], []
    for done, text in enumerate(texts, 1):
        triggers.extend((text, trigger.start, trigger.end) for trigger in find_triggers(text, storms))
        mentions.extend(
            (text, m.start, m.end, m.place.name, m.place.kind, m.place.latitude, m.place.longitude)
            for m in gazetteer.find(text, storms)
        )
        if done % _TEXTS_PER_REPORT == 0 or done == len(texts):
            report_progress(done, len(texts))
    span = {"text": pl.String, "span_start": pl.Int64, "span_end": pl.Int64}
    place = {"place": pl.String, "kind": pl.String, "latitude": pl.Float64, "longitude": pl.Float64}
    return pl.DataFrame(triggers, span, orient="row"), pl.DataFrame(mentions, span | place, orient="row")


@cache
def _gazetteer() -> Gazetteer:
    return Gazetteer()


def _spanned_text() -> pl.Expr:
    return pl.col("text").str.slice(pl.col("span_start"), pl.col("span_end") - pl.col("span_start"))


def _refuse_crowded_tweets(corpus: str, events: pl.DataFrame) -> None:
    crowded = events.group_by("tweet_id").len().filter(pl.col("len") > MAX_LABELLED_EVENTS).sort("tweet_id")
    if len(crowded):
        tweet_id, count = crowded.row(0)
        raise InputError(
            f"corpora.{corpus}: tweet {tweet_id} has {count} labelled events, and the limit is "
            f"{MAX_LABELLED_EVENTS}. Split its text into several records."
        )
