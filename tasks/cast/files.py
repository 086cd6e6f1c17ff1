"""The files that CaST's steps hand to each other, and reading them as the model's input."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ...data_contracts.table import Table
from ...models.cast.corpus import Corpus, Embeddings, Labels, Mentions
from ..storage.frames import read


@dataclass(frozen=True)
class CorpusFolders:
    ingested: Path
    events: Path
    embeddings: Path


@dataclass(frozen=True)
class StoredCorpus:
    """The frames' rows are numbered as the model numbers tweets and events."""

    tweets: pl.DataFrame
    events: pl.DataFrame
    links: np.ndarray
    corpus: Corpus

    def labels(self, splits: pl.DataFrame) -> Labels:
        """`splits` has a tweet_id and a split for each labelled tweet."""
        of_tweets = self.tweets.join(splits, on="tweet_id", how="left", maintain_order="left")["split"]
        return Labels(self.links, of_tweets.fill_null("").to_numpy().astype(str))


def read_corpus(folders: CorpusFolders) -> StoredCorpus:
    columns = ["tweet_id", "posted_at", "latitude", "longitude", "labelled"]
    tweets = read(folders.ingested, "tweets", *columns)
    tweets = tweets.sort("posted_at", "tweet_id", nulls_last=True)
    events = read(folders.events, "events")
    links = read(folders.events, "links")
    mentions = (
        read(folders.events, "place_mentions")
        .join(tweets.select("tweet_id").with_row_index("tweet"), on="tweet_id")
        .sort("tweet", "span_start")
        .unique(["tweet", "place"], keep="first", maintain_order=True)
    )
    corpus = Corpus(
        posted_at=tweets["posted_at"].to_numpy().astype("datetime64[s]"),
        positions=_positions(tweets),
        mentions=Mentions(
            tweets=mentions["tweet"].to_numpy().astype(np.int64),
            places=mentions["place"].rank("dense").to_numpy(),
            positions=_positions(mentions),
        ),
        event_tweets=_row_numbers(events["tweet_id"], tweets["tweet_id"]),
        embeddings=Embeddings(
            *(np.load(folders.embeddings / f"{name}.npy", mmap_mode="r") for name in ("triggers", "texts", "rows"))
        ),
    )
    numbered = [_row_numbers(links[end], events["event_id"]) for end in ("cause_event_id", "effect_event_id")]
    return StoredCorpus(tweets, events, np.stack(numbered), corpus)


def write_table(rows: pl.DataFrame, table: Table, folder: Path) -> None:
    """Writes the table's columns that `rows` has. The step's labels supply the others on publishing."""
    schema = table.schema(without=tuple(c.name for c in table.columns if c.name not in rows.columns))
    rows.select(schema.names()).cast(schema).write_parquet(folder / f"{table.name}.parquet")


def _positions(rows: pl.DataFrame) -> np.ndarray:
    return rows.select("latitude", "longitude").to_numpy().astype(np.float64)


def _row_numbers(ids: pl.Series, among: pl.Series) -> np.ndarray:
    return ids.replace_strict(among, np.arange(len(among)), return_dtype=pl.Int64).to_numpy().astype(np.int64)
