"""`knockon run --ui`, and the flow in a work pool."""

import os
import signal
import subprocess
import urllib.request
from pathlib import Path

import pytest

from tests.fakes.llm_server import Fault
from tests.fakes.serving import Serving, post
from tests.project import PAIRS
from tests.services import BIN

WORK_POOL = Path(__file__).resolve().parents[2] / "deployments/work-pool/prefect.yaml"


@pytest.mark.slow
def test_a_failed_run_can_be_retried_from_the_ui(bare_project, llm):
    bare_project.serve("a", llm, retries=0)
    bare_project.settings |= {"graphs": [{"models": ["a"]}], "compute": {"workers": 1}}
    llm.fault = lambda _: Fault(401, "wrong key")
    with Serving(bare_project, "run", bare_project.save(), "--ui", env={"PREFECT_API_URL": None}) as ui:
        dashboard = ui.said(r"Dask's dashboard: (http://127\.0\.0\.1:\S+)")[1]
        for page in (ui.page, dashboard):
            request = urllib.request.Request(page, headers={"Accept": "text/html"})
            assert b"<html" in urllib.request.urlopen(request).read()
        ui.said("Failed")
        [run] = ui.runs()
        assert run["name"] == "study"

        llm.fault = None
        # What the Retry button sends.
        post(ui.api, f"flow_runs/{run['id']}/set_state", state={"type": "SCHEDULED", "name": "AwaitingRetry"})
        ui.said("Completed")
        os.killpg(ui.process.pid, signal.SIGINT)
        assert ui.process.wait() == 0
    assert "Traceback" not in ui.output
    assert bare_project.value("SELECT count(*) FROM graph_metrics") == len(PAIRS)


@pytest.mark.slow
def test_ctrl_c_before_the_run_has_ended_is_an_interruption_and_no_failure(project, llm):
    project.serve("a", llm)
    project.settings |= {"graphs": [{"models": ["a"]}], "compute": {"workers": 1}}
    with Serving(project, "run", project.save(), "--ui", env={}) as ui:
        ui.said("Ctrl-C")
        os.killpg(ui.process.pid, signal.SIGINT)
        assert ui.process.wait() == 130
    assert "Interrupted" in ui.output and "Traceback" not in ui.output


@pytest.mark.opt_in
def test_a_work_pools_worker_runs_the_deployment(project, llm, prefect_url):
    project.serve("a", llm)
    project.settings["graphs"] = [{"models": ["a"]}]
    paths = {"KNOCKON_EXPERIMENT": str(project.save()), "KNOCKON_HOME": str(project.home)}
    env = os.environ | paths | {"PREFECT_HOME": str(project.folder / "prefect")}
    for command in (
        ["work-pool", "create", "knockon", "--type", "process"],
        ["--no-prompt", "deploy", "--prefect-file", WORK_POOL, "--all"],
        ["deployment", "run", "knockon/nightly"],
        ["worker", "start", "--pool", "knockon", "--run-once"],
    ):
        subprocess.run([BIN / "prefect", *command], env=env, cwd=project.folder, check=True)
    assert project.value("SELECT count(*) FROM graph_metrics") == len(PAIRS)
    runs = post(prefect_url, "flow_runs/filter", deployments={"name": {"any_": ["nightly"]}})
    assert ("study", "Completed") in [(run["name"], run["state_name"]) for run in runs]
