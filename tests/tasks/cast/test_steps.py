import pickle
import shutil
import subprocess
import sys
from dataclasses import fields

import pytest
from pydantic import ValidationError

from knockon.data_contracts.experiment.tweets import ClassifierSpec
from tests.tasks.cast.pipeline import all_steps


def redone(before, after):
    known = {step.key for step in all_steps(before)}
    return sorted({step.stage for step in all_steps(after) if step.key not in known})


@pytest.mark.parametrize(
    ("changes", "stages"),
    [
        ({}, []),
        ({"revision": "newer"}, ["embeddings", "scoring", "training"]),
        ({"window_hours": 3}, ["scoring", "training"]),
        ({"trigger_weight": 0.5}, ["scoring", "training"]),
        ({"score": ["raw", "labelled"]}, []),
    ],
)
def test_a_change_redoes_only_what_depends_on_it(plan, changes, stages):
    assert redone(plan(), plan(**changes)) == stages


@pytest.mark.parametrize("use", ["score", "test"])
def test_an_added_corpus_does_not_retrain(plan, tmp_path, use):
    (tmp_path / "more.csv").write_text("id,text\n1,rain\n")
    stages = redone(plan(), plan({"more": tmp_path / "more.csv"}, **{use: "more"}))
    assert "scoring" in stages
    assert "training" not in stages


def test_content_counts_and_names_do_not(plan, labelled_file, tmp_path):
    moved = shutil.copy(labelled_file, tmp_path / "moved.jsonl")
    assert redone(plan(), plan({"renamed": moved}, train="renamed")) == []
    moved.write_text(moved.read_text().replace("Blizzard", "blizzard"))
    assert "training" in redone(plan(), plan({"renamed": moved}, train="renamed"))


def test_steps_are_distinct_pickle_and_need_only_earlier_groups(plan, labelled_file):
    steps = plan({"again": labelled_file}, test="again", seeds=[3, 4])
    earlier = set()
    for field in fields(steps):
        group = getattr(steps, field.name)
        assert all(need.key in earlier for step in group for need in step.needs)
        assert len({(step.stage, step.subject) for step in group}) == len(group)
        assert all(pickle.loads(pickle.dumps(step)).key == step.key for step in group)
        earlier |= {step.key for step in group}
    assert [s.subject for s in steps.scoring if "causal_links" in s.tables] == ["classifier cast, seed 3, corpus raw"]


def test_planning_imports_nothing_heavy():
    code = "import sys, knockon.tasks.cast.steps; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "transformers", "sklearn", "scipy", "pandas"} & set(modules.split())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"test": "a"}, "both train and test"),
        ({"heads": 7}, "multiple of heads"),
        ({"encoder": "./absent"}, "no folder at"),
        ({"train": []}, "at least 1"),
    ],
)
def test_a_faulty_classifier_section_is_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        ClassifierSpec(**{"train": "a"} | keys)


def test_a_local_encoder_is_relative_to_the_experiment_file(tmp_path):
    (tmp_path / "mine").mkdir()
    spec = ClassifierSpec.model_validate({"train": "a", "encoder": "mine"}, context={"folder": tmp_path})
    assert spec.encoder == str(tmp_path.resolve() / "mine")
