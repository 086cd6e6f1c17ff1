import pickle
import shutil
import subprocess
import sys

import pytest
from pydantic import ValidationError

from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.readers.experiment_file import validated
from knockon.data_contracts.experiment.classifiers import ClassifierSpec
from knockon.data_contracts.experiment.experiment import Experiment
from tests.fakes.planned import Planned

SCORING = {"scoring", "coverage_counts", "coverage", "stated_links", "cascades", "cascade_chains"}
IMPACTS = {"wordings", "matches", "event_types", "main_storm", "impacts", "impact_summary"}
TRAINING = {"training", "testing", "raw_text_testing", "intervals", *SCORING}


def redone(before, after):
    known = {step.key for step in before.run("surveys").steps}
    return {step.stage for step in after.run("surveys").steps if step.key not in known}


@pytest.mark.parametrize(
    ("changes", "stages"),
    [
        ({}, set()),
        ({"encoder": "sentence-transformers/all-MiniLM-L6-v2"}, {"embeddings", *TRAINING}),
        ({"window_hours": 3}, TRAINING),
        ({"ablate": "space"}, TRAINING),
        ({"score": ["raw", "labelled"]}, IMPACTS | SCORING),
        ({"cross_tweet_links": True}, set()),
    ],
)
def test_a_change_redoes_only_what_depends_on_it(plan, changes, stages):
    assert redone(plan(), plan(**changes)) == stages


@pytest.mark.parametrize(("use", "stage"), [("score", "scoring"), ("test", "testing")])
def test_an_added_corpus_does_not_retrain(plan, tmp_path, use, stage):
    (tmp_path / "more.csv").write_text("id,text\n1,rain\n")
    stages = redone(plan(), plan({"more": tmp_path / "more.csv"}, **{use: "more"}))
    assert stage in stages
    assert "training" not in stages


def test_content_counts_and_names_do_not(plan, labelled_file, tmp_path):
    moved = shutil.copy(labelled_file, tmp_path / "moved.jsonl")
    assert redone(plan(), plan({"renamed": moved}, train="renamed")) == {"published_posts"}
    moved.write_text(moved.read_text().replace("Blizzard", "blizzard"))
    assert "training" in redone(plan(), plan({"renamed": moved}, train="renamed"))


def test_steps_pickle_have_titles_and_only_the_first_seed_scores(plan, labelled_file):
    steps = plan({"again": labelled_file}, test="again", seeds=[3, 4])
    assert all(step.title and pickle.loads(pickle.dumps(step)).key == step.key for step in steps.steps)
    assert [s.subject for s in steps.steps if "causal_links" in s.tables] == ["classifier cast, seed 3, corpus raw"]


def test_planning_imports_nothing_heavy():
    code = "import sys, knockon.flows.train_and_score; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "transformers", "sklearn", "scipy", "pandas", "simplemma", "onnxruntime", "prefect"} & set(
        modules.split()
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"test": "a"}, "both train and test"),
        ({"heads": 7}, "multiple of heads"),
        ({"encoder": "./absent"}, "no folder at"),
        ({"train": [], "model": "cast"}, "name labelled corpora under train"),
        ({"train": []}, "name corpora under score"),
        ({"model": "svm", "heads": 4}, "svm has no heads"),
        ({"saved": "."}, "not trained again. Remove train"),
        ({"split": "corpus"}, "Name one under test"),
        ({"split": "topic", "score": "b"}, "a model for each fold"),
    ],
)
def test_a_faulty_classifier_section_is_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        ClassifierSpec(**{"train": "a"} | keys)


def test_a_local_encoder_is_relative_to_the_experiment_file(tmp_path):
    (tmp_path / "mine").mkdir()
    spec = ClassifierSpec.model_validate({"train": "a", "encoder": "mine"}, context={"folder": tmp_path})
    assert spec.encoder == str(tmp_path.resolve() / "mine")


def test_steps_that_differ_only_in_their_inputs_are_both_planned(labelled_file, tmp_path):
    section = {"model": "word_prior", "train": "labelled", "split": "topic"}
    values = {
        "name": "study",
        "corpora": {"labelled": {"path": labelled_file}},
        "classifiers": {"halves": section | {"folds": 2}, "thirds": section | {"folds": 3}},
    }
    steps = Planned(validated(Experiment, values, "study"), Workspace(tmp_path))
    assert len({step.subject for step in steps.of("splits")}) == 5
