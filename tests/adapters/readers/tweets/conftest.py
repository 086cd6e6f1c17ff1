import pytest

from knockon.adapters.lake.lake import Lake
from tests.fakes.posts import read_corpus, tables_of


@pytest.fixture
def ingest(tmp_path_factory):
    def ingest(*paths, columns=None, every=1, **settings):
        lake = Lake(tmp_path_factory.mktemp("it's [1]"))
        return tables_of(read_corpus(lake, paths, columns=columns or {}, sample_every=every, **settings))

    return ingest
