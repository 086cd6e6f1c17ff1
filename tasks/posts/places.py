"""The places and times that a corpus's tweets name, and where each tweet stands."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ...adapters.lake.frames import write_table
from ...data_contracts.experiment.tweets import CorpusSpec
from ...data_contracts.tables.places import PLACE_MENTIONS, TWEET_POSITIONS
from ...data_contracts.tables.tweets import TIME_MENTIONS
from ...models.tweets.globe import unit_vectors
from ..step import Step
from .files import SPAN, gather, of_tweets, positions_of, spanned_text
from .periods import Period

if TYPE_CHECKING:
    from ...models.tweets.places import Mention

_TOWN = {"place": pl.String, "latitude": pl.Float64, "longitude": pl.Float64}
# Positions are rounded to about a kilometre before their nearest town is looked up.
_TOWN_DECIMALS = 2


def places_step(corpus: str, spec: CorpusSpec, period: Period[Step], events: Sequence[Step]) -> Step:
    return Step(
        period.days[0].lake,
        "places",
        version=3,
        subject=f"corpus {corpus}",
        inputs={"days": len(period.days)},
        work=find_places,
        arguments=(period, events),
        title=f"find places in {corpus}",
        partition=period.stretch.name,
        tables=("place_mentions", "time_mentions", "tweet_positions"),
        constants={"corpus": corpus},
    )


def find_places(period: Period[Path], events: Sequence[Path], folder: Path) -> None:
    """Writes the three tables, and `towns`: the gazetteer's point for each town at which a tweet stands."""
    from ...models.tweets.places import locate, main_time_zone
    from ...models.tweets.times import find_times

    tweets = gather(period.days, "tweets")
    context = gather([*period.earlier, *period.days], "tweets", "tweet_id", "text", "latitude", "longitude")
    named = of_tweets(gather(events, "place_names"), context)
    marked = named.group_by("tweet_id").agg(spans=pl.concat_list(SPAN))
    distinct = context.unique("text", keep="first", maintain_order=True)
    distinct = distinct.join(marked, on="tweet_id", how="left", maintain_order="left")
    texts = distinct["text"].to_list()
    spans = [[(start, end) for start, end in found or ()] for found in distinct["spans"].to_list()]
    storms = _storms(gather(events, "meanings", "name"), named.join(context, on="tweet_id"))
    found = locate(texts, spans, storms, positions_of(context.drop_nulls("latitude")))

    mentions = tweets.select("tweet_id", "text").join(_mention_rows(texts, found), on="text")
    mentions = mentions.with_columns(mention=spanned_text()).sort("tweet_id", "span_start")
    write_table(mentions, PLACE_MENTIONS, folder)
    geotagged = tweets.drop_nulls("latitude")
    nearest = _nearest_towns(geotagged)
    write_table(_positions(geotagged.with_columns(nearest["place"]), mentions), TWEET_POSITIONS, folder)
    towns = pl.concat([nearest, mentions.select(nearest.columns).drop_nulls()])
    towns.unique().sort(pl.all()).write_parquet(folder / "towns.parquet")
    zone = main_time_zone(found)
    times = [
        (tweet_id, text[time.start : time.end], time.start, time.end, time.moment, time.grain)
        for tweet_id, text, posted_at in tweets.select("tweet_id", "text", "posted_at").iter_rows()
        for time in find_times(text, posted_at, zone)
    ]
    write_table(pl.DataFrame(times, TIME_MENTIONS.schema(without=("corpus",)), orient="row"), TIME_MENTIONS, folder)


def _storms(events: pl.DataFrame, places: pl.DataFrame) -> set[str]:
    """The names that the reader takes more often for a storm's than for a place's."""
    as_storm = Counter(events["name"].drop_nulls().str.to_lowercase())
    as_place = Counter(places.select(spanned_text().str.to_lowercase()).to_series())
    return {name for name, count in as_storm.items() if count > as_place[name]}


def _mention_rows(texts: Sequence[str], found: Sequence[Sequence["Mention"]]) -> pl.DataFrame:
    rows = [
        (text, m.start, m.end, *((p.kind, p.name, p.latitude, p.longitude) if (p := m.place) else (None,) * 4))
        for text, mentions in zip(texts, found, strict=True)
        for m in mentions
    ]
    return pl.DataFrame(
        rows, {"text": pl.String, **dict.fromkeys(SPAN, pl.Int64), "kind": pl.String, **_TOWN}, orient="row"
    )


def _nearest_towns(geotagged: pl.DataFrame) -> pl.DataFrame:
    from ...models.tweets.gazetteer import gazetteer

    spots, spot_of = np.unique(positions_of(geotagged).round(_TOWN_DECIMALS), axis=0, return_inverse=True)
    towns = [(t.name, t.latitude, t.longitude) for t in map(gazetteer().nearest_town, unit_vectors(spots))]
    return pl.DataFrame(towns, _TOWN, orient="row")[spot_of.ravel()]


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
