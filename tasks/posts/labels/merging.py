"""Makes one corpus of the file's labels, the model's and the corrections, which have the last word."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ....adapters.lake.frames import read, scan, write_table
from ....adapters.progress import report_warning
from ....adapters.readers.reading import counts_frame, rejected_frame
from ....data_contracts.tables.labels import LABEL_REQUESTS, LABELLERS, REVIEW_ANSWERS, TWEET_LABELS
from ....data_contracts.tables.sources import REJECTED_ROWS, SOURCE_ROWS
from ....data_contracts.tables.tweets import TWEETS
from ..files import of_tweets
from .claim_answers import answers_frame
from .contents import write_contents
from .corpus import open_corpus
from .corrections import read_corrections
from .frames import EVENTS_FILE, LINKS_FILE, as_annotations, as_frames
from .reviewed import Reviewed


class _Labels(NamedTuple):
    # One row per labelled tweet: tweet_id, labelled_by, model_labelled, and the model where there is one.
    sources: pl.DataFrame
    events: pl.DataFrame
    links: pl.DataFrame


def merge_labels(
    ingested: Path, days: Mapping[str, Path], asked: Path | None, corrections: Sequence[Path], folder: Path
) -> None:
    """`ingested` has the tweets that came with labels. Writes the like, with all that have labels now."""
    labels = _from_file(ingested)
    if asked:
        labels = _with_model(labels, asked)
    if corrections:
        with open_corpus(days.values(), folder) as database:
            reviewed, tally = read_corrections(corrections, database, set(labels.sources["tweet_id"]))
        write_table(rejected_frame(tally.rejections), REJECTED_ROWS, folder)
        counts = counts_frame(len(tally.rows), tally.sampled_out, tally.duplicates, len(tally.rejections))
        write_table(counts, SOURCE_ROWS, folder)
        if not reviewed and not tally.rejections:
            report_warning(f"{corrections[0]} has no answers. Fill in its `causal` or `correct` column, and save it.")
        write_table(answers_frame(reviewed), REVIEW_ANSWERS, folder)
        labels = _corrected(labels, reviewed)
    if (topics := ingested / "topics.parquet").exists():
        shutil.copy(topics, folder)
    _write(labels, days, folder)


def relabel_day(day: Path, merged: Path, folder: Path) -> None:
    tweets = read(day, TWEETS.name)
    is_labelled = pl.col("tweet_id").is_in(read(merged, TWEETS.name, "tweet_id")["tweet_id"].implode())
    tweets.with_columns(labelled=is_labelled).write_parquet(folder / f"{TWEETS.name}.parquet")
    for name in (EVENTS_FILE, LINKS_FILE):
        of_tweets(read(merged, name), tweets).write_parquet(folder / f"{name}.parquet")


def _from_file(ingested: Path) -> _Labels:
    nobody = pl.lit(None, pl.String)
    sources = scan(ingested, TWEETS.name).filter("labelled").select("tweet_id").collect()
    sources = sources.with_columns(
        labelled_by=pl.lit("file"), model_labelled=False, model_name=nobody, model_revision=nobody
    )
    return _Labels(sources, read(ingested, EVENTS_FILE), read(ingested, LINKS_FILE))


def _with_model(labels: _Labels, asked: Path) -> _Labels:
    """The model is asked only about texts that the file has no labels for."""
    answered = read(asked, LABEL_REQUESTS.name).filter(pl.col("problem").is_null()).select("tweet_id")
    sources = answered.with_columns(labelled_by=pl.lit("model"), model_labelled=True).join(
        read(asked, LABELLERS.name, "model_name", "model_revision"), how="cross"
    )
    return _joined(labels, _Labels(sources, read(asked, EVENTS_FILE), read(asked, LINKS_FILE)))


def _corrected(labels: _Labels, reviewed: Sequence[Reviewed]) -> _Labels:
    by_id = {tweet_id: one for one in reviewed for tweet_id in one.tweet_ids}
    earlier = as_annotations(by_id.keys() & set(labels.sources["tweet_id"]), labels.events, labels.links)
    annotations = {i: one.correction.applied_to(earlier.get(i)) for i, one in by_id.items()}
    settled = [by_id[i].correction.settles_all(annotation) for i, annotation in annotations.items()]
    corrected = pl.DataFrame([list(by_id), settled], {"tweet_id": pl.String, "settled": pl.Boolean}, orient="col")
    # Where a tweet had no labels, what is not settled rests on the classifier.
    sources = corrected.join(labels.sources, on="tweet_id", how="left").with_columns(
        labelled_by=pl.lit("correction"), model_labelled=pl.col("model_labelled").fill_null(True) & ~pl.col("settled")
    )

    events, links = as_frames(annotations, {i: one.text for i, one in by_id.items()})
    place = ["tweet_id", "span_start", "span_end"]
    arguments = labels.events.select(*place, "arguments").unique(place, keep="first")
    events = events.drop("arguments").join(arguments, on=place, how="left").select(events.columns)
    others = (rows.join(corrected, on="tweet_id", how="anti") for rows in labels)
    return _joined(_Labels(*others), _Labels(sources.drop("settled"), events, links))


def _joined(a: _Labels, b: _Labels) -> _Labels:
    return _Labels(*(pl.concat(frames, how="diagonal") for frames in zip(a, b, strict=True)))


def _write(labels: _Labels, days: Mapping[str, Path], folder: Path) -> None:
    is_labelled = pl.col("tweet_id").is_in(labels.sources["tweet_id"].implode())
    by_day = {name: scan(day, TWEETS.name).filter(is_labelled).collect() for name, day in days.items()}
    tweets = pl.concat(by_day.values()).with_columns(labelled=True)
    events, links = labels.events.sort("tweet_id", "span_start", "label_id"), labels.links.sort(pl.all())

    sources = labels.sources
    for name, rows in (("events", labels.events), ("links", labels.links)):
        counts = rows.group_by("tweet_id").len(name)
        sources = sources.join(counts, on="tweet_id", how="left").with_columns(pl.col(name).fill_null(0))
    schema = TWEET_LABELS.schema(without=("corpus",))
    sources = sources.select(schema.names()).cast(schema).sort("tweet_id")
    tables = {TWEETS.name: tweets, EVENTS_FILE: events, LINKS_FILE: links, TWEET_LABELS.name: sources}
    for name, rows in tables.items():
        rows.write_parquet(folder / f"{name}.parquet")

    added = sources.filter(pl.col("labelled_by") != "file")
    changed = {
        f"day {name}": [of_tweets(rows, day) for rows in (tweets, events, links)]
        for name, day in by_day.items()
        if len(of_tweets(day, added))
    }
    topics = [read(folder, "topics")] if (folder / "topics.parquet").exists() else []
    write_contents({"labelled": [tweets, events, links, *topics], "sources": [sources], **changed}, folder)
