"""Reads a corpus through its real steps, in this process."""

from types import SimpleNamespace

import polars as pl

from knockon.adapters.lake.frames import read
from knockon.data_contracts.experiment.tweets import CorpusSpec
from knockon.tasks.inputs.posts import merged_posts, post_files
from tests.fakes.here import run_here


def read_corpus(lake, path, name="corpus", **settings):
    spec = CorpusSpec(path=path, **settings)
    files = post_files(lake, name, spec)
    run_here(lambda: merged_posts(name, spec, files).steps)
    return merged_posts(name, spec, files)


def tables_of(posts):
    """All the days as one, once it is checked that every row is accounted for."""
    tweets, events, links = (
        pl.concat(read(day.folder, table) for day in posts.days.values())
        for table in ("tweets", "labelled_events", "labelled_links")
    )
    [(rows_read, *counts)] = published(posts, "source_rows").rows()
    rejected = published(posts, "rejected_rows").select("file", "line", "reason", "raw")
    assert (rows_read, counts[0], counts[3]) == (sum(counts), tweets.height, rejected.height)
    assert tweets["tweet_id"].is_unique().all()
    for table, rows in (("tweets", tweets.filter("labelled")), ("labelled_events", events), ("labelled_links", links)):
        assert read(posts.labelled.folder, table).equals(rows)
    return SimpleNamespace(tweets=tweets, events=events, links=links, rejected=rejected, counts=tuple(counts))


def published(posts, table):
    frames = (
        read(step.folder, table).with_columns(pl.lit(v).alias(k) for k, v in step.constants.items() if k == "file")
        for step in posts.steps
        if table in step.tables
    )
    return pl.concat(frames, how="diagonal")
