"""Asks a server while Prefect and Dask start, which would otherwise leave it idle for seconds."""

import gc
import multiprocessing
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection

from ..adapters.llm.backend import CallFailed
from ..adapters.progress import Advance, listening
from ..data_contracts.errors import KnockonError
from ..data_contracts.tables.sources import SOURCE_ROWS
from ..tasks.inputs.pairs import store_reference, store_rows
from ..tasks.run_context import RunContext, within
from ..tasks.step import Step
from .environment import given_scheduler, set_library_defaults, spare_children_ctrl_c, users_server
from .jobs import SLOTS_PER_PROCESS, Capacity, Job, jobs_of
from .ledger import Run

# Fewer are over too soon for it to matter.
FEWEST_CALLS = 1000
_LOOK_EVERY_SECONDS = 0.1


@dataclass(frozen=True)
class HeadStart:
    job: Job
    outcome: Future[None]


class _Stopped(BaseException):
    """The run has gone. Like Ctrl-C, it waits for no request in flight."""


@contextmanager
def head_start(run: Run) -> Iterator[HeadStart | None]:
    """The job's Prefect task later follows it. It never outlives this context."""
    if not (step := _first_to_ask(run)):
        yield None
        return
    [job] = jobs_of([step], Capacity(()), under_budget=False)
    begun, is_over = HeadStart(job, Future()), threading.Event()

    def oversee() -> None:
        try:
            _in_own_process(job, run, is_over)
            begun.outcome.set_result(None)
        except Exception as error:
            begun.outcome.set_exception(error)

    thread = threading.Thread(target=oversee, daemon=True)
    thread.start()
    try:
        yield begun
    finally:
        is_over.set()
        thread.join()


def _in_own_process(job: Job, run: Run, is_over: threading.Event) -> None:
    """In this one, every import would hold up every request."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    work = partial(job.steps[0].work, *job.calls[0][1])
    process = context.Process(
        target=_ask, args=(work, RunContext(run.record.run_id, run.plan.experiment.budget), theirs)
    )
    with closing(theirs):
        spare_children_ctrl_c()
        process.start()
    try:
        while not is_over.is_set():
            match ours.recv() if ours.poll(_LOOK_EVERY_SECONDS) else ():
                case Advance(done, total):
                    run.watcher.progress(job.name, min(done / max(1, total), 0.999))
                case str(warning):
                    run.watcher.warn(warning)
                case Exception() as error:
                    raise error
                case None:
                    return
        raise KnockonError("The run that wanted this task has ended.")
    except EOFError:
        raise CallFailed("The process that asked the server died, perhaps for lack of memory.") from None
    finally:
        process.kill()
        process.join()
        ours.close()


def _ask(work: Callable[[], None], run: RunContext, pipe: Connection) -> None:
    def report(event: object) -> None:
        try:
            pipe.send(event)
        except OSError:
            raise _Stopped from None

    set_library_defaults()
    gc.freeze()  # or each full collection walks the libraries, while the server waits
    with suppress(_Stopped):
        try:
            with listening(report), within(run):
                work()
            report(None)
        except Exception as error:
            report(error)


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
