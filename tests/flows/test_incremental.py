"""A run does exactly the work that a change calls for, and `plan` foretells it."""

from collections import Counter

import pytest

from tests.fakes.llm_server import FakeServer, Fault
from tests.project import PAIRS

N = len(PAIRS)


@pytest.fixture
def study(project, llm):
    project.serve("a", llm)
    project.serve("b", llm)
    project.write_csv("reference.csv", [("drought", "crop failure"), ("crop failure", "food prices")])
    project.settings |= {
        "reference": {"known": {"path": "reference.csv"}},
        "crowds": {"both": ["a", "b"]},
        "graphs": [{"method": "chains", "models": ["a", "b", "both"]}],
    }
    return project


def rerun(project, server, expect=0):
    """The plan and the requests by model, once it is checked that the two agree."""
    server.reset()
    plan = project.plan()
    assert server.headers == []
    project.run(expect)
    assert sum(work["calls"] for work in plan) == len(server.requests)
    return plan, Counter(request["model"] for request in server.requests)


def graphs_in(plan):
    return {w["subject"].split()[0]: (w["pairs"], w["why"]) for w in plan if w["stage"] == "graphs"}


def test_each_change_costs_only_what_it_must(study, llm):
    plan, asked = rerun(study, llm)
    assert asked == {"org/a": N, "org/b": N}
    assert graphs_in(plan) == dict.fromkeys(["a", "b", "both"], (N, "new"))
    first = study.results()

    assert rerun(study, llm) == ([], {})
    assert llm.probes == []
    with FakeServer() as moved:
        study.serve("a", moved, max_concurrency=3)
        assert rerun(study, moved) == ([], {})
        assert moved.probes == []
    assert study.results() == first

    study.serve("a", llm, name="org/a2", revision="2")
    plan, asked = rerun(study, llm)
    assert asked == {"org/a2": N}
    assert graphs_in(plan) == dict.fromkeys(["a", "both"], (N, "changed: model"))
    changed = study.sql(
        """
        WITH old AS (SELECT model, pair_id, cause, effect FROM history.graph_edges WHERE run_id = 'run-000001'),
             new AS (SELECT model, pair_id, cause, effect FROM graph_edges)
        SELECT DISTINCT model FROM ((FROM old EXCEPT FROM new) UNION (FROM new EXCEPT FROM old)) ORDER BY 1
        """
    )
    assert changed == [("a",), ("both",)]
    assert study.sql("SELECT model, calls, new_calls FROM token_use ORDER BY 1") == [("a", N, N), ("b", N, 0)]

    study.write_csv("pairs.csv", [("frost", "burst pipes"), *PAIRS])
    plan, asked = rerun(study, llm)
    assert asked == {"org/a2": 1, "org/b": 1}
    assert graphs_in(plan) == dict.fromkeys(["a", "b", "both"], (1, "changed: pairs"))

    study.write_csv("reference.csv", [("frost", "ice")])
    plan, asked = rerun(study, llm)
    assert asked == {}
    assert {work["stage"] for work in plan} == {"reference_pairs", "verdicts", "event_matches"}

    study.settings["graphs"][0]["mode"] = "paper"
    assert rerun(study, llm)[1] == {}
    assert study.value("SELECT count(DISTINCT run_id) FROM history.graph_metrics") == 5


def test_a_failed_pair_is_tried_again_and_sinks_no_other(study, llm):
    def refuse(body):
        unwanted = body["model"] == "org/a" and "asthma" in body["messages"][-1]["content"]
        return Fault(400, "content filter") if unwanted else None

    llm.fault = refuse
    assert "content filter" in study.run(expect=1).out
    failures = study.sql("SELECT model, reason FROM pair_failures WHERE will_retry ORDER BY 1")
    assert [(model, "content filter" in reason) for model, reason in failures] == [("a", True), ("both", True)]
    assert study.value("SELECT count(*) FROM graph_metrics") == 3 * N - 2
    assert "content filter" in study.knockon("status").out

    llm.fault = None
    plan, asked = rerun(study, llm)
    assert asked == {"org/a": 1}
    assert graphs_in(plan)["a"] == (1, "unfinished in the last run")
    assert study.sql("SELECT status FROM runs ORDER BY run_id") == [("incomplete",), ("succeeded",)]


def test_a_dead_model_fails_only_itself_and_its_crowds(study):
    with FakeServer() as gone:
        study.serve("b", gone)
    study.run(expect=1)
    assert study.sql("SELECT DISTINCT model FROM graph_metrics") == [("a",)]
    assert study.sql("SELECT model, count(*) FROM pair_failures GROUP BY 1 ORDER BY 1") == [("b", N), ("both", N)]


def test_a_budget_stops_a_run_and_the_next_goes_on(study, llm):
    with FakeServer() as other:
        study.serve("b", other)
        study.settings["budget"] = {"calls": N + 1}
        assert "budget" in study.run(expect=1).out
        assert len(llm.requests) + len(other.requests) == N + 1
        study.run()
        assert len(llm.requests) + len(other.requests) == 2 * N
    assert study.sql("SELECT new_calls FROM runs ORDER BY run_id") == [(N + 1,), (N - 1,)]


def test_searches_share_their_calls_and_crowds_their_members_graphs(study, llm):
    study.serve("a", llm, max_concurrency=3)
    study.settings["graphs"] = [{"method": "mcts", "iterations": 4, "models": ["a", "b"]}]
    study.run()
    assert llm.peak_concurrency <= 3
    assert study.sql("SELECT DISTINCT bans_applied FROM setups") == [(True,)]

    llm.reset()
    study.settings["graphs"] = [{"method": "mcts", "iterations": 2, "models": ["a", "b", "both"]}]
    assert rerun(study, llm)[1] == {}

    study.settings["graphs"] = [
        {"method": "mcts", "iterations": 4, "models": ["both"], "crowd": "collaborative"},
        {"method": "end_to_end", "models": ["a"], "seeds": [1, 2]},
    ]
    study.run()
    assert study.sql("SELECT DISTINCT unnest(models) FROM graph_edges WHERE model = 'both' ORDER BY 1") == [
        ("a",),
        ("b",),
    ]
    assert study.value("SELECT count(*) FROM graph_metrics WHERE method = 'end_to_end'") == 2 * N
    cited = "SELECT graph_id, unnest(call_ids) AS call_id FROM graph_edges"
    assert study.value(f"SELECT count(*) FROM ({cited})") > 0
    assert study.sql(f"FROM ({cited}) ANTI JOIN graph_calls USING (graph_id, call_id)") == []


def test_a_swapped_model_is_never_mixed_with_the_earlier_one(project, llm):
    project.settings |= {"models": {"a": {"name": "org/a", "url": llm.url}}, "graphs": [{"models": ["a"]}]}
    llm.models, llm.root = ["org/a"], "/weights/a"
    assert "can change it unseen" in project.run().err
    llm.root = "/weights/other"
    assert "now lists '/weights/other'" in project.run(expect=1).out
    assert project.value("SELECT count(*) FROM graph_metrics WHERE stale") == N

    llm.root, llm.served_model = "/weights/a", "org/other"
    project.write_csv("pairs.csv", [*PAIRS, ("frost", "burst pipes")])
    assert "now answers as 'org/other'" in project.run(expect=1).out
    assert project.sql("SELECT served_model, count(*) FROM llm_calls GROUP BY ALL") == [("org/a", N)]
    assert project.sql("SELECT stale, count(*) FROM graph_metrics GROUP BY ALL") == [(False, N)]
