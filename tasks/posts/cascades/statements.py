"""Reads a scored corpus as reports: each text once, with its time and place, and its events by type."""

from dataclasses import dataclass

import polars as pl

from ....adapters.lake.frames import read, scan
from ....models.tweets.event_types import EventTyper
from ....models.tweets.forecasts import Status, status_of
from ....models.tweets.splits import duplicate_groups
from .files import ScoredFolders


@dataclass(frozen=True)
class Reports:
    # The first posting of each text: tweet_id, text, posted_at, postings, place, latitude, longitude.
    tweets: pl.DataFrame
    # The events of all tweets: tweet_id, counted_tweet_id, event_id, trigger, event_type, status.
    events: pl.DataFrame
    # The pairs of two types in first postings: tweet_id, cause, effect, probability, is_causal, is_forecast.
    pairs: pl.DataFrame


def read_reports(folders: ScoredFolders) -> Reports:
    mentions = read(folders.places, "place_mentions", "tweet_id", "span_start", "place", "latitude", "longitude")
    tweets = _with_first_postings(read(folders.tweets, "tweets", "tweet_id", "text", "posted_at"), mentions)
    first = tweets.with_columns(postings=pl.len().over("counted_tweet_id"))
    first = first.filter(pl.col("tweet_id") == pl.col("counted_tweet_id")).drop("counted_tweet_id")
    first = first.join(_positions(folders, mentions), on="tweet_id", how="left", maintain_order="left")
    events = _typed_events(folders, tweets, EventTyper(first["text"].to_list()))
    return Reports(first, events, _pairs(folders, events))


def _with_first_postings(tweets: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """Near-duplicates are one text unless they name different places, as a template's warnings and closures do."""
    named = mentions.drop_nulls("place").group_by("tweet_id").agg(named=pl.col("place").sort_by("span_start").first())
    # Numbers sort by their length first, and an earlier tweet has a lower id.
    in_order = ("posted_at", pl.col("tweet_id").str.len_bytes(), "tweet_id")
    tweets = tweets.join(named, on="tweet_id", how="left").sort(in_order, nulls_last=True)
    return (
        tweets.with_columns(group=pl.Series(duplicate_groups(tweets["text"].to_list())))
        # A retweet that was cut short may have lost its place.
        .with_columns(pl.col("named").fill_null(pl.col("named").drop_nulls().first().over("group")))
        .with_columns(counted_tweet_id=pl.col("tweet_id").first().over("group", "named"))
        .drop("group", "named")
    )


def _positions(folders: ScoredFolders, mentions: pl.DataFrame) -> pl.DataFrame:
    """A tweet from Dallas that names Houston is about Houston, so a town that it names overrides its own position."""
    columns = ("tweet_id", "place", "latitude", "longitude")
    named = mentions.drop_nulls().sort("span_start").select(columns)
    return pl.concat([named, read(folders.places, "tweet_positions", *columns)]).unique("tweet_id", keep="first")


def _typed_events(folders: ScoredFolders, tweets: pl.DataFrame, typer: EventTyper) -> pl.DataFrame:
    span = ["text", "span_start", "span_end"]
    events = read(folders.events, "events", "tweet_id", "event_id", "trigger", "span_start", "span_end")
    events = events.join(tweets, on="tweet_id", maintain_order="left")
    spans = events.select(span).unique()
    typed = spans.with_columns(
        event_type=pl.Series([typer.type_of(*row) for row in spans.iter_rows()], dtype=pl.String),
        status=pl.Series([status_of(*row).value for row in spans.iter_rows()], dtype=pl.String),
    )
    return events.join(typed, on=span, maintain_order="left").drop(*span, "posted_at")


def _pairs(folders: ScoredFolders, events: pl.DataFrame) -> pl.DataFrame:
    counted = events.lazy().filter(pl.col("tweet_id") == pl.col("counted_tweet_id"))
    causes = counted.select(cause_event_id="event_id", cause="event_type", if_so=pl.col("status") == Status.SUPPOSED)
    effects = counted.select(effect_event_id="event_id", effect="event_type", ahead=pl.col("status") != Status.REPORTED)
    return (
        scan(folders.links, "causal_links")
        .select("tweet_id", "cause_event_id", "effect_event_id", "probability", "is_causal")
        .join(causes, on="cause_event_id", maintain_order="left")
        .join(effects, on="effect_event_id", maintain_order="left")
        .filter(pl.col("cause") != pl.col("effect"))
        # A school that closes because a flood is expected has closed all the same.
        .select(
            "tweet_id", "cause", "effect", "probability", "is_causal", is_forecast=pl.any_horizontal("if_so", "ahead")
        )
        .collect()
    )
