"""A real Prefect server fires scheduled runs, whatever became of the last one."""

import os
import signal

import psutil
import pytest

from knockon.adapters.lake.workspace import Workspace
from tests.fakes.llm_server import STALL
from tests.fakes.post_servers import Services
from tests.fakes.processes import survivors
from tests.fakes.serving import Relay, Serving, post
from tests.project import PAIRS
from tests.services import wait_until

GOING = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}


@pytest.fixture
def nightly(project, llm):
    project.serve("a", llm)
    project.settings["graphs"] = [{"models": ["a"]}]
    return project


def leave_a_slot_taken(schedule):
    """What a killed schedule of version 0.1.0 left on its server."""
    [ours] = schedule.listed("deployments")
    flow = post(schedule.api, "flows/", name="knockon-scheduled")
    limit = {"concurrency_limit": 1, "concurrency_options": {"collision_strategy": "CANCEL_NEW"}}
    old = post(schedule.api, "deployments/", name=ours["name"], flow_id=flow["id"], **limit)
    run = post(schedule.api, f"deployments/{old['id']}/create_flow_run")
    for state in ("PENDING", "RUNNING"):
        post(schedule.api, f"flow_runs/{run['id']}/set_state", state={"type": state})


def test_runs_go_on_after_kill_9_and_after_sigterm_to_every_process(nightly, llm):
    def schedule():
        llm.reset()
        return Serving(nightly, "schedule", nightly.save(), "--every", 3, env={"PREFECT_API_URL": None})

    llm.fault = lambda _: STALL
    with schedule() as first:
        wait_until(lambda: llm.requests and "Skipped" in {run["state_name"] for run in first.runs()})
        assert "already serves study" in nightly.knockon("schedule", nightly.file, "--every", 3).err
        leave_a_slot_taken(first)
        wait_until(lambda: first.listed("task_runs", task_runs=GOING))
        killed = [run["id"] for run in first.listed("flow_runs", flow_runs=GOING)]
        children = [child.pid for child in psutil.Process(first.process.pid).children(recursive=True)]
        first.process.kill()
        assert children
        assert survivors(children, seconds=60) == []
        assert not Workspace.at(nightly.home).is_locked()

    with schedule() as second:
        of_killed = {"id": {"any_": killed}}
        assert {run["state_type"] for run in second.listed("flow_runs", flow_runs=of_killed)} == {"CRASHED"}
        assert "RUNNING" not in {task["state_type"] for task in second.listed("task_runs", flow_runs=of_killed)}
        assert len(second.listed("deployments")) == 1
        wait_until(lambda: llm.requests)
        os.killpg(second.process.pid, signal.SIGTERM)
        assert second.process.wait() == 0

    llm.fault = None
    with schedule() as third:
        runs = wait_until(lambda: [run for run in third.runs() if run["state_type"] == "COMPLETED"])
        assert "study" in runs[0]["name"]
        assert "FAILED" not in {run["state_type"] for run in third.runs()}
        assert len([run for run in third.runs() if run["state_type"] == "RUNNING"]) <= 1
    assert nightly.value("SELECT count(*) FROM graph_metrics") == len(PAIRS)


def test_a_scheduled_run_picks_up_a_changed_model_and_a_lost_server_ends_the_schedule(nightly, llm, prefect_url):
    nightly.run()
    llm.reset()
    dump = nightly.folder / "dump"
    with Services() as posts, Relay(prefect_url) as server:
        nightly.knockon("collect", dump, "--feed", f"{posts.url}/feed")
        posts.posts = 3
        when = ["--every", 5, "--collect", dump]
        with Serving(nightly, "schedule", nightly.file, *when, env={"PREFECT_API_URL": server.url}) as schedule:
            nightly.serve("a", llm, revision="2")
            nightly.save()
            wait_until(lambda: nightly.sql("SELECT model_revision FROM setups") == [("2",)])
            assert (len(llm.requests), len(list(dump.glob("feed-*.xml")))) == (len(PAIRS), 1)
            server.close()
            assert schedule.process.wait(timeout=120) == 1
    assert "no longer answers" in schedule.output


@pytest.mark.parametrize(
    "when", [["--cron", "every night"], ["--cron", "0 2 * * *", "--timezone", "Mars"], ["--every", 0]]
)
def test_a_bad_schedule_gets_a_message(bare_project, when):
    outcome = bare_project.knockon("schedule", bare_project.save(), *when)
    assert outcome.status == 2
    assert "The schedule is not valid" in outcome.err
