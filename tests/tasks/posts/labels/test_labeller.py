import duckdb
import polars as pl
import pytest

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.records import Part, RunRecord, now, write_record
from knockon.adapters.llm.backend import CallFailed
from knockon.adapters.llm.calls import CallStore
from knockon.adapters.warehouse.statements import sql_files
from knockon.data_contracts.errors import InputError
from knockon.data_contracts.tables.catalog import TABLES
from knockon.tasks.calls import call_steps, live_model
from knockon.tasks.publish.prune import prune
from tests.fakes import vllm_stand_in
from tests.fakes.llm_server import Fault

ALL = {"model": "llm", "tweets": 1000}
KNOWN = {
    "text": "rain flooded the yard",
    "events": [{"id": "a", "trigger": "flooded"}],
    "causal_relation": {"relation": False, "pairs": []},
}


def many(count):
    return [f"rain on day {number}" for number in range(count)]


def asked(study):
    return [body["messages"][-1]["content"] for body in study.server.requests]


def test_a_corpus_with_neither_labeller_nor_corrections_has_no_steps(study):
    study.write_tweets(many(1))
    assert study.plan() == []


def test_each_unlabelled_text_is_labelled_once_and_marked_with_its_model(study):
    study.write_tweets(["🌧 rain closed it", "🌧 rain closed it", KNOWN, KNOWN["text"], "hello", "rain " * 300])
    steps = study.run(study.plan(labeller=ALL))
    folder = steps[-1].folder
    assert sorted(asked(study)) == ["hello", "🌧 rain closed it"]
    assert study.labels(folder) == {0: (["rain", "closed"], ["rain>closed"]), 2: (["flooded"], []), 4: ([], [])}
    assert read(folder, "tweet_labels").rows() == [
        (study.id(0), "model", True, "org/tiny", "r1", 2, 1),
        (study.id(2), "file", False, None, None, 1, 0),
        (study.id(4), "model", True, "org/tiny", "r1", 0, 0),
    ]
    for name in ("tweets", "labelled_events", "labelled_links"):
        assert read(folder, name).schema == read(study.ingest("tweets.jsonl").labelled.folder, name).schema
    for step in steps:
        for table in step.tables:
            assert read(step.folder, table).schema == TABLES[table].schema(without=tuple(step.constants))


def test_the_labels_read_back_as_a_corpus(study):
    study.write_tweets(
        [
            {"text": "🌧 rain\nflooded &amp;amp; closed\u2028it", "lat": 29.5, "lon": -95.25, "place": "Katy, TX"},
            {"text": "RT @a: rain", "bounding_box": "(29.5, -95.25)"},
            "hello",
        ]
    )
    asking, merged = study.run(study.plan(labeller=ALL))
    file = study.workspace.root / asking.constants["file"]
    again = study.ingest(file).labelled
    assert file.read_text("utf-8").count('"labels": "model-labelled", "model_name": "org/tiny"') == 3
    to_the_second = pl.col("posted_at").dt.truncate("1s")
    assert read(again.folder, "tweets").rows() == read(merged.folder, "tweets").with_columns(to_the_second).rows()
    assert study.labels(again.folder) == study.labels(merged.folder)


def test_a_grown_corpus_or_sample_keeps_most_of_what_was_paid_for(study):
    study.write_tweets(many(200))
    study.label(labeller={"model": "llm", "tweets": 20})
    study.label(labeller={"model": "llm", "tweets": 25})
    assert len(asked(study)) == 25
    study.write_tweets(many(220)[::-1])
    assert len(study.labels(study.label(labeller={"model": "llm", "tweets": 25}))) == 25
    assert set(asked(study)[25:]) <= set(many(220)[200:])


def test_unusable_replies_and_refused_requests_are_recorded_and_label_nothing(study):
    answer = study.server.answer
    study.server.answer = lambda body: "Sure!" if body["messages"][-1]["content"] == "odd" else answer(body)
    study.server.fault = lambda body: Fault(400, "flagged") if body["messages"][-1]["content"] == "rude" else None
    study.write_tweets(["rain", "odd", "rude"])
    asking, merged = study.run(study.plan(labeller=ALL))
    _, odd, rude = read(asking.folder, "label_requests").sort("tweet_id").to_dicts()
    assert odd["call_id"] and odd["problem"] == "unreadable reply"
    assert rude["call_id"] is None and "flagged" in rude["problem"]
    assert list(study.labels(merged.folder)) == [0]

    study.write_tweets(["rude"])
    with pytest.raises(CallFailed, match="flagged"):
        study.label(labeller=ALL)


def test_a_passing_fault_is_not_kept_and_costs_one_more_request(study):
    study.write_tweets(many(4))
    study.server.faults.append(Fault(500))
    with pytest.raises(CallFailed, match="1 of 4 requests got no reply"):
        study.label(labeller=ALL)
    assert len(study.labels(study.label(labeller=ALL))) == 4
    assert len(asked(study)) == 5


def test_steps_share_a_budget_and_the_next_run_goes_on(study):
    study.write_tweets(many(4))
    study.write_tweets(many(8)[4:], "other.jsonl")
    plans = [study.plan(labeller=ALL), study.plan("other", "other.jsonl", labeller=ALL)]
    study.run(plans[0], calls=5)
    with pytest.raises(CallFailed, match="budget"):
        study.run(plans[1], calls=5)
    assert len(asked(study)) == 5
    study.run([*plans[0], *plans[1]], "run-2", calls=5)
    store = CallStore(study.workspace.calls)
    assert [store.spent_by(run_id)[0] for run_id in ("run-1", "run-2")] == [5, 3]


def test_vllm_is_started_on_the_steps_gpus(study, monkeypatch):
    monkeypatch.setenv("KNOCKON_VLLM", str(vllm_stand_in.install(study.folder)))
    monkeypatch.setenv("STAND_IN_RECORD", str(study.folder / "starts"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6")
    study.models["llm"] = {"name": "org/tiny", "revision": "c0" * 20, "serve": "vllm", "gpus": 2}
    study.write_tweets(many(2))
    asking, _ = study.run(study.plan(labeller=ALL))
    assert read(asking.folder, "label_requests")["call_id"].count() == 2
    assert [start["CUDA_VISIBLE_DEVICES"] for start in vllm_stand_in.starts(study.folder / "starts")] == ["4,5"]


def test_a_call_that_two_corpora_share_is_published_once(study):
    study.write_tweets(many(2))
    study.write_tweets(many(3), "other.jsonl")
    steps = study.run([*study.plan(labeller=ALL), *study.plan("other", "other.jsonl", labeller=ALL)])
    [calls] = study.run(call_steps(steps, study.workspace))
    rows = read(calls.folder, "llm_calls")
    assert rows.schema == TABLES["llm_calls"].schema(without=tuple(calls.constants))
    assert len(rows) == rows["call_id"].n_unique() == len(asked(study)) == 3


def test_pruning_keeps_the_replies_behind_kept_labels(study):
    for number, tweets in enumerate((many(3), many(5)[2:]), 1):
        study.write_tweets(tweets)
        steps = study.run(study.plan(labeller=ALL))
        [calls] = study.run(call_steps(steps, study.workspace))
        folders = [step.folder.relative_to(study.workspace.root).as_posix() for step in (*steps, calls)]
        record = RunRecord(number=number, experiment="s", started_at=now(), settings="{}", versions={}, folders=folders)
        record.results_run_id = record.run_id
        record.parts = [Part(table="llm_calls", path=f"{folders[-1]}/llm_calls.parquet", labels=dict(calls.constants))]
        write_record(study.workspace, record)
    assert prune(study.workspace, keep=1, replies=True, dry_run=False).replies == 2
    left = CallStore(study.workspace.calls).scan().collect()
    assert set(left["call_id"]) == set(read(steps[0].folder, "label_requests")["call_id"])


def test_a_model_that_generates_nothing_cannot_label(study):
    study.write_tweets(many(1))
    study.models["old"] = {"chains": {"mine": "tweets.jsonl"}}
    experiment = study.experiment(pairs={"mine": {"path": "tweets.jsonl"}})
    with pytest.raises(InputError, match="generates nothing"):
        live_model("old", "corpora.storm.labeller", experiment, study.identities)


def test_the_checks_find_what_breaks_them():
    tables = {
        "tweets": "(VALUES ('c', '1', true), ('c', '2', true), ('d', '2', true)) AS t(corpus, tweet_id, labelled)",
        "tweet_labels": "(VALUES ('c', '1'), ('c', '3')) AS t(corpus, tweet_id)",
        "label_requests": "(VALUES ('c', '1', 'a'), ('c', '2', 'b'), ('c', '3', NULL)) AS t(corpus, tweet_id, call_id)",
        "llm_calls": "(VALUES ('a')) AS t(call_id)",
        "pairs": "(VALUES ('d', 'p'), ('d', 'q'), ('own', 'q')) AS t(dataset, pair_id)",
        "cascade_pairs": "(VALUES ('d', 'p', 1, NULL), ('d', 'q', 2, 'repeat')) AS t(dataset, pair_id, rank, problem)",
    }
    with duckdb.connect() as database:
        for name, rows in tables.items():
            database.execute(f"CREATE TABLE {name} AS FROM {rows}")
        for name, broken in {
            "tweet_labels__are_those_of_the_labelled_tweets": [("c", "2"), ("c", "3")],
            "label_requests__calls_are_stored": [("c", "2", "b")],
            "cascade_pairs__each_pair_has_one_cascade": [("d", "q")],
        }.items():
            assert sorted(database.sql(sql_files("checks")[name]).fetchall()) == broken
