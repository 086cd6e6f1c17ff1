"""How far a classifier's scores on a corpus can be trusted: what it has seen of it, and how dense the corpus is."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from ...adapters.lake.frames import read, write_table
from ...data_contracts.tables.classifiers import CORPUS_COVERAGE
from ...models.classifiers.corpus import window_numbers
from ...models.classifiers.saved import SEEN_FILE, SavedClassifier
from ...models.tweets.globe import points_km
from ...models.tweets.splits import text_hashes
from ..posts.files import Excerpt, gather, positions_of, read_tweets


def add_up_coverage(measured: Sequence[Path], folder: Path) -> None:
    totals = gather(measured, "counts").sum().with_columns(was_tested=pl.col("tweets_tested") > 0)
    write_table(totals, CORPUS_COVERAGE, folder)


def measure_coverage(trained: Path, test_corpora: Sequence[Path], corpus: Excerpt[Path], folder: Path) -> None:
    """`corpus` is of whole windows, so that the counts add up."""
    settings = SavedClassifier.read(trained).settings
    tweets = read_tweets(corpus)
    hashes, seen = text_hashes(tweets["text"].to_list()), np.load(trained / SEEN_FILE)
    held_out = [text for path in test_corpora for text in read(path, "tweets", "text")["text"]]
    in_training = np.isin(hashes, seen["trained"])
    tested = np.isin(hashes, np.hstack([seen["tested"], text_hashes(held_out)])) & ~in_training

    eventful = (
        tweets.join(gather(corpus.events, "events").group_by("tweet_id").len("events"), on="tweet_id")
        .join(gather(corpus.places, "tweet_positions"), on="tweet_id", how="left")
        .with_columns(pl.col("events").cast(pl.Int64))
    )
    dated = eventful.drop_nulls("posted_at")
    windows = dated.with_columns(
        window=window_numbers(dated["posted_at"].to_numpy().astype("datetime64[s]"), settings.window_hours)
    )
    located = windows.drop_nulls("latitude").partition_by("window")
    record = {
        "tweets": len(tweets),
        "tweets_tested": int(tested.sum()),
        "tweets_in_training": int(in_training.sum()),
        "events": eventful["events"].sum(),
        "events_with_neighbours": windows.filter(pl.len().over("window") > 1)["events"].sum(),
        "events_with_near_neighbours": sum(_events_near_others(window, settings.radius_km) for window in located),
    }
    pl.DataFrame([record]).write_parquet(folder / "counts.parquet")


def _events_near_others(window: pl.DataFrame, radius_km: float) -> int:
    from scipy.spatial import KDTree

    spots, spot_of, sharing = np.unique(positions_of(window), axis=0, return_inverse=True, return_counts=True)
    points = points_km(spots)
    to_nearest_other = np.asarray(KDTree(points).query(points, k=2)[0])[:, 1]
    return int(window["events"].to_numpy()[((sharing > 1) | (to_nearest_other <= radius_km))[spot_of.ravel()]].sum())
