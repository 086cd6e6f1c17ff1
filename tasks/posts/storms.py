"""A corpus's main storm, so that a bare "hurricane" has a name, and another storm's effects are kept apart."""

import json
from collections.abc import Sequence
from pathlib import Path

import polars as pl
from rapidfuzz.fuzz import ratio

from .files import gather

# The main storm is named in this share of the events, and this many times as often as any other.
_LEAST_SHARE, _LEAST_LEAD = 0.02, 3
_MISSPELT = 80


def find_main_storm(events: Sequence[Path], folder: Path) -> None:
    (folder / "storm.json").write_text(json.dumps(most_named(gather(events, "meanings", "name"))))


def most_named(events: pl.DataFrame) -> str | None:
    if (counts := _counts(events.select("name"))).is_empty():
        return None
    first = counts["name"][0]
    most, *others = _counts(spelt_alike(events["name"], first).to_frame())["len"]
    return first if most >= max([_LEAST_SHARE * len(events), *(_LEAST_LEAD * count for count in others)]) else None


def of_other_storms(events: pl.DataFrame, main: str | None) -> pl.Expr:
    """Whether a `tweet_id` is of a post that names storms, and not the main one."""
    return _of_posts_whose_storms(events, main, (pl.col("name") != main).all()) if main else pl.lit(False)


def of_several_storms(events: pl.DataFrame, main: str | None) -> pl.Expr:
    """Whether a `tweet_id` is of a post that compares storms, whose figures and places may be either's."""
    return _of_posts_whose_storms(events, main, pl.col("name").n_unique() > 1)


def main_storm(folder: Path) -> str | None:
    return json.loads((folder / "storm.json").read_bytes())


def spelt_alike(names: pl.Series, main: str | None) -> pl.Series:
    """With the main storm's name for "Harveys", "Harveyrelief" and "Harvy"."""
    if main is None:
        return names
    alike = [
        name for name in names.drop_nulls().unique() if main.lower() in name.lower() or ratio(name, main) >= _MISSPELT
    ]
    return names.replace(dict.fromkeys(alike, main))


def _of_posts_whose_storms(events: pl.DataFrame, main: str | None, condition: pl.Expr) -> pl.Expr:
    named = events.select("tweet_id", spelt_alike(events["name"], main)).drop_nulls()
    return pl.col("tweet_id").is_in(named.filter(condition.over("tweet_id"))["tweet_id"].implode())


def _counts(names: pl.DataFrame) -> pl.DataFrame:
    return names.drop_nulls().group_by("name").len().sort(-pl.col("len").cast(pl.Int64), "name")
