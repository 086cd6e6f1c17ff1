"""Counts a scored corpus's links by cause, effect, window and place."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

import polars as pl

from ....adapters.lake.frames import read, write_table
from ....data_contracts.tables.cascades import CASCADE_POSTS, CASCADES, CROSS_TWEET_LINKS
from ....models.addresses import HANDLE, LINK
from ..files import gather
from ..impacts.counting import EXAMPLES, MOST_PROBABLE_FIRST, PLACE
from ..periods import F
from .statements import TYPES_OF_LINK
from .unstated import Evidence, across_posts, by_corpus, likely_causes, unexplained

_STRONGEST_EXAMPLES = 5
_RETWEET_OR_LINK = rf"^(?:\s*[RM]T\s+{HANDLE}:?)+|{LINK}"
_IS_REPORT = (pl.col("basis") == "stated") & ~pl.col("is_forecast")
_IS_FORECAST = pl.col("is_forecast")


@dataclass(frozen=True)
class Stated(Generic[F]):
    """A stretch of whole windows."""

    impacts: F
    links: F


@dataclass(frozen=True)
class Counting:
    sample_every: int
    window_hours: float
    radius_km: float


def count_cascades(known: Sequence[Stated[Path]], days: Sequence[Path], how: Counting, folder: Path) -> None:
    """Counts the last of `known`, and learns likely causes from them all. Writes `cascades`, the links that no post
    states, and the `totals` and `examples` that `rank_cascades` adds up."""
    impacts, stated = [one.impacts for one in known], [one.links for one in known]
    evidence = Evidence(gather(impacts, "posts"), gather(impacts, "claims"), gather(stated, "cascade_posts"))
    posts = read(impacts[-1], "posts")
    unstated = _unstated(evidence, posts, how, folder)
    write_table(unstated, CASCADE_POSTS, folder)

    text = pl.col("text").str.replace_all(_RETWEET_OR_LINK, "").str.replace_all(r"\s+", " ").str.strip_chars()
    links = (
        gather([stated[-1], folder], "cascade_posts")
        .join(posts.select("tweet_id", "postings"), on="tweet_id")
        .join(gather(days, "tweets", "tweet_id", "text"), on="tweet_id")
        .with_columns(text)
        .sort(*MOST_PROBABLE_FIRST, *TYPES_OF_LINK, nulls_last=True)
    )
    write_table(_cascades(links, posts).with_columns(sample_every=how.sample_every), CASCADES, folder)
    reports = links.filter(_IS_REPORT)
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


def _unstated(evidence: Evidence, posts: pl.DataFrame, how: Counting, folder: Path) -> pl.DataFrame:
    # A link that someone has struck from a post must not come back as a guess.
    effects, causes = unexplained(evidence, posts.filter(~pl.col("labelled"))), likely_causes(evidence)
    across = across_posts(effects, causes, evidence, how.window_hours, how.radius_km)
    write_table(across.with_columns(effect_tweet_id="tweet_id", validated=False), CROSS_TWEET_LINKS, folder)
    found = [
        by_corpus(effects, causes, evidence).with_columns(basis=pl.lit("implied")),
        across.filter("is_causal").with_columns(basis=pl.lit("across")),
    ]
    links = pl.concat(found, how="diagonal").with_columns(is_forecast=False)
    return links.sort("posted_at", "tweet_id", "basis", *TYPES_OF_LINK)


def _best(reports: pl.DataFrame) -> pl.DataFrame:
    """The most probable distinct texts of each cause and effect."""
    return (
        reports.sort("probability", descending=True, maintain_order=True)
        .unique(["cause", "effect", "text"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("cause", "effect") < _STRONGEST_EXAMPLES)
    )


def _cascades(links: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    key = (*TYPES_OF_LINK, "window_start", *PLACE)
    return (
        links.group_by(key)
        .agg(
            tweets=_IS_REPORT.sum(),
            forecasts=_IS_FORECAST.sum(),
            implied=(pl.col("basis") == "implied").sum(),
            across=(pl.col("basis") == "across").sum(),
            postings=_reported("postings").sum(),
            mean_probability=pl.col("probability").filter(pl.col("basis") == "stated").mean(),
            first_seen=_reported("posted_at").min(),
            first_forecast=pl.col("posted_at").filter(_IS_FORECAST).min(),
            examples=_reported("text").head(EXAMPLES),
            example_tweet_ids=_reported("tweet_id").head(EXAMPLES),
            forecast_examples=pl.col("text").filter(_IS_FORECAST).head(EXAMPLES),
        )
        .join(posts.group_by("window_start").len("tweets_in_window"), on="window_start", nulls_equal=True)
        .sort(key, nulls_last=True)
    )


def _reported(column: str) -> pl.Expr:
    return pl.col(column).filter(_IS_REPORT)
