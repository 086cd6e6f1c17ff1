"""Counts a scored corpus's links by cause, effect, window and place."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ....adapters.lake.frames import write_table
from ....data_contracts.tables.cascades import CASCADES
from ....models.addresses import HANDLE, LINK
from ..files import gather
from ..periods import DAY
from .statements import ScoredExcerpt, read_statements

# Seconds after a first posting in which its repeats add to `postings`. With no bound, no window would ever be final.
POSTINGS_WITHIN = DAY
_EXAMPLES = 3
_STRONGEST_EXAMPLES = 5
_RETWEET_OR_LINK = rf"^(?:\s*[RM]T\s+{HANDLE}:?)+|{LINK}"
_IS_FORECAST = pl.col("is_forecast")


def count_cascades(
    scored: ScoredExcerpt[Path], repeating: Sequence[Path], sample_every: int, window_hours: float, folder: Path
) -> None:
    """Writes `cascades`, and the `totals` and `examples` that `rank_cascades` adds up."""
    stated = read_statements(scored)
    # Windows count from 1970, so that new tweets move no other window.
    window_start = pl.col("posted_at").dt.truncate(f"{round(window_hours * 3600)}s")
    tweets = _with_postings(stated.tweets, gather(repeating, "repeats")).with_columns(window_start=window_start)
    links = _links(stated.pairs, tweets)
    # One point for each place, so that a map's markers stay put from window to window.
    towns = gather(scored.excerpt.places, "towns").sort(pl.all()).unique("place", keep="first")
    write_table(_cascades(links, tweets, towns).with_columns(sample_every=sample_every), CASCADES, folder)
    reports = links.filter(~_IS_FORECAST)
    totals = reports.group_by("cause", "effect").agg(pl.col("probability").sum(), tweets=pl.len().cast(pl.Int64))
    totals.sort("cause", "effect").write_parquet(folder / "totals.parquet")
    _best(reports.select("cause", "effect", "probability", "text")).write_parquet(folder / "examples.parquet")


def rank_cascades(counted: Sequence[Path], folder: Path) -> None:
    examples = _best(gather(counted, "examples")).group_by("cause", "effect").agg(examples="text")
    (
        gather(counted, "totals")
        .group_by("cause", "effect")
        .agg(pl.col("tweets").sum(), mean_probability=pl.col("probability").sum() / pl.col("tweets").sum())
        .join(examples, on=["cause", "effect"])
        .sort(-pl.col("tweets"), -pl.col("mean_probability"), "cause", "effect")
        .write_parquet(folder / "strongest_cascades.parquet")
    )


def _best(reports: pl.DataFrame) -> pl.DataFrame:
    """The most probable distinct texts of each cause and effect."""
    return (
        reports.sort("probability", descending=True, maintain_order=True)
        .unique(["cause", "effect", "text"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("cause", "effect") < _STRONGEST_EXAMPLES)
    )


def _with_postings(tweets: pl.DataFrame, repeats: pl.DataFrame) -> pl.DataFrame:
    is_soon = (pl.col("again") - pl.col("posted_at")).dt.total_seconds() <= POSTINGS_WITHIN
    counts = (
        repeats.select(tweet_id="counted_tweet_id", again="posted_at")
        .join(tweets.select("tweet_id", "posted_at"), on="tweet_id")
        .filter(is_soon | pl.col("posted_at").is_null())
        .group_by("tweet_id")
        .len("postings")
    )
    return tweets.join(counts, on="tweet_id", how="left").with_columns(pl.col("postings").fill_null(0) + 1)


def _links(pairs: pl.DataFrame, tweets: pl.DataFrame) -> pl.DataFrame:
    """One row per text, cause and effect, the most probable first. A text that reports and forecasts it reports it."""
    text = pl.col("text").str.replace_all(_RETWEET_OR_LINK, "").str.replace_all(r"\s+", " ").str.strip_chars()
    return (
        pairs.filter("is_causal")
        .sort("is_forecast", -pl.col("probability"))
        .unique(["tweet_id", "cause", "effect"], keep="first", maintain_order=True)
        .join(tweets, on="tweet_id")
        .with_columns(text)
        .sort(-pl.col("probability"), "posted_at", "tweet_id", "cause", "effect", nulls_last=True)
    )


def _cascades(links: pl.DataFrame, tweets: pl.DataFrame, towns: pl.DataFrame) -> pl.DataFrame:
    key = ("cause", "effect", "window_start", "place")
    windows = tweets.group_by("window_start").agg(tweets_in_window=pl.len())
    return (
        links.group_by(key)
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
        .join(towns, on="place", how="left")
        .sort(key, nulls_last=True)
    )


def _reported(column: str) -> pl.Expr:
    return pl.col(column).filter(~_IS_FORECAST)
