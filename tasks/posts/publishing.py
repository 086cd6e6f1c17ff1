"""Gives each post its language, platform, link, file and author's pseudonym, and publishes it as a row of `tweets`."""

import hmac
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from ...adapters.lake.frames import read, scan, write_table
from ...adapters.lake.workspace import Workspace
from ...adapters.readers.tweets.origins import ORIGINS, ORIGINS_FILE
from ...data_contracts.tables.tweets import TWEETS
from ..inputs.posts import Origin, Posts
from ..step import Step

# 64 bits, so that two of a hundred million authors are unlikely to share one.
_PSEUDONYM_DIGITS = 16


def publishing_steps(posts: Posts, days: Mapping[str, Step]) -> dict[str, Step]:
    return {name: _step(posts.name, name, day, posts.origins.get(name, ())) for name, day in days.items()}


def _step(corpus: str, name: str, day: Step, origins: Sequence[Origin]) -> Step:
    return Step(
        day.lake,
        "published_posts",
        version=2,
        subject=f"corpus {corpus}",
        inputs={"files' names, links and authors": [(origin.name, origin.digest) for origin in origins]},
        work=publish_day,
        arguments=(day, [(origin.file, origin.day, origin.name) for origin in origins], day.lake.root.parent),
        title=f"find the languages and authors of {corpus}",
        partition=name,
        tables=(TWEETS.name,),
        constants={"corpus": corpus},
    )


def publish_day(day: Path, origins: Sequence[tuple[Path, str, str]], home: Path, folder: Path) -> None:
    from ...models.tweets.language import language_of

    tweets = read(day, TWEETS.name).join(_merged(origins), on="tweet_id", how="left", maintain_order="left")
    salt = Workspace(home).salt()
    languages = {text: language_of(text) for text in tweets["text"].unique()}
    pseudonyms = {author: _pseudonym(author, salt) for author in tweets["author"].drop_nulls().unique()}
    tweets = tweets.with_columns(
        language=pl.Series([languages[text] for text in tweets["text"]], dtype=pl.String),
        author=pl.Series([pseudonyms.get(author) for author in tweets["author"]], dtype=pl.String),
    )
    write_table(tweets, TWEETS, folder)


def _merged(origins: Sequence[tuple[Path, str, str]]) -> pl.DataFrame:
    """Of a tweet's copies, the first that has a value gives it."""
    copies = (
        scan(file, ORIGINS_FILE).filter(day=day).with_columns(pl.col("source_file").fill_null(name))
        for file, day, name in origins
    )
    rows = pl.concat([ORIGINS.to_frame().lazy(), *copies]).drop("day")
    return rows.group_by("tweet_id").agg(pl.all().drop_nulls().first()).collect()


def _pseudonym(author: str, salt: bytes) -> str:
    # The letter keeps a spreadsheet from taking it for a number.
    return "u" + hmac.digest(salt, author.encode(), "sha256").hex()[:_PSEUDONYM_DIGITS]
