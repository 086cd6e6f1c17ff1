"""Gives each event of a period its type and status, and the posting that counts for its text."""

from pathlib import Path

import polars as pl

from ....adapters.lake.frames import read, write_table
from ....data_contracts.tables.cascades import EVENT_TYPES
from ....models.tweets.forecasts import Status, status_of
from ...loaded import loaded
from ..files import SPAN, gather
from ..periods import Period
from .repeats import earlier_postings


def type_events(period: Period[Path], events: Path, wordings: Path, matching: Path, folder: Path) -> None:
    """Writes `event_types`, the events that are only `supposed`, and the tweets that are `repeats`."""
    from ....models.tweets.event_types import EventTyper

    own_repeats = read(wordings, "repeats")
    tweets = (
        gather(period.days, "tweets", "tweet_id", "text", "posted_at")
        .join(own_repeats, on="tweet_id", how="left", maintain_order="left")
        .with_columns(pl.coalesce("counted_tweet_id", "tweet_id"))
        .join(loaded(earlier_postings, matching)[wordings.name], "counted_tweet_id", "left", maintain_order="left")
        .with_columns(counted_tweet_id=pl.coalesce("earlier", "counted_tweet_id"))
    )
    repeats = tweets.filter(pl.col("tweet_id") != pl.col("counted_tweet_id"))
    repeats.select("tweet_id", "counted_tweet_id", "posted_at").write_parquet(folder / "repeats.parquet")

    context = gather([*period.earlier, *period.days], "tweets", "tweet_id", "text")
    texts = context.join(own_repeats, on="tweet_id", how="anti")["text"].unique().sort().to_list()
    typer = EventTyper(texts, period.storms_of(texts), period.titles)
    rows = read(events, "events", "tweet_id", "event_id", "trigger", *SPAN)
    rows = rows.join(tweets, on="tweet_id", maintain_order="left")
    spans = rows.select("text", *SPAN).unique()
    typed = spans.with_columns(
        event_type=pl.Series([typer.type_of(*row) for row in spans.iter_rows()], dtype=pl.String),
        status=pl.Series([status_of(*row).value for row in spans.iter_rows()], dtype=pl.String),
    )
    rows = rows.join(typed, on=spans.columns, maintain_order="left")
    write_table(rows.with_columns(is_forecast=pl.col("status") != Status.REPORTED), EVENT_TYPES, folder)
    rows.filter(pl.col("status") == Status.SUPPOSED).select("event_id").write_parquet(folder / "supposed.parquet")
