"""Experiment files that were written for 0.1.0."""

import pytest
import tomli_w

from knockon.adapters.progress import listening
from knockon.adapters.readers.experiment_file import read_experiment


def read(tmp_path, classifier, corpus="storm", **keys):
    (tmp_path / "posts.csv").write_text("id,text\n1,rain\n")
    values = {"corpora": {corpus: {"path": "posts.csv", **keys}}, "classifiers": {"c": {"score": corpus, **classifier}}}
    (tmp_path / "old.toml").write_text(tomli_w.dumps(values))
    notices = []
    with listening(notices.append):
        return read_experiment(tmp_path / "old.toml"), notices


def test_keys_that_the_reader_replaced_are_named_and_passed_over(tmp_path):
    experiment, notices = read(tmp_path, {"train": "storm", "tagger": "a/b"}, triggers="patterns", place_model="")
    assert (experiment.classifiers["c"].model, len(notices)) == ("cast", 3)
    assert "corpora.storm.place_model" in notices[1]


@pytest.mark.parametrize(
    ("section", "model", "train"),
    [
        ({"model": "cast_tuned", "train": "starter", "max_epochs": 1}, "reader", ()),
        ({"model": "cast_tuned", "train": ["starter", "storm"], "heads": 4}, "reader", ("storm",)),
        ({"model": "svm", "train": ["starter", "storm"]}, "svm", ("starter", "storm")),
    ],
)
def test_the_starter_corpus_gives_way_and_says_so(tmp_path, section, model, train):
    experiment, [notice] = read(tmp_path, section)
    assert (experiment.classifiers["c"].model, experiment.classifiers["c"].train) == (model, train)
    assert "starter" in notice


def test_a_corpus_of_the_users_own_may_be_named_starter(tmp_path):
    experiment, notices = read(tmp_path, {"train": "starter"}, corpus="starter")
    assert (experiment.classifiers["c"].model, notices) == ("cast", [])
