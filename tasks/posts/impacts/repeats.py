"""Finds each text's first posting: among near-duplicates within a period, and by its opening words across periods."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from ....adapters.lake.frames import read
from ..files import gather, rows_fingerprint

_COUNTED = pl.col("counted_tweet_id")
_WHERE = ("named", "road")


def group_wordings(days: Sequence[Path], places: Path, folder: Path) -> None:
    """Writes the period's own `repeats`, and the `openings` by which later periods know its texts.

    Near-duplicates are one text unless they name different places or roads, as a template's warnings and closures do.
    """
    from ....models.tweets.splits import duplicate_groups, opening_hashes

    mentions = read(places, "place_mentions", "tweet_id", "span_start", "place", "mention", "kind").sort("span_start")
    number = pl.col("mention").filter(pl.col("kind") == "road").str.extract(r"(\d+)")
    named = mentions.group_by("tweet_id").agg(
        named=pl.col("place").first(ignore_nulls=True), road=number.first(ignore_nulls=True)
    )
    # Numbers sort by their length first, and an earlier tweet has a lower id.
    in_order = ("posted_at", pl.col("tweet_id").str.len_bytes(), "tweet_id")
    tweets = gather(days, "tweets", "tweet_id", "text", "posted_at").join(named, on="tweet_id", how="left")
    tweets = tweets.sort(in_order, nulls_last=True).with_row_index("row")
    texts = tweets["text"].to_list()
    tweets = (
        tweets.with_columns(group=pl.Series(duplicate_groups(texts)), opening=pl.Series(opening_hashes(texts)))
        .with_columns(_named_within("group"))
        .with_columns(pl.col("row").first().over("group", *_WHERE))
        .with_columns(counted_tweet_id=pl.col("tweet_id").gather("row"))
    )
    repeats = tweets.filter(pl.col("tweet_id") != _COUNTED).select("tweet_id", _COUNTED)
    repeats.write_parquet(folder / "repeats.parquet")
    openings = tweets.sort("row", maintain_order=True).select(_COUNTED, "opening", *_WHERE)
    openings.unique(maintain_order=True).write_parquet(folder / "openings.parquet")


def match_periods(wordings: Sequence[Path], folder: Path) -> None:
    """Writes only a fingerprint of each period's matches: they would be stored again with every added night."""
    lake = folder.parent.parent
    matched = [rows_fingerprint(matches) for matches in _matches(wordings)]
    (folder / "matched.json").write_text(json.dumps(matched))
    (folder / "wordings.json").write_text(json.dumps([path.relative_to(lake).as_posix() for path in wordings]))


def match_fingerprints(matching: Path) -> list[str]:
    return json.loads((matching / "matched.json").read_bytes())


def earlier_postings(matching: Path) -> dict[str, pl.DataFrame]:
    """By the name of each period's wordings: its texts' `counted_tweet_id`, and the `earlier` one that counts."""
    wordings = [matching.parent.parent / name for name in json.loads((matching / "wordings.json").read_bytes())]
    return {path.name: matches for path, matches in zip(wordings, _matches(wordings), strict=True)}


def _matches(wordings: Sequence[Path]) -> list[pl.DataFrame]:
    texts = (
        pl.concat(read(path, "openings").with_columns(period=i) for i, path in enumerate(wordings))
        .with_columns(_named_within("opening"), number=_COUNTED.rle_id())
        .with_columns(first=pl.col("number").min().over("opening", *_WHERE))
        .group_by("number", maintain_order=True)
        .agg(pl.col("counted_tweet_id", "period").first(), pl.col("first").min())
    )
    first = texts["first"].to_numpy()
    while not np.array_equal(first, further := first[first]):
        first = further
    matched = texts.with_columns(earlier=texts["counted_tweet_id"].gather(first)).filter(pl.col("earlier") != _COUNTED)
    by_period = matched.partition_by("period", as_dict=True)
    return [by_period.get((i,), matched.clear()).select(_COUNTED, "earlier") for i in range(len(wordings))]


def _named_within(alike: str) -> pl.Expr:
    """A retweet that was cut short may have lost its place."""
    return pl.col(_WHERE).fill_null(pl.col(_WHERE).first(ignore_nulls=True).over(alike))
