"""Workers that outlast their runs report each task to the Prefect server of its own run."""

import asyncio
import threading
import uuid

import pytest
from distributed import Client

from knockon.flows.senders import close_senders
from tests.fakes.serving import Relay, post
from tests.services import wait_until

# Enough for every worker to get some.
TASKS = 4


@pytest.fixture
def run_anew(project):
    """Runs in a new workspace, and returns the run's name."""
    for n in range(TASKS):
        project.write_csv(f"{n}.csv", [("rain", f"flood {n}")])
    project.settings["pairs"] = {f"set{n}": {"path": f"{n}.csv"} for n in range(TASKS)}

    def run():
        project.settings["name"] = name = f"study-{uuid.uuid4().hex[:8]}"
        project.home = project.folder / name
        project.run()
        return name

    return run


@pytest.fixture
def workers(scheduler):
    """As they are before their first run."""
    with Client(scheduler, set_as_default=False) as client:
        wait_until(lambda: not any(client.run(lambda dask_worker: dask_worker.state.executing_count).values()))
        client.run(close_senders)
        yield client


def test_a_run_shows_its_tasks_after_one_on_another_server(workers, run_anew, prefect_url, monkeypatch):
    with Relay(prefect_url) as other, monkeypatch.context() as patch:
        patch.setenv("PREFECT_API_URL", other.url)
        run_anew()
        asyncio.run(close_senders())  # this process's, as the command's end would
    ingest = {"name": {"any_": [f"ingest: {run_anew()}"]}}
    wait_until(lambda: len(post(prefect_url, "task_runs/filter", flow_runs=ingest)) == TASKS, seconds=60)


def test_workers_keep_no_sender_for_a_server_that_ended_with_its_run(workers, run_anew, monkeypatch):
    def senders():
        names = ("EventsWorkerThread", "APILogWorkerThread")
        found = workers.run(lambda: [thread.native_id for thread in threading.enumerate() if thread.name in names])
        return {thread for threads in found.values() for thread in threads}

    # Those of killed runs may still be trying to reach their servers.
    earlier = senders()
    monkeypatch.delenv("PREFECT_API_URL")
    run_anew()
    wait_until(lambda: senders() <= earlier)
