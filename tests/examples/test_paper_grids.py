import shutil
from typing import get_args

import pytest

from knockon.adapters.hub.datasets import DATA_SETS
from knockon.adapters.readers.experiment_file import read_experiment
from knockon.data_contracts.experiment.classifiers import ModelName
from knockon.examples import EXAMPLE


@pytest.fixture
def read(tmp_path):
    """Reads an example in a clone that has a file wherever `knockon fetch` puts one."""
    shutil.copytree(EXAMPLE.parent, tmp_path / "examples")
    for download in (download for data_set in DATA_SETS.values() for download in data_set.downloads):
        (tmp_path / "data" / download.saved_as).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / download.saved_as).touch()
    return lambda name: read_experiment(tmp_path / "examples" / f"{name}.toml")


def test_the_recorded_grid_has_every_published_file_and_the_four_crowds(read):
    experiment = read("chain-paper-recorded")
    [section] = experiment.graphs
    assert sorted(len(experiment.members(name)) for name in section.models) == [1] * 9 + [3, 3, 3, 9]
    for name, model in experiment.models.items():
        files = {dataset: path.name for dataset, (path,) in model.chains.items()}
        assert files == {f"polaris{n}": f"Polaris{n}_full_with_chains_{name}.jsonl" for n in (3, 4)}


def test_the_live_grid_has_the_rows_of_tables_4_and_6(read):
    experiment = read("chain-paper-live")
    rows = {(s.method, s.iterations, s.crowd, model) for s in experiment.graphs for model in s.models}
    assert [sum(row[0] == method for row in rows) for method in ("end_to_end", "mcts")] == [4, 10]
    assert {row[1] for row in rows if row[2] == "collaborative"} == {10, 20}
    assert {section.mode for section in experiment.graphs} == {"paper"}


@pytest.mark.parametrize(
    ("name", "ablations"), [("cast-paper", ["no_space", "no_time", "no_space_time"]), ("cast-storyline", [])]
)
def test_each_cast_grid_has_every_model_on_the_same_splits(read, name, ablations):
    classifiers = read(name).classifiers.values()
    expected = [(model, "full") for model in get_args(ModelName) if model not in ("reader", "llm")]
    expected += [("cast", variant) for variant in ablations]
    assert sorted((spec.model, spec.variant) for spec in classifiers) == sorted(expected)
    assert len({(spec.train, spec.split) for spec in classifiers}) == 1
