"""Whatever ends a run, the tables stay whole and the next run repeats at most what was in flight."""

import errno
import json
import os
import shutil
import signal

import psutil
import pytest
from distributed import Client

from knockon.adapters.lake.workspace import Workspace
from knockon.examples import EXAMPLE
from tests.fakes.llm_server import STALL
from tests.fakes.processes import survivors
from tests.fakes.serving import Relay
from tests.services import wait_until

SLOTS = 4
ANSWERED = 8
GRAPHS = ["chains", "graph_edges", "graph_metrics", "graph_calls", "pair_failures", "setups"]


@pytest.fixture
def search(project, llm):
    project.serve("a", llm, max_concurrency=SLOTS)
    project.settings["graphs"] = [{"method": "mcts", "iterations": 2, "models": ["a"]}]
    return project


@pytest.fixture
def undisturbed(search, llm):
    """The results and the number of requests of a run that nothing happens to, in a workspace of its own."""
    home, search.home = search.home, search.folder / "undisturbed"
    search.run()
    outcome = search.results(GRAPHS, without=["run_id"]), len(llm.requests)
    search.home = home
    llm.reset()
    return outcome


def stall_later(llm):
    """Answers some more requests and then holds the rest. Returns a wait for every slot to be held."""
    limit = len(llm.requests) + ANSWERED
    llm.fault = lambda _: STALL if len(llm.requests) > limit else None
    return lambda: wait_until(lambda: len(llm.requests) >= limit + SLOTS)


def assert_resumed(project, llm, undisturbed, disturbances):
    results, requests = undisturbed
    assert project.results(GRAPHS, without=["run_id"]) == results
    assert len({json.dumps(body, sort_keys=True) for body in llm.requests}) == requests
    assert len(llm.requests) <= requests + disturbances * SLOTS


def test_ctrl_c_and_kill_9_of_a_run_with_its_own_cluster(search, llm, undisturbed):
    shared_cluster = search.settings.pop("compute")
    for end in (lambda p: os.killpg(p.pid, signal.SIGINT), lambda p: p.kill()):
        stalled = stall_later(llm)
        process = search.start("run", search.save(), env={"PREFECT_API_URL": None})
        stalled()
        assert "another run is using this workspace" in search.run(expect=1).err
        children = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        end(process)
        _, err = process.communicate()
        assert len(children) >= 1
        assert survivors(children) == []
        assert process.returncode in (130, -signal.SIGKILL)
        assert "Traceback" not in err

    llm.fault = None
    search.settings["compute"] = shared_cluster
    search.run()
    assert_resumed(search, llm, undisturbed, 2)
    assert search.sql("SELECT status, new_calls FROM runs ORDER BY run_id") == [
        ("interrupted", ANSWERED),
        ("interrupted", ANSWERED),
        ("succeeded", undisturbed[1] - 2 * ANSWERED),
    ]


def busy_workers(client):
    return [address for address, tasks in client.processing().items() if tasks]


def test_a_killed_worker_and_a_killed_run_on_a_shared_cluster(search, llm, undisturbed, scheduler):
    with Client(scheduler, set_as_default=False) as client:
        stalled = stall_later(llm)
        process = search.start("run", search.save())
        stalled()
        [address] = busy_workers(client)
        pid = client.run(os.getpid, workers=[address])[address]
        stalled = stall_later(llm)
        os.kill(pid, signal.SIGKILL)
        stalled()  # the same run goes on, on another worker

        process.kill()
        assert f"The Dask worker at {address} died" in process.communicate()[1]
        wait_until(lambda: not any(client.run(lambda dask_worker: dask_worker.state.executing_count).values()))
        client.wait_for_workers(2)
    llm.fault = None
    search.run()
    assert_resumed(search, llm, undisturbed, 2)


def test_a_full_disk_leaves_the_database_as_it_was(project, monkeypatch):
    project.settings["graphs"] = [{"models": ["m"]}]
    project.record_chains("m", {("drought", "food prices"): [["drought", "crop failure", "food prices"]]})
    project.run()
    before = project.results()

    def copy_half(source, target):
        target.write_bytes(source.read_bytes()[:5000])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    project.record_chains("m", {("drought", "food prices"): [["drought", "dry wells", "food prices"]]})
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", copy_half)
        assert "Free some space" in project.run(expect=1).err
    assert project.results() == before
    assert list(project.home.rglob(".partial-*")) == []

    project.run()
    assert project.value("SELECT count(*) FROM chains WHERE event = 'dry wells'") == 1


def test_the_only_worker_is_killed_while_it_trains(project):
    project.settings |= {
        "corpora": {"storm": {"path": str(EXAMPLE.parent / "data" / "tweets.jsonl")}},
        "classifiers": {"prior": {"model": "word_prior", "train": "storm"}},
        "compute": {"workers": 1},
    }
    process = project.start("run", project.save())
    wait_until(lambda: any(project.home.glob("lake/training/.partial-*")))
    children = psutil.Process(process.pid).children()
    [worker] = (child for child in children if "--multiprocessing-fork" in child.cmdline())
    worker.kill()
    _, err = process.communicate(timeout=300)
    assert (process.returncode, "died" in err) == (0, True), err
    assert project.value("SELECT count(*) FROM classifiers") == 1


def test_a_prefect_server_that_dies_is_named(search, llm, prefect_url):
    with Relay(prefect_url) as server:
        llm.fault = lambda _: server.close()
        env = {"PREFECT_API_URL": server.url, "PREFECT_CLIENT_MAX_RETRIES": "0"}
        process = search.start("run", search.save(), env=env)
        _, err = process.communicate()
    assert (process.returncode, "does not answer" in err, "Traceback" in err) == (1, True, False), err


def test_a_newer_workspace_is_refused(bare_project):
    with Workspace.at(bare_project.home).locked():
        (bare_project.home / "workspace.json").write_text('{"format": 99}')
    outcome = bare_project.knockon("status")
    assert outcome.status == 2
    assert "Upgrade Knockon" in outcome.err
