"""Offers links across tweets: the cause is earlier and near, and of a type that tweets link to the effect's."""

from pathlib import Path

import polars as pl

from ....adapters.lake.frames import read, write_table
from ....adapters.progress import report_warning
from ....data_contracts.tables.cascades import CROSS_TWEET_LINKS
from ....models.tweets.globe import distance_km
from ....models.tweets.precedence import Sightings, latest_nearby
from ..files import positions_of
from ..periods import Stretch
from .statements import ScoredExcerpt, Statements, read_statements

MAX_CAUSES = 3
# The types of cause that are looked for, for each type of effect.
MAX_CAUSE_TYPES = 8
# What causes what is learned from a period and from this many days before it.
LEARNING_DAYS = 7
# The mean of all pairs weighs as much as this many tweets.
PRIOR_TWEETS = 5
_MICROSECONDS_PER_HOUR = 3_600_000_000


def link_across_tweets(
    scored: ScoredExcerpt[Path], stretch: Stretch, trained: Path, window_hours: float, radius_km: float, folder: Path
) -> None:
    """Finds causes, anywhere in `scored`, for the events of `stretch`."""
    stated = read_statements(scored)
    events = _located_events(stated)
    if events.is_empty() and len(stated.events):
        report_warning("No tweet that reports an event has both a time and a position, so none is linked to another.")
    wanted = (
        events.filter(stretch.holds_post)
        .rename({"event_type": "effect"})
        .join(_likely_causes(stated.pairs), on="effect")
        # Where the tweet has such an event itself, the classifier has judged that pair.
        .join(stated.events, left_on=["tweet_id", "cause"], right_on=["tweet_id", "event_type"], how="anti")
    )
    types = pl.Enum(stated.events["event_type"].unique().sort())
    found = latest_nearby(
        _sightings(events, pl.col("event_type").cast(types)),
        _sightings(wanted, pl.col("cause").cast(types)),
        round(window_hours * _MICROSECONDS_PER_HOUR),
        radius_km,
    )
    effects, causes = wanted.filter(found >= 0), events[found[found >= 0]]
    links = effects.with_columns(
        cause_tweet_id=causes["tweet_id"],
        effect_tweet_id="tweet_id",
        cause_event_id=causes["event_id"],
        effect_event_id="event_id",
        hours_apart=(pl.col("posted_at") - causes["posted_at"]).dt.total_microseconds() / _MICROSECONDS_PER_HOUR,
        distance_km=pl.Series(distance_km(positions_of(causes), positions_of(effects))),
        is_causal=pl.col("probability") >= read(trained, "classifiers", "threshold").item(),
        validated=False,
    )
    links = links.sort("posted_at", "effect_event_id", -pl.col("probability"), "cause")
    write_table(links.filter(pl.int_range(pl.len()).over("effect_event_id") < MAX_CAUSES), CROSS_TWEET_LINKS, folder)


def _located_events(stated: Statements) -> pl.DataFrame:
    """The first reported event of each type in each first posting that has a time and a position."""
    tweets = stated.tweets.select("tweet_id", "posted_at", "latitude", "longitude").drop_nulls()
    return (
        stated.events.filter(~pl.col("is_forecast"))
        .unique(["tweet_id", "event_type"], keep="first", maintain_order=True)
        .select("tweet_id", "event_id", "event_type")
        .join(tweets, on="tweet_id")
        .sort("posted_at", "event_id")
    )


def _likely_causes(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs of types that the classifier rates above its mean, with their shrunk mean and its support."""
    by_tweet = pairs.group_by("tweet_id", "cause", "effect", maintain_order=True).agg(pl.col("probability").mean())
    prior = by_tweet["probability"].mean() or 0.0
    shrunk = (pl.col("probability").sum() + pl.lit(prior) * PRIOR_TWEETS) / (pl.len() + PRIOR_TWEETS)
    return (
        by_tweet.group_by("cause", "effect")
        .agg(probability=shrunk, support=pl.len())
        .filter(pl.col("probability") > prior)
        .sort(-pl.col("probability"), "cause")
        .filter(pl.int_range(pl.len()).over("effect") < MAX_CAUSE_TYPES)
    )


def _sightings(events: pl.DataFrame, types: pl.Expr) -> Sightings:
    numbers = events.select(types.to_physical()).to_series().to_numpy()
    return Sightings(numbers, events["posted_at"].dt.epoch("us").to_numpy(), positions_of(events))
