"""Asks a server from this process while Prefect and Dask start, which would otherwise leave it idle for seconds."""

import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass

from ..adapters.progress import Advance, listening
from ..data_contracts.errors import KnockonError
from ..data_contracts.tables.sources import SOURCE_ROWS
from ..tasks.inputs.pairs import store_reference, store_rows
from ..tasks.run_context import RunContext, within
from ..tasks.step import Step
from .environment import given_scheduler, users_server
from .jobs import SLOTS_PER_PROCESS, Capacity, Job, jobs_of
from .ledger import Run

# Fewer are over too soon for it to matter.
FEWEST_CALLS = 1000
# At Python's 5 ms, every import would hold up every request.
_SWITCH_SECONDS = 0.0002


@dataclass(frozen=True)
class HeadStart:
    job: Job
    outcome: Future[None]


class _Stopped(BaseException):
    """Like Ctrl-C, it waits for no request in flight."""


@contextmanager
def head_start(run: Run) -> Iterator[HeadStart | None]:
    """The job's Prefect task later follows it. It never outlives this context."""
    if not (step := _first_to_ask(run)):
        yield None
        return
    [job] = jobs_of([step], Capacity(()), under_budget=False)
    begun, is_over = HeadStart(job, Future()), threading.Event()

    def report(event: Advance | str) -> None:
        if is_over.is_set():
            raise _Stopped
        if isinstance(event, str):
            run.watcher.warn(event)
        else:
            run.watcher.progress(job.name, min(event.done / max(1, event.total), 0.999))

    def ask() -> None:
        try:
            with listening(report), within(RunContext(run.record.run_id, run.plan.experiment.budget)):
                step.work(*job.calls[0][1])
            begun.outcome.set_result(None)
        except _Stopped:
            begun.outcome.set_exception(KnockonError("The run that wanted this task has ended."))
        except BaseException as error:
            begun.outcome.set_exception(error)

    usual, thread = sys.getswitchinterval(), threading.Thread(target=ask, daemon=True)
    sys.setswitchinterval(_SWITCH_SECONDS)
    thread.start()
    try:
        yield begun
    finally:
        is_over.set()
        thread.join()
        sys.setswitchinterval(usual)


def _first_to_ask(run: Run) -> Step | None:
    """A step that one process would do alone anyway, once the sources are stored and have passed their checks."""
    plan = run.plan
    unread = [step for step in plan.steps if SOURCE_ROWS.name in step.tables and not step.done]
    # Whoever has a cluster or a Prefect server of their own wants to see the work there.
    if users_server() or given_scheduler(plan.experiment.compute) or plan.experiment.budget.is_set:
        return None
    if any(step.work not in (store_rows, store_reference) for step in unread):
        return None
    for step in plan.graphs.drafts:
        is_light = all(model.spec.kind == "server" and model.slots <= SLOTS_PER_PROCESS for model in step.asks)
        if is_light and step.missing["calls"].sum() >= FEWEST_CALLS:
            for source in unread:
                source.run()
            run.check_sources()
            return step
    return None
