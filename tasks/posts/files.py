"""The files that the tweet steps hand to each other, and reading them as a classifier's input."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

import numpy as np
import polars as pl

from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.frames import scan
from ...models.classifiers.corpus import Corpus, Embeddings, Labelled, Mentions, Moments
from .periods import ALWAYS, F, Stretch

SPAN = ("span_start", "span_end")
EMBEDDING_ARRAYS = ("triggers", "texts", "rows")


@dataclass(frozen=True)
class Excerpt(Generic[F]):
    """The tweets of a stretch of time. The folders may hold others too."""

    # `tweets`, `labelled_events` and `labelled_links`.
    tweets: tuple[F, ...]
    # As `find_events` writes them; for training and testing, only `events` and `links`.
    events: tuple[F, ...]
    # `place_mentions`, `time_mentions`, `tweet_positions` and `towns`.
    places: tuple[F, ...] = ()
    stretch: Stretch = ALWAYS
    embeddings: F | None = None


@dataclass(frozen=True)
class StoredCorpus:
    """The frames' rows are numbered as the model numbers tweets and events."""

    tweets: pl.DataFrame
    events: pl.DataFrame
    # The name of each of the corpus's `mentions`.
    place_names: pl.Series
    links: np.ndarray
    corpus: Corpus

    def labelled(self, splits: pl.DataFrame) -> Labelled:
        """`splits` has a tweet_id and a split for each labelled tweet."""
        in_order = self.tweets.join(splits, on="tweet_id", how="left", maintain_order="left")["split"]
        return Labelled(self.corpus, self.links, in_order.fill_null("").to_numpy().astype(str))


def gather(folders: Sequence[Path], table: str, *columns: str) -> pl.DataFrame:
    """The table's rows in all the folders, in their order."""
    return pl.concat(scan(folder, table).select(columns or pl.all()) for folder in folders).collect()


def rows_fingerprint(*tables: pl.DataFrame) -> str:
    """Of the values in their order, and not of how a library happens to store them."""
    return fingerprint([rows.write_csv() for rows in tables])


def read_tweets(excerpt: Excerpt[Path], *columns: str) -> pl.DataFrame:
    return gather(excerpt.tweets, "tweets", "tweet_id", "text", "posted_at", *columns).filter(
        excerpt.stretch.holds_post
    )


def of_tweets(rows: pl.DataFrame, tweets: pl.DataFrame) -> pl.DataFrame:
    return rows.join(tweets, on="tweet_id", how="semi", maintain_order="left")


def read_corpus(folders: Excerpt[Path]) -> StoredCorpus:
    tweets = read_tweets(folders, "latitude", "longitude", "labelled").sort("posted_at", "tweet_id", nulls_last=True)
    events = of_tweets(gather(folders.events, "events"), tweets)
    links = gather(folders.events, "links").filter(pl.col("cause_event_id").is_in(events["event_id"].implode()))
    mentions, place_names = _mentions(folders.places, tweets)
    arrays = folders.embeddings and [np.load(folders.embeddings / f"{n}.npy", mmap_mode="r") for n in EMBEDDING_ARRAYS]
    corpus = Corpus(
        texts=tweets["text"].to_list(),
        posted_at=tweets["posted_at"].to_numpy().astype("datetime64[s]"),
        positions=positions_of(tweets),
        mentions=mentions,
        moments=_moments(folders.places, tweets),
        event_tweets=_row_numbers(events["tweet_id"], tweets["tweet_id"]),
        event_spans=events.select(SPAN).to_numpy().astype(np.int64),
        stored_embeddings=Embeddings(*arrays) if arrays else None,
    )
    numbered = [_row_numbers(links[end], events["event_id"]) for end in ("cause_event_id", "effect_event_id")]
    return StoredCorpus(tweets, events, place_names, np.stack(numbered), corpus)


def positions_of(rows: pl.DataFrame) -> np.ndarray:
    return rows.select("latitude", "longitude").to_numpy().astype(np.float64)


def spanned_text(span: str = "span") -> pl.Expr:
    return pl.col("text").str.slice(pl.col(f"{span}_start"), pl.col(f"{span}_end") - pl.col(f"{span}_start"))


def _mentions(places: Sequence[Path], tweets: pl.DataFrame) -> tuple[Mentions, pl.Series]:
    if not places:
        return Mentions(np.empty(0, int), np.empty(0, int), np.empty((0, 2))), pl.Series(dtype=pl.String)
    named = gather(places, "place_mentions").with_columns(pl.coalesce("place", pl.col("mention").str.to_lowercase()))
    rows = _distinct(named, "place", tweets)
    numbers = rows["place"].rank("dense").to_numpy()
    return Mentions(rows["tweet"].to_numpy().astype(np.int64), numbers, positions_of(rows)), rows["place"]


def _moments(places: Sequence[Path], tweets: pl.DataFrame) -> Moments:
    if not places:
        return Moments(np.empty(0, int), np.empty(0, "datetime64[h]"))
    named = gather(places, "time_mentions").drop_nulls("moment").with_columns(pl.col("moment").dt.truncate("1h"))
    rows = _distinct(named, "moment", tweets)
    return Moments(rows["tweet"].to_numpy().astype(np.int64), rows["moment"].to_numpy().astype("datetime64[h]"))


def _distinct(mentions: pl.DataFrame, column: str, tweets: pl.DataFrame) -> pl.DataFrame:
    return (
        mentions.join(tweets.select("tweet_id").with_row_index("tweet"), on="tweet_id")
        .sort("tweet", "span_start")
        .unique(["tweet", column], keep="first", maintain_order=True)
    )


def _row_numbers(ids: pl.Series, among: pl.Series) -> np.ndarray:
    return ids.replace_strict(among, np.arange(len(among)), return_dtype=pl.Int64).to_numpy().astype(np.int64)
