"""A real Prefect server fires scheduled runs, which read the experiment anew each time."""

import json
import signal
import urllib.request

import psutil
import pytest

from knockon.adapters.lake.records import read_records
from knockon.adapters.lake.workspace import Workspace
from tests.fakes.processes import survivors
from tests.project import PAIRS
from tests.services import wait_until


def listed(url, kind):
    request = urllib.request.Request(f"{url}/{kind}/filter", b"{}", {"Content-Type": "application/json"})
    return json.load(urllib.request.urlopen(request))


def test_a_scheduled_run_picks_up_a_changed_model(project, llm, prefect_url):
    project.serve("a<b>", llm)
    project.settings["graphs"] = [{"models": ["a<b>"]}]
    project.run()
    llm.reset()

    env = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "PREFECT_HOME": str(project.folder / "prefect")}
    process = project.start("schedule", project.file, "--every", 15, env=env)
    try:
        [deployment] = wait_until(lambda: process.poll() or listed(prefect_url, "deployments"))
        project.serve("a<b>", llm, revision="2")
        project.save()
        artifacts = wait_until(lambda: [a for a in listed(prefect_url, "artifacts") if "was published" in a["data"]])
    finally:
        children = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        process.send_signal(signal.SIGINT)
        process.communicate()

    assert deployment["global_concurrency_limit"]["limit"] == 1
    assert len(llm.requests) == len(PAIRS)
    assert project.sql("SELECT model_revision FROM history.setups ORDER BY run_id") == [("1",), ("2",)]
    assert "| a&#60;b&#62; | chains |" in artifacts[0]["data"]
    assert "failed" not in {record.status for record in read_records(Workspace.at(project.home))}
    assert survivors(children, seconds=60) == []


@pytest.mark.parametrize(
    "when", [["--cron", "every night"], ["--cron", "0 2 * * *", "--timezone", "Mars"], ["--every", 0]]
)
def test_a_bad_schedule_gets_a_message(bare_project, when):
    outcome = bare_project.knockon("schedule", bare_project.save(), *when)
    assert outcome.status == 2
    assert "The schedule is not valid" in outcome.err
