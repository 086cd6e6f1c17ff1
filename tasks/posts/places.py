"""The places and times that a corpus's tweets name, and where each tweet stands."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.frames import read, write_table
from ...adapters.lake.memo import WHOLE, Memo, Share, text_keys
from ...data_contracts.tables.tweets import PLACE_MENTIONS, TIME_MENTIONS, TWEET_POSITIONS
from ...models.tweets.gazetteer import gazetteer
from ...models.tweets.globe import unit_vectors
from ...models.tweets.places import Mention, locate, main_time_zone
from ...models.tweets.times import find_times
from ...models.tweets.triggers import storm_names
from .files import SPAN, positions_of, spanned_text

_SPANS = dict.fromkeys(SPAN, pl.Int64)
# Positions are rounded to about a kilometre before their nearest town is looked up.
_TOWN_DECIMALS = 2


def find_places(model: Pretrained | None, memo: Memo, ingested: Path, folder: Path) -> None:
    tweets = read(ingested, "tweets", "tweet_id", "text", "posted_at", "latitude", "longitude", "position_source")
    distinct = _distinct_texts(ingested)
    texts = distinct["text"].to_list()
    spans = [[]] * len(texts)
    if model:
        mark_places(model, memo, ingested, WHOLE)
        marked = memo.read(distinct, pl.Schema({"spans": pl.String}))["spans"]
        spans = [[(start, end) for start, end in json.loads(found)] for found in marked]
    found = locate(texts, spans, storm_names(texts), positions_of(tweets.drop_nulls("latitude")))

    mentions = tweets.select("tweet_id", "text").join(_mention_rows(texts, found), on="text")
    mentions = mentions.with_columns(mention=spanned_text()).sort("tweet_id", "span_start")
    write_table(mentions, PLACE_MENTIONS, folder)
    write_table(_positions(tweets, mentions), TWEET_POSITIONS, folder)
    zone = main_time_zone(found)
    times = [
        (tweet_id, text[time.start : time.end], time.start, time.end, time.moment, time.grain)
        for tweet_id, text, posted_at in tweets.select("tweet_id", "text", "posted_at").iter_rows()
        for time in find_times(text, posted_at, zone)
    ]
    write_table(pl.DataFrame(times, TIME_MENTIONS.schema(without=("corpus",)), orient="row"), TIME_MENTIONS, folder)


def mark_places(model: Pretrained, memo: Memo, ingested: Path, share: Share) -> None:
    from ...models.hardware import best_device, fast_dtype
    from ...models.tweets.ner import PlaceFinder

    @cache
    def finder() -> PlaceFinder:
        with model.files("place_model", "dslim/distilbert-NER") as files:
            return PlaceFinder(files, best_device(), fast_dtype(best_device()))

    def marked(rows: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame({"spans": [json.dumps(spans) for spans in finder().find(rows["text"].to_list())]})

    memo.fill(_distinct_texts(ingested), marked, share)


def _distinct_texts(ingested: Path) -> pl.DataFrame:
    texts = read(ingested, "tweets", "text").unique(maintain_order=True)
    return texts.with_columns(text_keys(texts["text"]))


def _mention_rows(texts: Sequence[str], found: Sequence[Sequence[Mention]]) -> pl.DataFrame:
    rows = [
        (text, m.start, m.end, *((p.name, p.kind, p.latitude, p.longitude) if (p := m.place) else (None,) * 4))
        for text, mentions in zip(texts, found, strict=True)
        for m in mentions
    ]
    place = {"place": pl.String, "kind": pl.String, "latitude": pl.Float64, "longitude": pl.Float64}
    return pl.DataFrame(rows, {"text": pl.String, **_SPANS, **place}, orient="row")


def _positions(tweets: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """A tweet's own position or, failing that, that of the first town that it names."""
    columns = ("tweet_id", "latitude", "longitude", "position_source", "place")
    geotagged = tweets.drop_nulls("latitude")
    spots, spot_of = np.unique(positions_of(geotagged).round(_TOWN_DECIMALS), axis=0, return_inverse=True)
    towns = pl.Series([gazetteer().nearest_town(vector).name for vector in unit_vectors(spots)], dtype=pl.String)
    named = (
        mentions.drop_nulls("latitude")
        .unique("tweet_id", keep="first", maintain_order=True)
        .join(geotagged, on="tweet_id", how="anti")
        .with_columns(position_source=pl.lit("mention"))
    )
    own = geotagged.with_columns(place=towns.gather(spot_of.ravel()))
    return pl.concat([own.select(columns), named.select(columns)]).sort("tweet_id")
