import pytest

from knockon.adapters.readers.experiment_file import read_experiment
from knockon.data_contracts.errors import InputError
from knockon.examples import EXAMPLE, STARTER

PAIRS = '[pairs.p]\npath = "pairs.csv"\n'
MODEL = '[models.smol]\nname = "org/smol"\n'
RECORDED = '[models.old.chains]\np = "pairs.csv"\n'


def read(folder, text):
    (folder / "pairs.csv").write_text("cause,effect\na,b\n")
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return read_experiment(folder / "study.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[pair.p]\npath = "pairs.csv"', "pair: unknown key. Did you mean 'pairs'?"),
        (PAIRS + "limt = 3", "pairs.p.limt: unknown key. Did you mean 'limit'?"),
        (PAIRS + MODEL + '[[graphs]]\nmodels = "smol"\nIterations = 2', "graphs[1].Iterations: unknown key. Did"),
        (PAIRS + MODEL + '[[graphs]]\nmodels = "smol"\nprompts.usr = "x"', "Did you mean 'user'?"),
        ("[compute]\nworker = 2", "compute.worker: unknown key. Did you mean 'workers'?"),
        ('[pairs.p]\npath = "absent.csv"', "pairs.p.path: no file at"),
        ('[pairs.p]\npath = "~absent.csv"', "pairs.p.path: no file at"),
        ('[models.m]\nname = "~absent/model"', "models.m.name: no folder at"),
        ('[pairs.p]\ncascades = "c"\nmodle = "m"', "pairs.p.modle: unknown key. Did you mean 'model'?"),
        ("[pairs.p]\nlimit = 2", "pairs.p.path: this key is missing"),
        ('[pairs]\npath = "pairs.csv"', "[pairs.NAME]"),
        ("[pairs.p]\npath = pairs.csv", "line 2"),
        (PAIRS + MODEL + '[graphs]\nmodels = "smol"', "[[graphs]], with two brackets"),
        (PAIRS + MODEL + '[[graphs]]\nmodels = "small"', "no model or crowd is named 'small'. Did you mean 'smol'?"),
        (PAIRS + MODEL + '[[graphs]]\nmodels = "smol"\nmethod = "tree"', "'end_to_end', 'chains' or 'mcts'"),
        (PAIRS + MODEL + '[[graphs]]\nmodels = "smol"\ncrowd = "collaborative"', 'Set method = "mcts"'),
        (PAIRS + MODEL + '[[graphs]]\nmodels = "smol"\nmin_agreement = 2', "more than the members of 'smol'"),
        (PAIRS + RECORDED + '[[graphs]]\nmodels = "old"\nmethod = "mcts"', "generates nothing"),
        (MODEL + '[[graphs]]\nmodels = "smol"', "Add a [pairs.NAME] section"),
        (MODEL + '[crowds]\nsmol = ["smol"]', "a model has this name too"),
        ('[classifiers.c]\ntrain = "harvey"', "classifiers.c.train: no corpus is named 'harvey'"),
        ("x = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(InputError) as error:
        read(tmp_path, text)
    assert str(error.value).startswith(str(tmp_path / "study.toml"))
    assert message in str(error.value)


def test_paths_are_relative_to_the_file_and_may_be_globs_lists_or_folders(tmp_path):
    folder = tmp_path / "study [old]"
    (folder / "more").mkdir(parents=True)
    for name in ("more/b.csv", "more/a.csv", "more/.DS_Store"):
        (folder / name).touch()
    experiment = read(folder, '\ufeff[pairs.p]\npath = ["*.csv", "more", "pairs.csv"]')
    assert experiment.name == "study"
    assert [path.name for path in experiment.pairs["p"].path] == ["pairs.csv", "a.csv", "b.csv"]


@pytest.mark.parametrize("path", [EXAMPLE, STARTER])
def test_the_bundled_experiments_are_valid(path):
    assert read_experiment(path).graphs
