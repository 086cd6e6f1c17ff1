"""The Prefect flow of a run that has work to do."""

import importlib
from contextvars import ContextVar

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext
from prefect_dask.task_runners import DaskTaskRunner

from ..tasks.run_context import RunContext
from .cast import cast
from .cluster import dask_cluster
from .dispatch import Dispatcher
from .graphs import causal_graphs
from .ledger import Run
from .plan import Plan
from .prefect_server import prefect_server
from .watcher import STARTING, Watcher

# Not flow parameters, which Prefect would send to its server and with every task.
_current: ContextVar[tuple[Run, Plan, Watcher]] = ContextVar("current run")


def pipeline(experiment: str, run_id: str) -> None:
    run, plan, watcher = _current.get()
    workers = Dispatcher(_task_runner(), plan.workspace, watcher, RunContext(run_id, plan.experiment.budget))

    workers.run_steps("Reading inputs", plan.file_steps)
    run.check_sources(plan)
    workers.when_idle(_prepare_audit)
    cast(plan, run, workers)
    plan = plan.with_bridged_pairs()
    causal_graphs(plan, run_id, workers)
    _current.set((run, plan, watcher))
    task(name="audit and publish", cache_policy=NO_CACHE)(_audit_and_publish)()


def run_pipeline(run: Run, plan: Plan, watcher: Watcher) -> None:
    token = _current.set((run, plan, watcher))
    try:
        with dask_cluster(plan.experiment.compute) as scheduler_address, prefect_server():
            address = scheduler_address()
            watcher.progress(STARTING, 1)
            # No decorator: a function that keeps its own name is pickled by name, and not with its globals.
            as_flow = flow(
                name="knockon-run",
                flow_run_name="{experiment} {run_id}",
                persist_result=False,
                task_runner=DaskTaskRunner(address=address),
            )
            as_flow(pipeline)(plan.experiment.name, run.record.run_id)
    finally:
        _current.reset(token)


def _audit_and_publish() -> None:
    run, plan, watcher = _current.get()
    run.publish(plan, watcher)


def _task_runner() -> DaskTaskRunner:
    context = FlowRunContext.get()
    assert context is not None and isinstance(context.task_runner, DaskTaskRunner)
    return context.task_runner


def _prepare_audit() -> None:
    """Great Expectations takes seconds to import, which this process can spare while it waits for workers."""
    importlib.import_module("great_expectations")
