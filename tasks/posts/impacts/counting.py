"""Counts what the posts of a stretch of time report, by type, place and window."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ....adapters.lake.frames import write_table
from ....data_contracts.event_types import STATUSES, VAGUE
from ....data_contracts.tables.impacts import COLLECTION_WINDOWS, IMPACT_POSTS, IMPACTS
from ....models.tweets.figures import figure_in, is_age
from ..files import Excerpt, gather, of_tweets, read_tweets
from ..periods import DAY
from ..storms import main_storm, of_other_storms, of_several_storms, spelt_alike

# Seconds after a first posting in which its repeats add to `postings`. With no bound, no window would ever be final.
POSTINGS_WITHIN = DAY
# An event that is less probable makes no claim. docs/measurements.md has the precision that this gives.
LEAST_PROBABILITY = 0.6
EXAMPLES = 3
PLACE = ("place", "place_kind", "latitude", "longitude")
IS_REPORTED = pl.col("status") == "reported"
MOST_PROBABLE_FIRST = (-pl.col("probability"), "posted_at", "tweet_id")
# Help comes from anywhere, so the far places that such a report names say nothing of which disaster it is about.
_FROM_AFAR = ("aid", "rescue")
_IS_CYCLONE = pl.col("event_type") == "cyclone"


def count_impacts(
    excerpt: Excerpt[Path], types: Sequence[Path], naming: Path, window_hours: float, folder: Path
) -> None:
    """Beside its tables it writes `postings`, every post's time and source; `posts`, the first posting of each text;
    and `claims`, their events. `types` reach a day past the stretch, for the repeats."""
    storm = main_storm(naming)
    # Windows count from 1970, so that new tweets move no other window.
    window_start = pl.col("posted_at").dt.truncate(f"{round(window_hours * 3600)}s")
    postings = read_tweets(excerpt, "author", "source_file", "labelled").with_columns(window_start=window_start)
    postings.select("posted_at", "source_file").write_parquet(folder / "postings.parquet")
    repeats = gather(types, "repeats")
    posts = _with_postings(postings.join(repeats, on="tweet_id", how="anti"), repeats)

    events = of_tweets(gather(types, "event_types"), posts)
    events = events.with_columns(spelt_alike(events["name"], storm))
    posts = _situated(posts, events, gather(excerpt.places, "tweet_places"), storm)
    posts.drop("text").write_parquet(folder / "posts.parquet")
    claims = _claims(events, posts, storm)
    claims.write_parquet(folder / "claims.parquet")

    reports = (
        _one_of_each_type(claims)
        .join(posts.drop("elsewhere"), on="tweet_id")
        .sort("posted_at", "tweet_id", "event_type")
    )
    ages = [figure is not None and is_age(figure, text) for figure, text in reports["figure", "text"].iter_rows()]
    is_unsure = of_several_storms(events, storm) | pl.Series(ages, dtype=pl.Boolean)
    reports = reports.with_columns(pl.when(~is_unsure).then(pl.col("figure", "unit")))
    write_table(reports, IMPACT_POSTS, folder)
    texts = posts.group_by("window_start").len("tweets_in_window")
    key = ("event_type", "event_group", "window_start", *PLACE)
    impacts = counted(reports.filter(~pl.col("elsewhere")), key).join(texts, on="window_start", nulls_equal=True)
    write_table(impacts.sort(key, nulls_last=True), IMPACTS, folder)
    windows = postings.group_by("window_start").len("postings").join(texts, "window_start", "left", nulls_equal=True)
    windows = windows.with_columns(tweets=pl.col("tweets_in_window").fill_null(0), window_hours=window_hours)
    write_table(windows.sort("window_start", nulls_last=True), COLLECTION_WINDOWS, folder)


def counted(reports: pl.DataFrame, key: Sequence[str]) -> pl.DataFrame:
    def of_reports(column: str) -> pl.Expr:
        return pl.col(column).filter(IS_REPORTED)

    return (
        reports.sort(MOST_PROBABLE_FIRST, nulls_last=True)
        .group_by(key)
        .agg(
            tweets=IS_REPORTED.sum(),
            expected=(pl.col("status") == "expected").sum(),
            denied=(pl.col("status") == "denied").sum(),
            authors=of_reports("author").drop_nulls().n_unique(),
            postings=of_reports("postings").sum(),
            first_seen=of_reports("posted_at").min(),
            last_seen=of_reports("posted_at").max(),
            example_tweet_ids=of_reports("tweet_id").head(EXAMPLES),
        )
        .with_columns(pl.when(pl.col("authors") > 0).then("authors"))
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


def _situated(posts: pl.DataFrame, events: pl.DataFrame, places: pl.DataFrame, storm: str | None) -> pl.DataFrame:
    """With its place, its storm, and whether it is about `elsewhere`: far places, or only `other_storms`."""
    named = (
        events.drop_nulls("name")
        .group_by("tweet_id")
        .agg(
            storm=pl.when(pl.col("name").n_unique() == 1).then(pl.col("name").first()),
        )
    )
    return (
        posts.join(places, on="tweet_id", how="left")
        .join(named, on="tweet_id", how="left")
        .with_columns(pl.col("elsewhere").fill_null(False), other_storms=of_other_storms(events, storm))
        .sort("posted_at", "tweet_id", nulls_last=True)
    )


def _claims(events: pl.DataFrame, posts: pl.DataFrame, storm: str | None) -> pl.DataFrame:
    """A cyclone with no name is the one that its post names, or else the main one."""
    is_about_main = pl.col("storm") == storm if storm else pl.lit(False)
    is_far = (
        pl.col("elsewhere") & ~pl.col("event_type").is_in(_FROM_AFAR) & ~(is_about_main & _IS_CYCLONE).fill_null(False)
    )
    return (
        events.filter(pl.col("probability") >= LEAST_PROBABILITY, ~pl.col("event_type").is_in(VAGUE))
        .join(posts.select("tweet_id", "storm", "elsewhere", "other_storms"), on="tweet_id")
        .with_columns(
            name=pl.coalesce("name", pl.when(_IS_CYCLONE).then(pl.coalesce("storm", pl.lit(storm, pl.String)))),
            elsewhere=is_far | pl.col("other_storms"),
        )
        .drop("storm", "other_storms", "counted_tweet_id")
        .sort("tweet_id", "event_id")
    )


def _one_of_each_type(claims: pl.DataFrame) -> pl.DataFrame:
    things = claims.select("thing", "event_type").drop_nulls().unique()
    found = [(thing, kind, figure_in(thing, kind)) for thing, kind in things.iter_rows()]
    figures = pl.DataFrame(
        [(thing, kind, figure.value, figure.unit) for thing, kind, figure in found if figure and figure.unit],
        {"thing": pl.String, "event_type": pl.String, "figure": pl.Float64, "unit": pl.String},
        orient="row",
    )
    reported_first = pl.col("status").cast(pl.Enum(STATUSES))
    return (
        claims.join(figures, on=["thing", "event_type"], how="left")
        .sort(reported_first, pl.col("figure").is_null(), pl.col("thing").is_null(), -pl.col("probability"), "event_id")
        .unique(["tweet_id", "event_type"], keep="first")
    )
