"""Gives each post its language, and publishes it as a row of `tweets`."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from ...adapters.lake.frames import read, write_table
from ...data_contracts.tables.tweets import TWEETS
from ..inputs.posts import Posts
from ..step import Step


def publishing_steps(posts: Posts, days: Mapping[str, Step]) -> dict[str, Step]:
    return {name: _step(posts.name, name, day) for name, day in days.items()}


def _step(corpus: str, name: str, day: Step) -> Step:
    return Step(
        day.lake,
        "languages",
        version=1,
        subject=f"corpus {corpus}",
        inputs={},
        work=add_languages,
        arguments=(day,),
        title=f"find the languages of {corpus}",
        partition=name,
        tables=(TWEETS.name,),
        constants={"corpus": corpus},
    )


def add_languages(day: Path, folder: Path) -> None:
    from ...models.tweets.language import language_of

    tweets = read(day, TWEETS.name)
    languages = {text: language_of(text) for text in tweets["text"].unique()}
    write_table(
        tweets.with_columns(language=pl.Series([languages[t] for t in tweets["text"]], dtype=pl.String)), TWEETS, folder
    )
