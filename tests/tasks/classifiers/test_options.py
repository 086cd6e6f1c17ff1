"""Searching for settings, starting from another classifier, pinned encoders, and unlabelled neighbours."""

import json

import polars as pl
import pytest
import torch
from safetensors.torch import load_file

from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.readers.experiment_file import validated
from knockon.data_contracts.errors import InputError
from knockon.data_contracts.experiment.experiment import Experiment
from knockon.tasks.classifiers.steps import ClassifierPlanner
from tests.fakes.planned import Planned
from tests.tasks.classifiers.conftest import EXAMPLE


def experiment(corpora=(), **classifiers):
    files = {"a": EXAMPLE / "tweets.jsonl", "b": EXAMPLE / "tweets.jsonl", **dict(corpora)}
    sections = {name: {"path": path} for name, path in files.items()}
    models = {"m": {"name": "org/m"}}
    return validated(Experiment, {"name": "x", "corpora": sections, "models": models, "classifiers": classifiers}, "x")


def stored(planned, stage, name):
    [step] = [s for s in planned.steps if s.stage == stage and s.constants.get("classifier") == name]
    return step.folder


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"llm": "n", "test": "a"}, "no model is named 'n'"),
        ({"llm": "m"}, "name corpora"),
        ({"llm": "m", "test": "a", "seeds": [1, 2]}, "not trained. Remove seeds"),
        ({"llm": "m", "model": "cast", "test": "a"}, "leave model out"),
        ({"train": "a", "search": {"window_hours": [1, 2]}}, "cannot try window_hours"),
        ({"train": "a", "search": {"dropout": [0.1, 2]}}, "less than 1"),
        ({"train": "a", "search": {"neighbours": list(range(28))}}, "limit is 27"),
        ({"train": "b", "start": "first"}, "on which this one is tested"),
        ({"train": "a", "start": "first", "hidden_size": 32}, "another hidden_size"),
        ({"train": "a", "start": "c"}, "no start"),
        ({"train": "a", "model": "svm", "unlabelled_neighbours": True}, "by itself"),
        ({"train": "a", "model": "word_prior", "encoder_revision": "v1"}, "has no encoder"),
    ],
)
def test_what_cannot_work_is_refused(section, message):
    with pytest.raises(InputError, match=message):
        experiment(first={"train": "b"}, c=section)


def test_an_encoders_revision_can_be_pinned():
    spec = experiment(c={"train": "a", "encoder_revision": "v1"}).classifiers["c"]
    planner = ClassifierPlanner(None, "c", spec, {}, lambda _, revision: f"the commit of {revision}")
    assert planner.encoder.revision == "the commit of v1"


def test_search_start_and_unlabelled_neighbours(tmp_path, small_encoder):
    records = [json.loads(line) for line in (EXAMPLE / "tweets.jsonl").read_text("utf-8").splitlines()]
    bare = [{"id": f"u{n}", "text": f"Flood {n} shut roads", "date": r["date_str"]} for n, r in enumerate(records)]
    (tmp_path / "bare.jsonl").write_text("\n".join(map(json.dumps, bare)))
    usual = {"encoder": small_encoder, "max_epochs": 4, "hidden_size": 32}
    settings = experiment(
        {"a": [EXAMPLE / "tweets.jsonl", tmp_path / "bare.jsonl"]},
        searched=usual | {"train": "a", "search": {"learning_rate": [1e-9, 0.01]}},
        first=usual | {"train": "b", "seeds": [5]},
        started=usual | {"train": "a", "start": "first", "learning_rate": 1e-9},
        dense=usual | {"train": "a", "learning_rate": 0.01, "unlabelled_neighbours": True},
    )
    planned = Planned(settings, Workspace(tmp_path / "home")).run()

    trials = pl.read_parquet(stored(planned, "search", "searched") / "search_trials.parquet")
    assert trials["is_chosen"].to_list() == [False, True]
    described = {
        name: json.loads((stored(planned, "training", name) / "classifier.json").read_text())
        for name in ("searched", "dense")
    }
    assert described["searched"]["settings"] == described["dense"]["settings"]

    weights = {
        name: load_file(stored(planned, "training", name) / "model.safetensors")["project_events.weight"]
        for name in settings.classifiers
    }
    assert torch.allclose(weights["started"], weights["first"], atol=1e-5)
    assert not torch.allclose(weights["dense"], weights["searched"], atol=1e-5)
    # Neighbours are neither trained on nor tested.
    assert described["searched"]["training_pairs"] == described["dense"]["training_pairs"]
    links = [pl.read_parquet(stored(planned, "testing", name) / "causal_links.parquet") for name in described]
    assert links[0]["cause_event_id"].to_list() == links[1]["cause_event_id"].to_list()
