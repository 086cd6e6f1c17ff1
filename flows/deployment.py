"""Serves the flow for one experiment and workspace, so that a schedule or Prefect's UI can start its runs."""

import asyncio
import contextvars
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any
from uuid import UUID

from filelock import FileLock, Timeout
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterName, FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.runner import Runner
from prefect.schedules import Schedule
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Crashed

from ..adapters.lake.fingerprint import fingerprint
from ..adapters.lake.workspace import Workspace
from ..adapters.readers.experiment_file import read_experiment
from ..data_contracts.errors import KnockonError
from .pipeline import knockon_run
from .prefect_server import prefect_server

_POLL_SECONDS = 2
# Long enough for a server to restart.
_SILENCE_SECONDS = 30
# Prefect gives a cancelled run 30 s before it kills it.
_STOP_SECONDS = 40
_KILLED = "Its process was killed."


class Deployment:
    """Runs one at a time, each in a process of its own. Not by Prefect's limit, whose slot a killed run keeps."""

    def __init__(self, name: str, parameters: dict[str, Any], schedule: Schedule | None) -> None:
        self._runner = Runner(limit=1, query_seconds=_POLL_SECONDS, prefetch_seconds=0)
        flow = knockon_run.with_options(
            on_running=[_end_with_parent], on_crashed=[_end_parts], on_cancellation=[_end_parts]
        )
        self.id: UUID = asyncio.run(self._runner.aadd_flow(flow, name, parameters=parameters, schedule=schedule))
        with get_client(sync_client=True) as client:
            for earlier in client.read_deployments(
                deployment_filter=DeploymentFilter(name=DeploymentFilterName(any_=[name]))
            ):
                _mark_crashed(client, deployment_id={"any_": [earlier.id]})
                if earlier.id != self.id:  # of an earlier Knockon's flow, whose runs nobody would take
                    client.delete_deployment(earlier.id)

    @property
    def page(self) -> str:
        return f"{get_current_settings().ui_url}/deployments/deployment/{self.id}"

    def serve(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Returns on Ctrl-C or SIGTERM, having cancelled the run that was going and paused the schedule."""
        # In a thread, since Prefect's runner can be stopped only through its server.
        thread = threading.Thread(target=contextvars.copy_context().run, args=[self._take_runs, meanwhile], daemon=True)
        thread.start()
        try:
            polled, silence = None, 0
            while thread.is_alive() and silence < _SILENCE_SECONDS:
                time.sleep(1)
                polled, silence = self._runner.last_polled, silence + 1 if self._runner.last_polled == polled else 0
            raise KnockonError("The Prefect server no longer answers. Start it and this again; finished work is kept.")
        except KeyboardInterrupt:
            if self._runner.started:
                self._runner.execute_in_background(self._runner.astop)
                thread.join(_STOP_SECONDS)
        finally:
            for child in multiprocessing.active_children():
                if not child.daemon:  # Python would wait for it
                    child.kill()

    def _take_runs(self, meanwhile: Callable[[], None]) -> None:
        # A terminal sends Ctrl-C to the run's process too, unless that inherits this mask.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        ended = threading.Event()

        def look_after() -> None:
            while not ended.wait(_POLL_SECONDS):
                with suppress(Exception):  # `serve` notices a server that stays away
                    self._skip_what_fell_due()
                    meanwhile()

        threading.Thread(target=contextvars.copy_context().run, args=[look_after], daemon=True).start()
        try:
            asyncio.run(self._runner.start())
        finally:
            ended.set()

    def _skip_what_fell_due(self) -> None:
        """The next run does whatever is left. One that a person started waits for its turn."""
        if self._runner.has_slots_available():
            return
        with get_client(sync_client=True) as client:
            # Asked first, or the run that is just being taken could be among the due.
            if client.read_flow_runs(flow_run_filter=_unfinished(deployment_id={"any_": [self.id]})):
                for due in client.get_scheduled_flow_runs_for_deployments([self.id], datetime.now(UTC)):
                    if due.auto_scheduled:
                        skipped = Cancelled(name="Skipped", message="The last run is still going.")
                        client.set_flow_run_state(due.id, skipped)


@contextmanager
def deployed(
    experiment_file: Path,
    workspace: Workspace,
    schedule: Schedule | None = None,
    retry_failed: bool = False,
    dumps: Sequence[Path] = (),
) -> Iterator[Deployment]:
    """On the user's own server, or else on one that lives in the workspace."""
    experiment = read_experiment(experiment_file).name
    # Prefect refuses some characters, and one server may hold the same experiment of two workspaces.
    name = "".join(c if c.isalnum() else "-" for c in experiment)
    name += f"-{fingerprint(experiment, str(workspace.root))[:8]}{'' if schedule else '-ui'}"
    parameters = {"experiment_file": str(experiment_file.absolute()), "home": str(workspace.root)}
    home = workspace.root / "prefect"
    try:
        # It proves that a run which the server shows as going is dead.
        held = FileLock(home / f"{fingerprint(name)}.lock").acquire(timeout=0)
    except Timeout:
        raise KnockonError(f"Another Knockon already serves {experiment} in {workspace.root}. Stop it first.") from None
    with held, prefect_server(home):
        options = {"retry_failed": retry_failed, "collect": [str(dump.absolute()) for dump in dumps]}
        yield Deployment(name, parameters | options, schedule)


def _end_with_parent(flow: Any, flow_run: FlowRun, state: Any) -> None:
    """Or `kill -9` would leave a run that holds the workspace's lock, with nobody to report to."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()


def _end_parts(flow: Any, flow_run: FlowRun, state: Any) -> None:
    """Prefect would show a dead run's tasks and subflows as running for ever."""
    with get_client(sync_client=True) as client:
        running = TaskRunFilter.model_validate(
            {"flow_run_id": {"any_": [flow_run.id]}, "state": {"type": {"any_": ["RUNNING"]}}}
        )
        for task in client.read_task_runs(task_run_filter=running):
            client.set_task_run_state(task.id, Crashed(message=_KILLED), force=True)
        _mark_crashed(client, parent_flow_run_id={"any_": [flow_run.id]})


def _mark_crashed(client: SyncPrefectClient, **which: Any) -> None:
    for run in client.read_flow_runs(flow_run_filter=_unfinished(**which)):
        _end_parts(None, run, None)
        client.set_flow_run_state(run.id, Crashed(message=_KILLED), force=True)


def _unfinished(**which: Any) -> FlowRunFilter:
    return FlowRunFilter.model_validate({"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}, **which})
