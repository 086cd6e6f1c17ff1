"""Counts a scored corpus's links by cause, effect, window and place."""

from pathlib import Path

import polars as pl

from ....adapters.lake.frames import write_table
from ....data_contracts.tables.cascades import CASCADES, EVENT_TYPES
from ....models.tweets.addresses import HANDLE, LINK
from ....models.tweets.forecasts import Status
from .files import ScoredFolders
from .statements import Reports, read_reports

_EXAMPLES = 3
_STRONGEST_EXAMPLES = 5
_RETWEET_OR_LINK = rf"^(?:\s*[RM]T\s+{HANDLE}:?)+|{LINK}"
_IS_FORECAST = pl.col("is_forecast")


def count_cascades(folders: ScoredFolders, sample_every: int, window_hours: float, folder: Path) -> None:
    """Writes `cascades`, `event_types` and `strongest_cascades`."""
    reports = read_reports(folders)
    write_table(reports.events.with_columns(is_forecast=pl.col("status") != Status.REPORTED), EVENT_TYPES, folder)
    # Windows count from 1970, so that new tweets move no other window.
    window_start = pl.col("posted_at").dt.truncate(f"{round(window_hours * 3600)}s")
    tweets = reports.tweets.with_columns(window_start=window_start)
    statements = _statements(reports, tweets)
    write_table(_cascades(statements, tweets).with_columns(sample_every=sample_every), CASCADES, folder)
    _strongest(statements).write_parquet(folder / "strongest_cascades.parquet")


def _statements(reports: Reports, tweets: pl.DataFrame) -> pl.DataFrame:
    """One row per text, cause and effect, the most probable first. A text that reports and forecasts it reports it."""
    text = pl.col("text").str.replace_all(_RETWEET_OR_LINK, "").str.replace_all(r"\s+", " ").str.strip_chars()
    return (
        reports.pairs.filter("is_causal")
        .sort("is_forecast", -pl.col("probability"))
        .unique(["tweet_id", "cause", "effect"], keep="first", maintain_order=True)
        .join(tweets, on="tweet_id")
        .with_columns(text)
        .sort(-pl.col("probability"), "posted_at", "tweet_id", "cause", "effect", nulls_last=True)
    )


def _cascades(statements: pl.DataFrame, tweets: pl.DataFrame) -> pl.DataFrame:
    key = ("cause", "effect", "window_start", "place")
    windows = tweets.group_by("window_start").agg(tweets_in_window=pl.len())
    # One point for each place, so that a map's markers stay put from window to window.
    places = tweets.group_by("place").agg(pl.col("latitude", "longitude").quantile(0.5, "lower"))
    return (
        statements.group_by(key)
        .agg(
            tweets=(~_IS_FORECAST).sum(),
            forecasts=_IS_FORECAST.sum(),
            postings=_reported("postings").sum(),
            mean_probability=pl.col("probability").mean(),
            first_seen=_reported("posted_at").min(),
            first_forecast=pl.col("posted_at").filter(_IS_FORECAST).min(),
            examples=_reported("text").head(_EXAMPLES),
            example_tweet_ids=_reported("tweet_id").head(_EXAMPLES),
            forecast_examples=pl.col("text").filter(_IS_FORECAST).head(_EXAMPLES),
        )
        .join(windows, on="window_start", nulls_equal=True)
        .join(places, on="place", how="left")
        .sort(key, nulls_last=True)
    )


def _strongest(statements: pl.DataFrame) -> pl.DataFrame:
    return (
        statements.filter(~_IS_FORECAST)
        .group_by("cause", "effect")
        .agg(
            tweets=pl.len().cast(pl.Int64),
            mean_probability=pl.col("probability").mean(),
            examples=pl.col("text").unique(maintain_order=True).head(_STRONGEST_EXAMPLES),
        )
        .sort(-pl.col("tweets"), -pl.col("mean_probability"), "cause", "effect")
    )


def _reported(column: str) -> pl.Expr:
    return pl.col(column).filter(~_IS_FORECAST)
