"""Publishes what each event of a period means, and the posting that counts for its text."""

from pathlib import Path

import polars as pl

from ....adapters.lake.frames import read, write_table
from ....data_contracts.tables.cascades import EVENT_TYPES
from ...loaded import loaded
from ..files import gather
from .repeats import earlier_postings


def type_events(days: tuple[Path, ...], events: Path, wordings: Path, matching: Path, folder: Path) -> None:
    """Writes `event_types`, and the tweets that are `repeats`."""
    tweets = (
        gather(days, "tweets", "tweet_id", "posted_at")
        .join(read(wordings, "repeats"), on="tweet_id", how="left", maintain_order="left")
        .with_columns(pl.coalesce("counted_tweet_id", "tweet_id"))
        .join(loaded(earlier_postings, matching)[wordings.name], "counted_tweet_id", "left", maintain_order="left")
        .with_columns(counted_tweet_id=pl.coalesce("earlier", "counted_tweet_id"))
    )
    repeats = tweets.filter(pl.col("tweet_id") != pl.col("counted_tweet_id"))
    repeats.select("tweet_id", "counted_tweet_id", "posted_at").write_parquet(folder / "repeats.parquet")
    rows = (
        read(events, "events", "tweet_id", "event_id", "trigger")
        .join(read(events, "meanings"), on="event_id", maintain_order="left")
        .join(tweets, on="tweet_id", maintain_order="left")
        .with_columns(is_forecast=pl.col("status") == "expected")
    )
    write_table(rows, EVENT_TYPES, folder)
