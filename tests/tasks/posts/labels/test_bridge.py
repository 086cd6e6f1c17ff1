import json
import re

import polars as pl
import pytest

from knockon.adapters.lake.frames import read
from knockon.adapters.llm.backend import CallFailed
from knockon.adapters.progress import listening
from knockon.adapters.readers.relations import pair_hash
from knockon.data_contracts.experiment.labels import CascadePairs
from knockon.data_contracts.tables.catalog import TABLES
from knockon.tasks.calls import call_steps
from knockon.tasks.graphs.bridge import bridge_step
from knockon.tasks.step import Step

PHRASES = {"harvey": "hurricane", "storm": "The Hurricane", "close": "road closures", "flood": "flooding"}


def bridge(study, cascades, limit):
    def restate(body):
        ends = re.search(r"Cause: (.*)\nEffect: (.*)", body["messages"][-1]["content"]).groups()
        return json.dumps(dict(zip(("cause", "effect"), map(PHRASES.get, ends), strict=True)))

    schema = {"cause": pl.String, "effect": pl.String, "tweets": pl.UInt32, "examples": pl.List(pl.String)}
    rows = pl.DataFrame([(a, b, 9, [f"{a}\nthen {b} https://t.co/x"]) for a, b in cascades], schema, orient="row")
    source = Step(
        study.workspace.lake, "cascades", 1, "storm", {}, lambda f: rows.write_parquet(f / "strongest_cascades.parquet")
    )
    source.run()
    study.server.answer = restate
    spec = CascadePairs(cascades="storm", model="llm", limit=limit)
    [step] = study.run([bridge_step("found", spec, source, study.experiment(), study.workspace, study.identities)])
    for table in step.tables:
        assert read(step.folder, table).schema == TABLES[table].schema(without=tuple(step.constants))
    return step


def test_skipped_cascades_are_recorded_and_make_way_for_weaker_ones(study):
    cascades = [("harvey", "flood"), ("storm", "flood"), ("lol", "flood"), ("flood", "close"), ("harvey", "close")]
    step = bridge(study, cascades, limit=2)
    first, second = pair_hash("hurricane", "flooding"), pair_hash("flooding", "road closures")
    assert read(step.folder, "pairs").rows() == [
        (first, "hurricane", "flooding", "positive"),
        (second, "flooding", "road closures", "positive"),
    ]
    assert read(step.folder, "cascade_pairs", "rank", "cascade_cause", "pair_id", "problem").rows() == [
        (1, "harvey", first, None),
        (2, "storm", first, "it repeats the pair of a stronger cascade"),
        (3, "lol", None, "the cause null is not a short, plain phrase"),
        (4, "flood", second, None),
    ]
    assert read(step.folder, "source_rows").rows() == [(5, 2, 1, 1, 1)]
    assert read(step.folder, "rejected_rows", "line", "raw").rows() == [(3, "lol → flood")]
    questions = [body["messages"][-1]["content"] for body in study.server.requests]
    assert "Tweet: flood then close\nCause: flood\nEffect: close" in questions
    [calls] = study.run(call_steps([step], study.workspace))
    assert len(read(calls.folder, "llm_calls")) == len(questions) == 4


def test_a_useless_model_is_asked_only_so_often_and_has_failed(study):
    with pytest.raises(CallFailed, match="10 of its 10 answers are unusable"):
        bridge(study, [(f"lol{number}", "flood") for number in range(30)], limit=1)
    assert len(study.server.requests) == 10


def test_too_few_cascades_are_warned_of(study):
    events = []
    with listening(events.append):
        bridge(study, [("harvey", "flood"), ("lol", "flood")], limit=2)
    assert any("gave 1 of the 2 pairs" in str(event) for event in events)


def test_no_cascades_give_no_pairs_and_no_request(study):
    assert read(bridge(study, [], limit=3).folder, "pairs").is_empty()
    assert not study.server.requests
