"""Runs an experiment under Prefect's UI and Dask's dashboard, which stay open for further runs."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from distributed import Client
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import State
from prefect.client.schemas.sorting import FlowRunSort

from ..adapters.lake.workspace import Workspace
from ..adapters.readers.experiment_file import read_experiment
from .cluster import dask_cluster
from .deployment import deployed
from .environment import SCHEDULER_VARIABLE


def serve_ui(
    experiment_file: Path, workspace: Workspace, say: Callable[[str], None], retry_failed: bool = False
) -> bool:
    """Blocks until interrupted. Returns whether the last run completed, unless it was cut short."""
    experiment = read_experiment(experiment_file)
    with (
        dask_cluster(experiment.compute, dashboard=True) as cluster,
        deployed(experiment_file, workspace) as deployment,
        get_client(sync_client=True) as client,
    ):
        os.environ[SCHEDULER_VARIABLE] = cluster.address()  # the runs' processes join this cluster
        parameters = {"retry_failed": retry_failed}
        started = datetime.now(UTC)
        client.create_flow_run_from_deployment(deployment.id, parameters=parameters, name=experiment.name)
        with Client(cluster.address(), set_as_default=False) as dask:
            say(f"Prefect's UI: {deployment.page}\nDask's dashboard: {dask.dashboard_link}")
        say("Both stay open until Ctrl-C. Retry or Quick run, in the UI, runs the experiment again.")
        taken = FlowRunFilter.model_validate(
            {"deployment_id": {"any_": [deployment.id]}, "state": {"type": {"not_any_": ["SCHEDULED"]}}}
        )
        told: State | None = None

        def tell_outcome() -> None:
            nonlocal told
            runs = client.read_flow_runs(flow_run_filter=taken, sort=FlowRunSort.END_TIME_DESC, limit=1)
            state = runs[0].state if runs else None
            if state and state.is_final() and state.timestamp > started and (not told or told.id != state.id):
                told = state
                say(f"{state.name}. {state.message or ''}".strip())

        deployment.serve(tell_outcome)
        tell_outcome()
    if told is None or told.is_cancelled():
        raise KeyboardInterrupt
    return told.is_completed()
