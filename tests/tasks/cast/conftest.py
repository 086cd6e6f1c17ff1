from importlib.resources import files
from pathlib import Path

import pytest

from knockon.data_contracts.experiment.tweets import ClassifierSpec, CorpusSpec
from knockon.tasks.cast.steps import cast_steps
from knockon.tasks.hub import cached_revision, resolve_revision
from knockon.tasks.storage.lake import Lake
from tests.tasks.cast.pipeline import run_steps

EXAMPLE = Path(str(files("knockon.examples"))) / "data"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def labelled_file():
    return EXAMPLE / "tweets.jsonl"


@pytest.fixture(scope="session")
def plan(tmp_path_factory, labelled_file):
    """Plans the example's tweets in one lake, with any further corpora and changes to the classifier."""
    lake = Lake(tmp_path_factory.mktemp("lake"))

    def planned(corpora=(), revision=None, **changes):
        paths = {"labelled": labelled_file, "raw": EXAMPLE / "raw-tweets.csv", **dict(corpora)}
        spec = {"train": "labelled", "score": "raw", "encoder": ENCODER, "max_epochs": 4} | changes
        return cast_steps(
            lake,
            {name: CorpusSpec(path=path) for name, path in paths.items()},
            {"cast": ClassifierSpec(**spec)},
            lambda name: revision or cached_revision(name) or resolve_revision(name),
        )

    return planned


@pytest.fixture(scope="session")
def finished(plan):
    steps = plan(seeds=[0, 1])
    run_steps(steps)
    return steps
