from types import SimpleNamespace

import polars as pl
import pytest

from knockon.adapters.readers.tweets.ingest import ingest_tweets

FILES = {
    "tweets": "tweets",
    "events": "labelled_events",
    "links": "labelled_links",
    "rejected": "rejected_rows",
    "counts": "source_rows",
}


@pytest.fixture
def ingest(tmp_path_factory):
    def ingest(*paths, columns=None, every=1, sample="chronological"):
        folder = tmp_path_factory.mktemp("it's [1]")
        ingest_tweets(paths, columns or {}, every, sample, folder)
        assert {path.stem for path in folder.iterdir()} == set(FILES.values())
        frames = {name: pl.read_parquet(folder / f"{file}.parquet", glob=False) for name, file in FILES.items()}
        corpus = SimpleNamespace(**frames)
        read, *counts = corpus.counts.row(0)
        assert (read, counts[0], counts[3]) == (sum(counts), corpus.tweets.height, corpus.rejected.height)
        corpus.counts = tuple(counts)
        return corpus

    return ingest
