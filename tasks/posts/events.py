"""Algorithm 1's events: a tweet's labelled ones, or those that the reader finds."""

import json
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ...adapters.lake.frames import write_table
from ...adapters.readers.tweets.labels import MAX_EVENTS
from ...data_contracts.errors import InputError
from ...data_contracts.event_types import GROUP_OF
from ...data_contracts.tables.tweets import EVENTS
from ...models.tweets.figures import figure_in
from .files import SPAN, gather, spanned_text
from .own_types import OwnTypes, read_with_own_types
from .periods import Period
from .reading import StoredReader, read_texts


def find_events(
    corpus: str, reader: StoredReader[Path], period: Period[Path], folder: Path, own: OwnTypes | None = None
) -> None:
    """Writes `events`, and by event_id their `meanings`, the reader's `pairs` and the labelled `links`; and
    `place_names`, the spans of each tweet that name places."""
    days = period.days
    labelled = _labelled_events(corpus, days)
    given = labelled.group_by("tweet_id").agg(given=pl.concat_list(SPAN))
    tweets = gather(days, "tweets", "tweet_id", "text", "posted_at", "labelled").join(given, "tweet_id", "left")
    tweets = tweets.sort("posted_at", "tweet_id", nulls_last=True)
    triggers = [
        [(start, end) for start, end in spans or ()] if is_labelled else None
        for is_labelled, spans in tweets.select("labelled", "given").iter_rows()
    ]
    posts = (reader, tweets["text"].to_list(), triggers)
    read = tweets.hstack(read_with_own_types(own, *posts) if own else read_texts(*posts))
    _items(read, "places").write_parquet(folder / "place_names.parquet")

    events = _items(read, "events", "text", "labelled").with_columns(number=pl.int_range(pl.len()).over("tweet_id"))
    events = events.join(
        labelled.drop(*SPAN, "text", "posted_at"),
        ["tweet_id", "number"],
        "left",
        suffix="_given",
        maintain_order="left",
    )
    is_typed = pl.col("event_type_given").is_not_null()
    events = events.with_columns(
        *(pl.when(is_typed).then(f"{name}_given").otherwise(name).alias(name) for name in ("event_type", "status")),
        thing=pl.coalesce(spanned_text("thing"), pl.when(~is_typed).then("thing")),
        probability=pl.when(is_typed).then(1.0).otherwise("probability"),
        event_id=_event_ids(),
        trigger=spanned_text(),
        found_by=pl.when("labelled").then(pl.lit("label")).otherwise(pl.lit("reader")),
    )
    write_table(
        events.with_columns(arguments=pl.when("labelled").then("arguments").otherwise(_arguments(events))),
        EVENTS,
        folder,
    )
    meanings = ("event_id", "event_type", "event_group", "status", "thing", "name", "probability")
    groups = GROUP_OF | (own.groups if own else {})
    events = events.with_columns(event_group=pl.col("event_type").replace_strict(groups, return_dtype=pl.String))
    events.select(meanings).write_parquet(folder / "meanings.parquet")
    pairs = _items(read, "pairs").rename({"cause": "cause_number", "effect": "effect_number"})
    _by_event_id(pairs, events, "number", "probability").write_parquet(folder / "pairs.parquet")
    _write_links(days, events, folder)


def number_labelled_events(corpus: str, days: Sequence[Path], folder: Path) -> None:
    """Writes `events` and `links` of tweets that all have labels, with no word from a reader."""
    events = _labelled_events(corpus, days).with_columns(event_id=_event_ids(), found_by=pl.lit("label"))
    write_table(events.with_columns(trigger=spanned_text()), EVENTS, folder)
    _write_links(days, events, folder)


def _labelled_events(corpus: str, days: Sequence[Path]) -> pl.DataFrame:
    """Numbered by their place in the text: the order of a file's labels may give the cause away."""
    tweets = gather(days, "tweets", "tweet_id", "text", "posted_at")
    events = gather(days, "labelled_events").drop("trigger").join(tweets, on="tweet_id")
    # A tweet's candidate pairs grow with the square of its events.
    if len(crowded := events.group_by("tweet_id").len().filter(pl.col("len") > MAX_EVENTS).sort("tweet_id")):
        tweet_id, count = crowded.row(0)
        raise InputError(
            f"corpora.{corpus}: tweet {tweet_id} has {count} labelled events, and the limit is "
            f"{MAX_EVENTS}. Split its text into several records."
        )
    events = events.sort("posted_at", "tweet_id", *SPAN, "label_id", nulls_last=True)
    return events.with_columns(number=pl.int_range(pl.len()).over("tweet_id"))


def _items(read: pl.DataFrame, column: str, *beside: str) -> pl.DataFrame:
    return read.select("tweet_id", *beside, column).filter(pl.col(column).list.len() > 0).explode(column).unnest(column)


def _event_ids() -> pl.Expr:
    return pl.format("{}-{}", "tweet_id", pl.int_range(1, pl.len() + 1).over("tweet_id"))


def _arguments(events: pl.DataFrame) -> pl.Series:
    def as_json(thing: str, kind: str) -> str:
        figure = figure_in(thing, kind)
        parts = {"quantity": figure.quantity, "subject": figure.subject} if figure else {"subject": thing}
        return json.dumps({name: part for name, part in parts.items() if part}, ensure_ascii=False)

    return pl.Series(
        [thing and as_json(thing, kind) for thing, kind in events["thing", "event_type"].rows()], dtype=pl.String
    )


def _write_links(days: Sequence[Path], events: pl.DataFrame, folder: Path) -> None:
    links = _by_event_id(gather(days, "labelled_links"), events, "label_id")
    links.unique().sort(pl.all()).write_parquet(folder / "links.parquet")


def _by_event_id(pairs: pl.DataFrame, events: pl.DataFrame, key: str, *beside: str) -> pl.DataFrame:
    for end in ("cause", "effect"):
        ids = events.select("tweet_id", **{f"{end}_{key}": key, f"{end}_event_id": "event_id"})
        pairs = pairs.join(ids, on=["tweet_id", f"{end}_{key}"], maintain_order="left")
    return pairs.select("cause_event_id", "effect_event_id", *beside)
