"""Sums up a whole corpus: each type's reports and trend, and the gaps in the collection."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

from ....adapters.lake.frames import write_table
from ....data_contracts.tables.impacts import COLLECTION_GAPS, IMPACT_SUMMARY
from ....models.tweets.trends import Spans, holes, without_holes
from ..files import gather
from .counting import IS_REPORTED, counted

_TOP = 5
# What is first seen this soon after a gap may have begun within it.
_SOON = timedelta(hours=24)
# A source matters from this share of the posts in the day that it opens or closes.
_LEAST_SOURCE_SHARE, _LEAST_SOURCE_POSTS = 0.2, 20
# Files whose names differ only in their numbers and dates, such as each night's, are one source.
_SOURCE = pl.col("source_file").fill_null("").str.replace_all(r"[\d\W_]+", "").str.to_lowercase()


def sum_up_impacts(parts: Sequence[Path], folder: Path) -> None:
    postings = gather(parts, "postings").drop_nulls("posted_at").sort("posted_at", "source_file")
    times = postings["posted_at"]
    found = [(times[before], times[after]) for before, after in holes(_hours(times))]
    gaps = [*(("hole", *hole, None) for hole in found), *_changes_of_source(postings)]
    gaps = pl.DataFrame(gaps, COLLECTION_GAPS.schema(without=("corpus",)), orient="row").sort(
        "gap_start", "kind", "source"
    )
    write_table(gaps, COLLECTION_GAPS, folder)

    posts = gather(parts, "posts", "tweet_id", "posted_at", "author", "source_file")
    everywhere = gather(parts, "impact_posts").join(posts.select("tweet_id", "author"), on="tweet_id")
    here, key = everywhere.filter(~pl.col("elsewhere")), ("event_type", "event_group")
    reports = here.filter(IS_REPORTED)
    beginnings = [*times.head(1), *(end for _, end in found)]
    summary = (
        everywhere.group_by(key)
        .agg(elsewhere=(IS_REPORTED & pl.col("elsewhere")).sum())
        .join(counted(here, key), on=key, how="left")
        .join(_top_places(reports), on="event_type", how="left")
        .join(_top_things(reports), on="event_type", how="left")
        .join(_trends(posts, reports, gaps.filter(kind="hole")), on="event_type", how="left")
        .with_columns(
            pl.col("tweets", "expected", "denied", "postings", "places").fill_null(0),
            pl.col("top_places", "top_things", "example_tweet_ids").fill_null([]),
            pl.col("trend").fill_null("too few"),
            seen_after_gap=pl.any_horizontal(
                False, *(pl.col("first_seen").is_between(start, start + _SOON) for start in beginnings)
            ).fill_null(False),
        )
    )
    write_table(summary.sort("event_type"), IMPACT_SUMMARY, folder)


def _hours(times: pl.Series) -> np.ndarray:
    return times.dt.epoch("s").to_numpy() / 3600


def _changes_of_source(postings: pl.DataFrame) -> list[tuple[object, ...]]:
    times, changes = postings["posted_at"], []
    for own in postings.with_columns(source=_SOURCE).partition_by("source"):
        first, last = own["posted_at"][0], own["posted_at"][-1]
        for kind, at, start, is_inside in (
            ("source starts", 0, first, first - times[0] > _SOON / 4),
            ("source ends", -1, last - _SOON, times[-1] - last > _SOON / 4),
        ):
            ours, everyones = (
                rows.search_sorted(start + _SOON, "right") - rows.search_sorted(start, "left")
                for rows in (own["posted_at"], times)
            )
            if is_inside and ours >= max(_LEAST_SOURCE_POSTS, _LEAST_SOURCE_SHARE * everyones):
                changes.append((kind, own["posted_at"][at], own["posted_at"][at], own["source_file"][at]))
    return changes


def _trends(posts: pl.DataFrame, reports: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    dated = posts.drop_nulls("posted_at").with_row_index("position")
    gaps = list(zip(_hours(found["gap_start"]), _hours(found["gap_end"]), strict=True))
    sources = dated.select(_SOURCE.rank("dense") - 1).to_series().to_numpy().astype(np.int64)
    spans = Spans(without_holes(_hours(dated["posted_at"]), gaps), sources)
    by_type = reports.join(dated, on="tweet_id").group_by("event_type").agg("position")
    trends = [{"event_type": kind, **asdict(spans.trend(np.array(at)))} for kind, at in by_type.iter_rows()]
    schema = IMPACT_SUMMARY.schema()
    return pl.DataFrame(trends, {name: schema[name] for name in schema if name.startswith(("event_type", "trend"))})


def _top_places(reports: pl.DataFrame) -> pl.DataFrame:
    """A state says little beside a town."""
    return (
        reports.drop_nulls("place")
        .group_by("event_type", "place")
        .agg(pl.len(), is_wide=pl.col("place_kind").is_in(["state", "country"]).all())
        .sort("is_wide", "len", "place", descending=[False, True, False])
        .group_by("event_type")
        .agg(places=pl.len(), top_places=pl.col("place").head(_TOP))
    )


def _top_things(reports: pl.DataFrame) -> pl.DataFrame:
    """Of those reported equally often, one with a name or a number says most."""
    return (
        reports.drop_nulls("thing")
        .group_by("event_type", key=pl.col("thing").str.to_lowercase())
        .agg(pl.len(), pl.col("thing").min(), is_named=pl.col("thing").str.contains(r"\d|\s\p{Lu}").all())
        .sort("len", "is_named", "key", descending=[True, True, False])
        .group_by("event_type")
        .agg(top_things=pl.col("thing").head(_TOP))
    )
