import json
from importlib.resources import files
from pathlib import Path

import pytest

from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.readers.experiment_file import validated
from knockon.data_contracts.experiment.experiment import Experiment
from tests.fakes.planned import Planned

EXAMPLE = Path(str(files("knockon.examples"))) / "data"


@pytest.fixture(scope="session")
def labelled_file():
    return EXAMPLE / "tweets.jsonl"


@pytest.fixture
def records(labelled_file):
    return [json.loads(line) for line in labelled_file.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def saved(tmp_path):
    def save(records, name="corpus"):
        path = tmp_path / f"{name}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return save


@pytest.fixture(scope="session")
def plan(tmp_path_factory, labelled_file, small_encoder):
    """Plans the example's tweets in one workspace, with any further corpora and changes to the classifier."""
    shared = Workspace(tmp_path_factory.mktemp("work space [1]"))

    def planned(corpora=(), workspace=shared, classifier=None, **changes):
        sections = {"labelled": labelled_file, "raw": EXAMPLE / "raw-tweets.csv", **dict(corpora)}
        usual = {"train": "labelled", "score": "raw", "encoder": small_encoder}
        values = {
            "name": "study",
            "corpora": {name: keys if isinstance(keys, dict) else {"path": keys} for name, keys in sections.items()},
            "classifiers": {"cast": classifier or usual | {"max_epochs": 4} | changes},
        }
        return Planned(validated(Experiment, values, "study"), workspace)

    return planned


@pytest.fixture(scope="session")
def finished(plan):
    return plan(seeds=[0, 1], cross_tweet_links=True).run()
