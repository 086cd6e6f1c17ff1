"""The places and times that a corpus's tweets name, its region, and where each tweet stands."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ...adapters.gazetteer.prepared import gazetteer
from ...adapters.lake.frames import write_table
from ...data_contracts.errors import InputError
from ...data_contracts.event_types import GROUP_OF
from ...data_contracts.experiment.tweets import CorpusSpec, RegionSpec
from ...data_contracts.tables.places import PLACE_MENTIONS, REGIONS, TWEET_PLACES, TWEET_POSITIONS
from ...data_contracts.tables.tweets import TIME_MENTIONS
from ...models.places.gazetteer import Place
from ...models.places.given import given_parts
from ...models.places.locating import Located, Post, has_namesake_near, locate, main_time_zone, placement
from ...models.places.region import Circle, Part, Region
from ...models.tweets.globe import distance_km
from ..step import Step, Unkeyed
from .files import SPAN, gather, of_tweets, positions_of, spanned_text
from .periods import Period
from .storms import most_named, of_other_storms, of_several_storms

_TOWN = {"place": pl.String, "latitude": pl.Float64, "longitude": pl.Float64}
IMPACTS = [name for name, group in GROUP_OF.items() if group in ("secondary", "people", "damage", "lifeline")]
# A sender further than this from any town, as at sea, is placed nowhere.
_NEAR_TOWN_KM = 50


def places_step(corpus: str, spec: CorpusSpec, period: Period[Step], events: Sequence[Step]) -> Step:
    """Refuses an unknown region while the run is planned, and so before any model runs."""
    try:
        given = _given(spec.region)
    except InputError as error:
        raise InputError(f"corpora.{corpus}.region: {error}") from None
    region = [[part.name, part.radius_km] if isinstance(part, Circle) else part.name for part in given]
    lake = period.days[0].lake
    preparing = Step(lake, "gazetteer", 1, "the gazetteer", {}, prepare_gazetteer, title="prepare the gazetteer")
    return Step(
        lake,
        "places",
        version=8,
        subject=f"corpus {corpus}",
        inputs={"days": len(period.days), "region": region},
        work=find_places,
        arguments=(period, events, spec.region, Unkeyed(preparing)),
        title=f"find places in {corpus}",
        partition=period.stretch.name,
        tables=tuple(table.name for table in (PLACE_MENTIONS, TIME_MENTIONS, TWEET_POSITIONS, TWEET_PLACES, REGIONS)),
        constants={"corpus": corpus},
    )


def prepare_gazetteer(_folder: Path) -> None:
    """A machine's first one takes ten seconds, which can pass while the reader reads."""
    gazetteer()


def find_places(
    period: Period[Path], events: Sequence[Path], region: RegionSpec, _prepared: Path, folder: Path
) -> None:
    """Writes the step's tables, and `towns`: the gazetteer's point for each town at which a tweet stands."""
    tweets = gather(period.days, "tweets")
    context = gather([*period.earlier, *period.days], "tweets", "tweet_id", "text", "latitude", "longitude")
    named = of_tweets(gather(events, "place_names"), context)
    meanings = gather(events, "meanings").join(gather(events, "events", "event_id", "tweet_id"), on="event_id")
    meanings = of_tweets(meanings, context)
    posts = _distinct_posts(context, named, meanings)
    storms = _storms(meanings, named.join(context, on="tweet_id"))
    located = locate(gazetteer(), posts, storms, positions_of(context.drop_nulls("latitude")), _given(region))

    mentions = tweets.select("tweet_id", "text").join(_mention_rows(posts, located), on="text")
    mentions = mentions.with_columns(mention=spanned_text()).sort("tweet_id", "span_start")
    write_table(mentions, PLACE_MENTIONS, folder)
    geotagged = tweets.drop_nulls("latitude")
    nearest = _nearest_towns(geotagged, located.region)
    write_table(_positions(geotagged.with_columns(nearest["place"]), mentions), TWEET_POSITIONS, folder)
    towns = pl.concat([nearest.select(*_TOWN), mentions.select(*_TOWN).drop_nulls()])
    towns.unique().sort(pl.all()).write_parquet(folder / "towns.parquet")
    placed = _tweet_places(tweets, _placements(posts, located), nearest.filter("stands"))
    write_table(_without_namesakes(placed, geotagged.filter(~nearest["stands"])), TWEET_PLACES, folder)
    write_table(_region_rows(located.region, period.stretch.name, is_given=bool(region)), REGIONS, folder)
    write_table(_times(tweets, located), TIME_MENTIONS, folder)


def _given(region: RegionSpec) -> tuple[Part, ...]:
    return given_parts(gazetteer(), region) if region else ()


def _distinct_posts(tweets: pl.DataFrame, named: pl.DataFrame, meanings: pl.DataFrame) -> list[Post]:
    marked = named.group_by("tweet_id").agg(spans=pl.concat_list(SPAN))
    impacts = meanings.filter(pl.col("event_type").is_in(IMPACTS), status="reported")["tweet_id"]
    main = most_named(meanings)
    distinct = (
        tweets.unique("text", keep="first", maintain_order=True)
        .join(marked, on="tweet_id", how="left", maintain_order="left")
        .select(
            "text",
            "spans",
            pl.col("tweet_id").is_in(impacts.implode()),
            other=of_other_storms(meanings, main) | of_several_storms(meanings, main),
        )
    )
    return [Post(text, [(a, b) for a, b in spans or ()], *flags) for text, spans, *flags in distinct.iter_rows()]


def _storms(events: pl.DataFrame, places: pl.DataFrame) -> set[str]:
    """The names that the reader takes more often for a storm's than for a place's."""
    as_storm = Counter(events["name"].drop_nulls().str.to_lowercase())
    as_place = Counter(places.select(spanned_text().str.to_lowercase()).to_series())
    return {name for name, count in as_storm.items() if count > as_place[name]}


def _described(place: Place | None) -> tuple[str | None, str | None, float | None, float | None]:
    return (place.kind, place.name, place.latitude, place.longitude) if place else (None, None, None, None)


def _mention_rows(posts: Sequence[Post], located: Located) -> pl.DataFrame:
    """Only towns keep their point, since CaST takes it for where the tweet stands."""
    rows = [
        (post.text, mention.start, mention.end, mention.site, *_described(mention.place))
        for post, mentions in zip(posts, located.mentions, strict=True)
        for mention in mentions
    ]
    schema = {"text": pl.String, **dict.fromkeys(SPAN, pl.Int64), "site": pl.String, "kind": pl.String, **_TOWN}
    return (
        pl.DataFrame(rows, schema, orient="row")
        .with_columns(kind=pl.coalesce("site", "kind"))
        .with_columns(pl.when(pl.col("kind") == "town").then(pl.col("latitude", "longitude")))
    )


def _placements(posts: Sequence[Post], located: Located) -> pl.DataFrame:
    """Of each text that names a place."""
    rows = []
    for post, mentions in zip(posts, located.mentions, strict=True):
        if mentions:
            found = placement(mentions, located.region)
            site = found.site and post.text[found.site.start : found.site.end]
            rows.append((post.text, *_described(found.place), site, found.names_outside, found.elsewhere))
    flags = dict.fromkeys(("names_outside", "elsewhere"), pl.Boolean)
    return pl.DataFrame(
        rows, {"text": pl.String, "place_kind": pl.String, **_TOWN, "site": pl.String, **flags}, orient="row"
    )


def _nearest_towns(geotagged: pl.DataFrame, region: Region) -> pl.DataFrame:
    """`stands` is whether the town can stand for where things happened."""
    positions = positions_of(geotagged)
    towns = gazetteer().nearest_towns(positions)
    rows = [(town.name, town.latitude, town.longitude, bool(region.parts) and region.touches(town)) for town in towns]
    nearest = pl.DataFrame(rows, {**_TOWN, "stands": pl.Boolean}, orient="row")
    is_near = pl.Series(distance_km(positions, positions_of(nearest)) <= _NEAR_TOWN_KM)
    return nearest.with_columns(geotagged["tweet_id"], stands=nearest["stands"] & is_near)


def _tweet_places(tweets: pl.DataFrame, placements: pl.DataFrame, senders: pl.DataFrame) -> pl.DataFrame:
    senders = senders.select("tweet_id", *_TOWN, place_kind=pl.lit("sender"))
    rows = tweets.select("tweet_id", "text").join(placements, "text", "left")
    rows = rows.join(senders, "tweet_id", "left", suffix="_sender")
    rows = rows.filter(pl.col("elsewhere").is_not_null() | pl.col("place_sender").is_not_null())
    by_sender = pl.col("place").is_null() & ~pl.col("names_outside").fill_null(False)
    chosen = (pl.when(by_sender).then(f"{name}_sender").otherwise(name).alias(name) for name in ("place_kind", *_TOWN))
    return rows.with_columns(*chosen, pl.col("elsewhere").fill_null(False)).sort("tweet_id")


def _without_namesakes(placed: pl.DataFrame, sent_from_afar: pl.DataFrame) -> pl.DataFrame:
    """A post from Florida that names Orange means the one next door, and not the region's."""
    senders = sent_from_afar.select("tweet_id", "latitude", "longitude")
    named = placed.filter(pl.col("place_kind").is_in(["town", "county"])).select("tweet_id", "place")
    local = [
        tweet_id
        for tweet_id, place, *position in named.join(senders, on="tweet_id").iter_rows()
        if has_namesake_near(gazetteer(), place, position)
    ]
    is_far = pl.col("tweet_id").is_in(local)
    return placed.with_columns(
        pl.when(~is_far).then(pl.col("place_kind", *_TOWN)), elsewhere=pl.col("elsewhere") | is_far
    )


def _positions(geotagged: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """A tweet's own position or, failing that, that of the first town that it names."""
    columns = ("tweet_id", "latitude", "longitude", "position_source", "place")
    named = (
        mentions.drop_nulls("latitude")
        .unique("tweet_id", keep="first", maintain_order=True)
        .join(geotagged, on="tweet_id", how="anti")
        .with_columns(position_source=pl.lit("mention"))
    )
    return pl.concat([geotagged.select(columns), named.select(columns)]).sort("tweet_id")


def _region_rows(region: Region, period: str, is_given: bool) -> pl.DataFrame:
    rows = []
    for part in region.parts:
        kind, radius = ("circle", part.radius_km) if isinstance(part, Circle) else (part.kind, None)
        rows.append(
            (period, part.name, kind, part.latitude, part.longitude, radius, "given" if is_given else "inferred")
        )
    return pl.DataFrame(rows, REGIONS.schema(without=("corpus",)), orient="row")


def _times(tweets: pl.DataFrame, located: Located) -> pl.DataFrame:
    from ...models.tweets.times import find_times

    zone = main_time_zone(located.mentions)
    times = [
        (tweet_id, text[time.start : time.end], time.start, time.end, time.moment, time.grain)
        for tweet_id, text, posted_at in tweets.select("tweet_id", "text", "posted_at").iter_rows()
        for time in find_times(text, posted_at, zone)
    ]
    return pl.DataFrame(times, TIME_MENTIONS.schema(without=("corpus",)), orient="row")
