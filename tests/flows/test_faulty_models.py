"""A model's bad night is never kept as a result, and takes no good rows away."""

import json

import pytest

from tests.fakes.answers import plausible_answer
from tests.fakes.llm_server import FakeServer, Fault
from tests.project import PAIRS

N = len(PAIRS)
REFUSAL = "I'm sorry, but I can't help with that."
LABELS = json.dumps({"events": ["rain", "closed"], "links": [["rain", "closed"]]})


@pytest.fixture
def study(project, llm):
    project.serve("a", llm, retries=0)
    project.settings["graphs"] = [{"models": ["a"]}]
    return project


def is_about(body, word):
    return word in body["messages"][-1]["content"]


def graphs(project):
    return project.sql(
        "SELECT model_revision, m.stale, count(*) FROM graph_metrics m JOIN setups USING (setup_id) "
        "GROUP BY ALL ORDER BY ALL"
    )


def test_a_night_of_unusable_replies_fails_the_model_and_is_asked_again(study, llm):
    study.run()
    study.serve("a", llm, revision="2", retries=0)
    for nonsense in (None, "!" * 200, REFUSAL):
        llm.reset()
        llm.answer = lambda _, nonsense=nonsense: nonsense
        study.run(expect=1)
        assert len(llm.requests) == N
        assert study.value("SELECT count(*) FROM pair_failures WHERE will_retry") == N
        assert graphs(study) == [("1", True, N)]
    llm.answer = plausible_answer
    study.run()
    assert graphs(study) == [("2", False, N)]


@pytest.mark.parametrize("useless", [REFUSAL, ""])
def test_one_useless_reply_is_a_result_until_the_user_asks_again(study, llm, useless):
    llm.answer = lambda body: useless if is_about(body, "asthma") else plausible_answer(body)
    study.run()
    assert study.sql("SELECT will_retry FROM pair_failures") == [(False,)]
    llm.answer = plausible_answer
    llm.reset()
    study.run()
    assert llm.requests == []

    assert study.knockon("run", study.file, "--retry-failed").status == 0
    assert [is_about(body, "asthma") for body in llm.requests] == [True]
    assert graphs(study) == [("1", False, N)]
    assert study.sql("SELECT count(*), count(*) FILTER (reply = ?) FROM llm_calls", useless) == [(N, 0)]


def test_earlier_graphs_stay_as_stale_until_each_is_replaced(study, llm):
    study.write_csv("reference.csv", [("drought", "food prices")])
    study.settings["reference"] = {"known": {"path": "reference.csv"}}
    study.settings["graphs"][0]["matchers"] = ["fuzzy"]
    study.run()
    tables = ["graph_edges", "chains", "graph_calls", "llm_calls", "link_verdicts"]
    before = study.results(tables, without=["run_id", "stale"])

    with FakeServer() as gone:
        study.serve("a", gone, revision="2")
    assert "stale" in study.run(expect=1).out
    assert "is stale" in study.knockon("explain", *PAIRS[0]).out
    assert graphs(study) == [("1", True, N)]
    assert study.results(tables, without=["run_id", "stale"]) == before
    assert study.sql("SELECT model_revision, stale FROM setups ORDER BY 1") == [("1", True), ("2", False)]

    study.serve("a", llm, revision="2")
    llm.fault = lambda body: Fault(400, "content filter") if is_about(body, "asthma") else None
    study.run(expect=1)
    assert graphs(study) == [("1", True, 1), ("2", False, N - 1)]
    assert "is unchanged" in study.run(expect=1).out

    llm.fault = None
    study.run()
    assert graphs(study) == [("2", False, N)]
    assert study.value("SELECT count(*) FROM setups") == 1


def test_a_budget_that_runs_out_in_labelling_publishes_what_is_whole(project, llm):
    llm.answer = lambda _: LABELS
    tweets = [(f"90123456789012345{number}", f"rain closed road {number}") for number in range(8)]
    project.write_csv("tweets.csv", tweets[:4], ("tweet_id", "text"))
    project.record_chains("m", {PAIRS[0]: [[PAIRS[0][0], "damage", PAIRS[0][1]]]})
    project.serve("big", llm)
    project.settings |= {
        "corpora": {"a": {"path": "tweets.csv", "labeller": {"model": "big"}}},
        "graphs": [{"models": ["m"]}],
        "budget": {"calls": 3},
    }
    assert "budget" in project.run(expect=1).out
    assert project.value("SELECT count(*) FROM graph_metrics") == 1
    project.run()
    assert project.value("SELECT count(*) FROM tweet_labels") == 4

    # The corpus keeps its earlier labels, and the graphs move on.
    project.write_csv("tweets.csv", tweets, ("tweet_id", "text"))
    project.record_chains("m", {pair: [[pair[0], "damage", pair[1]]] for pair in PAIRS})
    project.run(expect=1)
    counts = "SELECT (SELECT count(*) FROM tweet_labels), (SELECT count(*) FROM graph_metrics)"
    assert project.sql(counts) == [(4, N)]
    project.run()
    assert project.sql(counts) == [(8, N)]
    assert len(llm.requests) == 8
    assert [status for (status,) in project.sql("SELECT status FROM runs ORDER BY run_id")] == 2 * [
        "incomplete",
        "succeeded",
    ]
