"""The links that posts state, between types of event."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ....adapters.lake.frames import read, write_table
from ....data_contracts.tables.cascades import CASCADE_POSTS
from ..files import gather
from ..impacts.counting import PLACE

# A post that calls one event by both names states no cascade.
_NAMES_OF_ONE_EVENT = (("cyclone", "storm"), ("wildfire", "fire"))
TYPES_OF_LINK = ("cause", "cause_name", "effect")


def list_stated_links(impacts: Path, links: Sequence[Path], folder: Path) -> None:
    """Where a post has labels or corrections, they have the last word."""
    claims, posts = (
        read(impacts, "claims"),
        read(impacts, "posts", "tweet_id", "posted_at", "window_start", "storm", "other_storms", *PLACE),
    )
    causes = claims.filter(pl.col("status") != "denied").select(
        cause_event_id="event_id", cause="event_type", cause_name="name", if_so="is_forecast"
    )
    effects = claims.filter(pl.col("status") != "denied").select(
        "elsewhere", effect_event_id="event_id", effect="event_type", ahead="is_forecast"
    )
    is_one_event = pl.any_horizontal(
        pl.col("cause") == pl.col("effect"),
        *(pl.col("cause").is_in(names) & pl.col("effect").is_in(names) for names in _NAMES_OF_ONE_EVENT),
    )
    stated = (
        gather(links, "causal_links")
        .filter(pl.coalesce("labelled_causal", "is_causal"))
        .select(
            "tweet_id",
            "cause_event_id",
            "effect_event_id",
            "probability",
        )
        .join(causes, on="cause_event_id")
        .join(effects, on="effect_event_id")
        .join(posts, on="tweet_id")
        .filter(~is_one_event)
        # Another storm's effects stand under its own name, and the rest of what happened elsewhere is left out.
        .filter(~pl.col("elsewhere") | (pl.col("cause_name") == pl.col("storm")) & pl.col("other_storms"))
        .with_columns(
            is_forecast=pl.any_horizontal("if_so", "ahead"), basis=pl.lit("stated"), cause_tweet_id="tweet_id"
        )
        # A text that both reports and forecasts a link reports it.
        .sort("is_forecast", -pl.col("probability"), "cause_event_id", "effect_event_id")
        .unique(["tweet_id", *TYPES_OF_LINK], keep="first")
    )
    write_table(stated.sort("posted_at", "tweet_id", *TYPES_OF_LINK), CASCADE_POSTS, folder)
