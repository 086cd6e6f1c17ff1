"""Branches run side by side, fail apart, and show in Prefect as they are."""

import uuid
from importlib.resources import files
from random import Random

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, LogFilter, TaskRunFilter

from knockon.flows.prefect_server import prefect_server
from tests.fakes.llm_server import FakeServer
from tests.project import PAIRS
from tests.services import wait_until

TWEETS = str(files("knockon.examples") / "data" / "tweets.jsonl")
ROADS = [f"{first}{last}" for first in ("ash", "elm", "oak", "fir", "yew") for last in ("way", "gate", "lane", "ford")]


def with_classifier(project, **keys):
    project.settings |= {
        "name": f"study-{uuid.uuid4().hex[:8]}",
        "corpora": {"storm": {"path": TWEETS}},
        "classifiers": {"prior": {"model": "word_prior", "train": "storm", **keys}},
        "graphs": [{"models": ["a"]}],
    }


def test_prefect_shows_a_dead_model_as_failed_and_the_corpus_as_completed(project):
    with_classifier(project, score="storm")
    with FakeServer() as gone:
        project.serve("a", gone)
    project.run(expect=1)
    assert project.value("SELECT count(*) FROM causal_links") > 0

    name, asking = project.settings["name"], f"chains: a, pairs 1-{len(PAIRS)}"
    with prefect_server(), get_client(sync_client=True) as client:
        flows = client.read_flow_runs(flow_run_filter=FlowRunFilter(name={"like_": name}))
        assert {run.name: run.state_name for run in flows} == {
            name: "Failed",
            f"ingest: {name}": "Completed",
            f"read posts: {name}": "Completed",
            f"train and score: {name}": "Completed",
            f"build graphs: {name}": "Failed",
            f"publish: {name}": "Completed",
        }

        def finished_tasks():
            runs = client.read_task_runs(task_run_filter=TaskRunFilter(flow_run_id={"any_": [run.id for run in flows]}))
            by_name = {run.name: run for run in runs}
            # Each process reports its own tasks, so they arrive in any order.
            wanted = {"read pairs.mine", asking, "train prior, seed 0", "commit run-000001"}
            return wanted <= by_name.keys() and all(run.state.is_final() for run in runs) and by_name

        tasks = wait_until(finished_tasks)
        assert (tasks[asking].state_name, tasks["train prior, seed 0"].state_name) == ("Failed", "Completed")
        assert [edge.id for edge in tasks[asking].task_inputs["wait_for"]] == [tasks["read pairs.mine"].id]
        logs = LogFilter(task_run_id={"any_": [tasks[asking].id]})
        wait_until(lambda: any("does not answer" in log.message for log in client.read_logs(logs)))
        [run] = (run for run in flows if run.name == name)
        graph = client._client.get(f"/flow_runs/{run.id}/graph-v2").json()
        nodes = {node["id"]: node for _, node in graph["nodes"]}
        [publishing] = (node for node in nodes.values() if node["label"].startswith("publish"))
        assert len({nodes[parent["id"]]["label"] for parent in publishing["parents"]}) == 4
        assert run.parameters == {
            "experiment_file": str(project.file),
            "home": str(project.home),
            "collect": None,
            "retry_failed": False,
        }
        assert any(name in str(artifact.description) for artifact in client.read_artifacts())


def test_the_server_is_asked_while_the_classifier_trains(project, llm):
    """The labels wait for the graphs' first request, and its reply for the training. A barrier would stop both."""
    with_classifier(project)
    # Unlike enough not to be taken for copies, which would all fall in one split.
    posts = [(n, f"rain closed {' '.join(Random(n).sample(ROADS, 6))} with delays") for n in range(1, 101)]
    project.write_csv("posts.csv", posts, ("id", "text"))
    project.settings["corpora"]["storm"] = {"path": "posts.csv", "labeller": {"model": "labels"}}
    project.serve("a", llm, max_concurrency=1, retries=0)
    was_trained = []

    def is_trained():
        return any(project.home.glob("lake/training/[!.]*"))

    def hold_graphs(_):
        was_trained.append(is_trained())
        wait_until(is_trained)

    def hold_labels(_):
        wait_until(lambda: was_trained)

    with FakeServer() as labeller:
        labeller.answer = lambda _: '{"events": ["rain", "closed", "delays"], "links": [["rain", "closed"]]}'
        llm.fault, labeller.fault = hold_graphs, hold_labels
        project.serve("labels", labeller, retries=0)
        project.run()
    assert was_trained == [False, *[True] * (len(PAIRS) - 1)]


def test_a_failed_branch_cancels_no_other(project, llm):
    with_classifier(project)
    project.write_csv("tweets.csv", [("901234567890123457", "no labels here")], ("tweet_id", "text"))
    project.settings["corpora"]["storm"]["path"] = "tweets.csv"
    project.serve("a", llm)
    llm.latency = 0.5
    assert "has no labelled tweets" in project.run(expect=2).err

    del project.settings["classifiers"]
    assert [work for work in project.plan() if work["stage"] in ("graphs", "graph_tables")] == []


def test_files_of_one_stem_do_not_replace_each_others_results(project):
    project.run()
    first, project.file = project.file, project.folder / "other" / "study.toml"
    project.file.parent.mkdir()
    project.settings["pairs"]["mine"]["path"] = "../pairs.csv"
    assert str(first) in project.run(expect=2).err
    assert project.value("SELECT count(*) FROM runs") == 1

    project.settings["name"] = "study"
    project.run()
    del project.settings["name"]
    project.file = project.file.parent.rename(project.folder / "moved") / "study.toml"
    project.run()
