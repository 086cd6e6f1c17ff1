import pickle
import shutil
import subprocess
import sys
from itertools import groupby

import polars as pl
import pytest
from pydantic import ValidationError

from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.llm.identities import Identities
from knockon.adapters.readers.experiment_file import validated
from knockon.data_contracts.experiment.classifiers import ClassifierSpec
from knockon.data_contracts.experiment.experiment import Experiment
from knockon.flows.tweet_steps import ACTIVITIES, tweet_steps

SCORING = {"scoring", "coverage", "cascades"}
TRAINING = {"training", "testing", "raw_text_testing", "evidence", *SCORING}


def redone(before, after):
    known = {step.key for step in before.steps}
    return {step.stage for step in after.steps if step.key not in known}


@pytest.mark.parametrize(
    ("changes", "stages"),
    [
        ({}, set()),
        ({"encoder": "sentence-transformers/all-MiniLM-L6-v2"}, {"embeddings", *TRAINING}),
        ({"window_hours": 3}, TRAINING),
        ({"ablate": "space"}, TRAINING),
        ({"score": ["raw", "labelled"]}, {"events", "embeddings", *SCORING}),
        ({"cross_tweet_links": True}, {"cross_tweet_links"}),
    ],
)
def test_a_change_redoes_only_what_depends_on_it(plan, changes, stages):
    assert redone(plan(), plan(**changes)) == stages


@pytest.mark.parametrize(("use", "stage"), [("score", "scoring"), ("test", "testing")])
def test_an_added_corpus_does_not_retrain(plan, tmp_path, use, stage):
    (tmp_path / "more.csv").write_text("id,text\n1,rain\n")
    stages = redone(plan(), plan({"more": tmp_path / "more.csv"}, **{use: "more"}))
    assert stage in stages
    assert not {"training", "tagger"} & stages


def test_the_starter_corpus_needs_no_section(plan):
    steps = plan(train="starter")
    [ingest] = [step for step in steps.of("tweets") if step.constants["corpus"] == "starter"]
    ingest.run()
    counts = pl.read_parquet(ingest.folder / "source_rows.parquet", glob=False).row(0, named=True)
    assert counts["kept"] == counts["rows_read"] >= 1000


def test_content_counts_and_names_do_not(plan, labelled_file, tmp_path):
    moved = shutil.copy(labelled_file, tmp_path / "moved.jsonl")
    assert redone(plan(), plan({"renamed": moved}, train="renamed")) == set()
    moved.write_text(moved.read_text().replace("Blizzard", "blizzard"))
    assert "training" in redone(plan(), plan({"renamed": moved}, train="renamed"))


def test_steps_are_distinct_pickle_and_need_only_earlier_groups(plan, labelled_file):
    steps = plan({"again": labelled_file}, test="again", seeds=[3, 4])
    earlier = set()
    for _, activity in groupby(steps.steps, key=lambda step: ACTIVITIES[step.stage]):
        group = list(activity)
        assert all(need.key in earlier for step in group for need in step.needs)
        assert all(pickle.loads(pickle.dumps(step)).key == step.key for step in group)
        earlier |= {step.key for step in group}
    assert [s.subject for s in steps.steps if "causal_links" in s.tables] == ["classifier cast, seed 3, corpus raw"]


def test_planning_imports_nothing_heavy():
    code = "import sys, knockon.flows.tweet_steps; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "transformers", "sklearn", "scipy", "pandas"} & set(modules.split())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"test": "a"}, "both train and test"),
        ({"heads": 7}, "multiple of heads"),
        ({"encoder": "./absent"}, "no folder at"),
        ({"train": []}, "name labelled corpora under train"),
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
        "corpora": {"labelled": {"path": labelled_file, "place_model": ""}},
        "classifiers": {"halves": section | {"folds": 2}, "thirds": section | {"folds": 3}},
    }
    workspace = Workspace(tmp_path)
    steps = tweet_steps(validated(Experiment, values, "study"), workspace, Identities(workspace))
    assert {need.key for step in steps.steps for need in step.needs} <= {step.key for step in steps.steps}
    assert len({step.subject for step in steps.of("splits")}) == 5
