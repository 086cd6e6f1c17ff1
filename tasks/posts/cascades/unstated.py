"""Causes for the effects that a post reports without one. docs/measurements.md says how often they are right."""

from dataclasses import dataclass

import polars as pl

from ....models.tweets.globe import distance_km
from ....models.tweets.precedence import Sightings, latest_nearby
from ..files import positions_of

# What causes what is learned from a period and from this many days before it.
LEARNING_DAYS = 7
# The groups of event for which a cause is sought.
EFFECT_GROUPS = ("secondary", "people", "damage", "lifeline", "economy")
MAX_CAUSES = 3
_LEAST_SUPPORT = 2
# A cause must be at least as likely as not. No two can be, since the shares add up to less than 1.
_USUAL = 0.5
_MICROSECONDS_PER_HOUR = 3_600_000_000


@dataclass(frozen=True)
class Evidence:
    # As `count_impacts` and `list_stated_links` write them.
    posts: pl.DataFrame
    claims: pl.DataFrame
    stated: pl.DataFrame

    @property
    def reports(self) -> pl.DataFrame:
        return self.claims.filter(pl.col("status") == "reported", ~pl.col("elsewhere"))


def unexplained(evidence: Evidence, posts: pl.DataFrame) -> pl.DataFrame:
    """One row for each of `posts` and type of effect that it reports with no cause."""
    return (
        evidence.reports.filter(pl.col("event_group").is_in(EFFECT_GROUPS))
        .sort(-pl.col("probability"), "event_id")
        .unique(["tweet_id", "event_type"], keep="first")
        .select("tweet_id", effect="event_type", effect_event_id="event_id")
        .join(evidence.stated, on=["tweet_id", "effect"], how="anti")
        .join(posts, on="tweet_id")
    )


def likely_causes(evidence: Evidence) -> pl.DataFrame:
    """For each effect and cause: the `support` of posts that state the link, and the `probability`, its share of
    the effect's stated causes. One more post of some other cause is supposed, so that two are no certainty."""
    return (
        evidence.stated.filter(~pl.col("is_forecast"))
        .join(evidence.posts.filter(~pl.col("other_storms")), on="tweet_id", how="semi")
        .group_by("cause", "effect")
        .agg(support=pl.len(), cause_name=pl.col("cause_name").drop_nulls().mode().min())
        .with_columns(probability=pl.col("support") / (pl.col("support").sum().over("effect") + 1))
        .filter(pl.col("support") >= _LEAST_SUPPORT)
    )


def by_corpus(effects: pl.DataFrame, causes: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """The hazard that most posts give as this effect's cause."""
    hazards = evidence.reports.filter(event_group="hazard").select(cause="event_type")
    usual = causes.filter(pl.col("probability") >= _USUAL).join(hazards, on="cause", how="semi")
    return effects.join(usual, on="effect")


def across_posts(
    effects: pl.DataFrame, causes: pl.DataFrame, evidence: Evidence, hours: float, radius_km: float
) -> pl.DataFrame:
    """Each likely cause that an earlier post reports nearby, with the latest such post."""
    is_located = pl.col("place_kind").is_in(["town", "county", "sender"]) & pl.col("posted_at").is_not_null()
    is_located &= pl.col("latitude").is_not_null()
    seen = (
        evidence.reports.unique(["tweet_id", "event_type"], keep="first", maintain_order=True)
        .select("tweet_id", "event_id", cause="event_type")
        .join(evidence.posts.filter(is_located), on="tweet_id")
        .sort("posted_at", "event_id")
    )
    wanted = effects.filter(is_located).join(causes, on="effect")
    types = pl.Enum(pl.concat([seen["cause"], wanted["cause"]]).unique().sort())
    found = latest_nearby(
        _sightings(seen, types), _sightings(wanted, types), round(hours * _MICROSECONDS_PER_HOUR), radius_km
    )
    rank = pl.int_range(pl.len()).over("effect_event_id")
    links, earlier = wanted.filter(found >= 0), seen[found[found >= 0]]
    return (
        links.with_columns(
            cause_tweet_id=earlier["tweet_id"],
            cause_event_id=earlier["event_id"],
            hours_apart=(pl.col("posted_at") - earlier["posted_at"]).dt.total_microseconds() / _MICROSECONDS_PER_HOUR,
            distance_km=pl.Series(distance_km(positions_of(earlier), positions_of(links))),
        )
        .sort("posted_at", "effect_event_id", -pl.col("probability"), "cause")
        .filter(rank < MAX_CAUSES)
        .with_columns(is_causal=(rank == 0) & (pl.col("probability") >= _USUAL))
    )


def _sightings(rows: pl.DataFrame, types: pl.Enum) -> Sightings:
    numbers = rows["cause"].cast(types).to_physical().to_numpy()
    return Sightings(numbers, rows["posted_at"].dt.epoch("us").to_numpy(), positions_of(rows))
