"""The places and times that a corpus's tweets name, and where each tweet stands."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.frames import write_table
from ...adapters.lake.memo import Memo, text_keys
from ...data_contracts.tables.tweets import PLACE_MENTIONS, TIME_MENTIONS, TWEET_POSITIONS
from ...models.classifiers.corpus import Span
from ...models.tweets.globe import unit_vectors
from ..loaded import keeping_loaded, loaded
from .files import SPAN, gather, positions_of, remembered_spans, spanned_text
from .periods import Period

if TYPE_CHECKING:
    from ...models.tweets.ner import PlaceFinder
    from ...models.tweets.places import Mention

_TOWN = {"place": pl.String, "latitude": pl.Float64, "longitude": pl.Float64}
# Positions are rounded to about a kilometre before their nearest town is looked up.
_TOWN_DECIMALS = 2


def find_places(model: Pretrained | None, memo: Memo, period: Period[Path], folder: Path) -> None:
    """Writes the three tables, and `towns`: the gazetteer's point for each town at which a tweet stands."""
    from ...models.tweets.places import locate, main_time_zone
    from ...models.tweets.times import find_times

    tweets = gather(period.days, "tweets")
    context = gather([*period.earlier, *period.days], "tweets", "text", "latitude", "longitude")
    texts = context["text"].unique(maintain_order=True).to_list()
    spans = _marked(model, memo, texts) if model else [[]] * len(texts)
    found = locate(texts, spans, period.storms_of(texts), positions_of(context.drop_nulls("latitude")))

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


@keeping_loaded()
def _marked(model: Pretrained, memo: Memo, texts: Sequence[str]) -> list[list[Span]]:
    return remembered_spans(memo, text_keys(texts), lambda rows: loaded(_finder, model).find([texts[i] for i in rows]))


def _finder(model: Pretrained) -> "PlaceFinder":
    from ...models.hardware import best_device, fast_dtype
    from ...models.tweets.ner import PlaceFinder

    with model.files("place_model", "dslim/distilbert-NER") as files:
        return PlaceFinder(files, best_device(), fast_dtype(best_device()))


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
