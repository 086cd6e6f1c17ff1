"""Reads a stretch of a scored corpus as what it states: each text once, with its time and place, and its types."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic

import polars as pl

from ....data_contracts.event_types import VAGUE
from ..files import Excerpt, gather, of_tweets, read_tweets
from ..periods import F


@dataclass(frozen=True)
class ScoredExcerpt(Generic[F]):
    excerpt: Excerpt[F]
    # As `type_events` writes them.
    types: tuple[F, ...]
    # `causal_links`.
    links: tuple[F, ...]


@dataclass(frozen=True)
class Statements:
    # The first posting of each text: tweet_id, text, posted_at, place, latitude, longitude.
    tweets: pl.DataFrame
    # Their events, less the denied and the vague: tweet_id, event_id, event_type, is_forecast.
    events: pl.DataFrame
    # Their pairs of two types: tweet_id, cause, effect, probability, is_causal, is_forecast.
    pairs: pl.DataFrame


def read_statements(scored: ScoredExcerpt[Path]) -> Statements:
    tweets = (
        read_tweets(scored.excerpt)
        .join(gather(scored.types, "repeats", "tweet_id"), on="tweet_id", how="anti", maintain_order="left")
        .join(_positions(scored.excerpt), on="tweet_id", how="left", maintain_order="left")
    )
    events = of_tweets(gather(scored.types, "event_types"), tweets)
    events = events.filter(pl.col("status") != "denied", ~pl.col("event_type").is_in(VAGUE))
    events = events.select("tweet_id", "event_id", "event_type", "is_forecast")
    causes = events.select(cause_event_id="event_id", cause="event_type", if_so="is_forecast")
    effects = events.select(effect_event_id="event_id", effect="event_type", ahead="is_forecast")
    pairs = (
        gather(
            scored.links, "causal_links", "tweet_id", "cause_event_id", "effect_event_id", "probability", "is_causal"
        )
        .join(causes, on="cause_event_id", maintain_order="left")
        .join(effects, on="effect_event_id", maintain_order="left")
        .filter(pl.col("cause") != pl.col("effect"))
        .select(
            "tweet_id", "cause", "effect", "probability", "is_causal", is_forecast=pl.any_horizontal("if_so", "ahead")
        )
    )
    return Statements(tweets, events, pairs)


def _positions(excerpt: Excerpt[Path]) -> pl.DataFrame:
    """A tweet from Dallas that names Houston is about Houston, so a town that it names overrides its own position."""
    columns = ("tweet_id", "place", "latitude", "longitude")
    named = gather(excerpt.places, "place_mentions", "span_start", *columns).drop_nulls().sort("span_start")
    own = gather(excerpt.places, "tweet_positions", *columns)
    return pl.concat([named.select(columns), own]).unique("tweet_id", keep="first")
