"""Runs a plan: each flow's steps as Prefect tasks on Dask, with all the flows that have work side by side."""

import contextvars
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any, cast
from uuid import UUID

import distributed
from dask.base import annotate
from prefect import State, flow, get_client
from prefect.client.schemas.objects import StateDetails
from prefect.context import FlowRunContext
from prefect.states import Completed, Crashed, Failed
from prefect_dask.task_runners import DaskTaskRunner, PrefectDaskFuture

from ..adapters.llm.calls import CallStore
from ..data_contracts.errors import KnockonError
from ..tasks.run_context import RunContext
from ..tasks.step import Step
from .agenda import Agenda
from .ahead import Ahead
from .cluster import GPU
from .environment import given_scheduler
from .head_start import HeadStart
from .jobs import Job
from .ledger import Run
from .worker import Placement, follow, task_for
from .workers import Workers

_LOOK_EVERY_SECONDS = 1.0
_IDLE_SECONDS = 5
_MOST_WORKERS_LOST = 3
# By workspace, which has one run at a time.
_dispatchers: dict[str, "Dispatcher"] = {}


def subflow(name: str, work: Callable[[str, str], Any], run: Run, after: Iterable[UUID], **options: Any) -> State:
    """`after` names the flow runs that it follows in Prefect's graph."""
    parent = FlowRunContext.get()
    assert parent is not None
    title = f"{name}: {run.record.experiment}"
    named = flow(name=name, flow_run_name=lambda: title, persist_result=False, **options)(work)
    # Detached, or a retry of the parent would skip the subflows that completed before, whatever is missing now.
    with parent.model_copy(update={"detached": True}):
        return named(str(run.workspace.root), run.record.run_id, wait_for=_edges(after), return_state=True)


def _edges(run_ids: Iterable[UUID]) -> list[State]:
    """Work starts only once all that it reads is stored, so there is nothing left for Prefect to wait for."""
    return [Completed(data=True, state_details=StateDetails(task_run_id=run_id)) for run_id in run_ids]


def run_steps(home: str, run_id: str) -> State | None:
    """Runs each of this flow's missing steps as soon as its upstream steps, of any flow, are done."""
    context = FlowRunContext.get()
    assert context and context.flow and context.flow_run
    return _dispatchers[home].work_through(context.flow.name, context.flow_run.id)


class Dispatcher:
    def __init__(self, run: Run, address: str, begun: HeadStart | None = None) -> None:
        self._run, self._agenda, self._begun = run, Agenda(run, begun.job if begun else None), begun
        is_own = not given_scheduler(run.plan.experiment.compute)
        self._workers = Workers(address, is_own, run.workspace.root, run.watcher)
        self._ahead = Ahead(run.plan, self._workers.submit) if is_own else None
        self._changed = threading.Condition()
        self._threads: dict[str, threading.Thread] = {}
        # What ends every flow at once.
        self._stop: BaseException | None = None
        # Prefect's run of each flow, and the task runs that made each step.
        self._flow_runs: dict[str, UUID] = {}
        self._task_runs: dict[tuple[str, ...], list[UUID]] = {}

    def run_flows(self) -> list[UUID]:
        """Returns the flows that ran. A step that failed in passing is in the plan's `failed`."""
        home = str(self._run.workspace.root)
        with self._workers:
            _dispatchers[home] = self
            try:
                self._oversee()
            except BaseException as error:
                self._stop = self._stop or error
                raise
            finally:
                with self._changed:
                    self._changed.notify_all()
                for thread in self._threads.values():
                    thread.join(_IDLE_SECONDS if self._stop else None)
                del _dispatchers[home]
            if self._ahead:
                self._ahead.wait()
            self._workers.send_last_logs()
        if error := self._agenda.fatal:
            raise error
        return list(self._flow_runs.values())

    def _oversee(self) -> None:
        started_at, looked_at = time.monotonic(), 0.0
        while True:
            if time.monotonic() - looked_at > _LOOK_EVERY_SECONDS:
                self._workers.look()
                if self._ahead:
                    self._ahead.look()
                looked_at = time.monotonic()
                if looked_at - started_at > _IDLE_SECONDS:  # it takes seconds, which this process can spare now
                    import great_expectations  # noqa: F401
            with self._changed:
                if self._stop:
                    raise self._stop
                self._threads = {name: thread for name, thread in self._threads.items() if thread.is_alive()}
                ready = self._agenda.flows_to_start()
                if not ready and not any(map(self._agenda.has_work, self._threads)):
                    return
                for name in ready - self._threads.keys():
                    context = contextvars.copy_context()
                    self._threads[name] = threading.Thread(target=context.run, args=(self._flow, name), daemon=True)
                    self._threads[name].start()
                self._changed.wait(_LOOK_EVERY_SECONDS)

    def _flow(self, name: str) -> None:
        try:
            with self._changed:
                plan = self._run.plan
                before = {
                    plan.flow_of[need.key] for s in plan.steps if plan.flow_of[s.key] == name for need in s.upstream
                }
                after = [self._flow_runs[other] for other in before - {name} if other in self._flow_runs]
            state = subflow(
                name, run_steps, self._run, after, task_runner=DaskTaskRunner(address=self._workers.address)
            )
            if isinstance(state.data, BaseException) or not (state.is_completed() or state.is_failed()):
                state.result()
        except BaseException as error:
            self._stop = self._stop or error
        with self._changed:
            self._changed.notify_all()

    def work_through(self, name: str, flow_run_id: UUID) -> State | None:
        running: dict[Job, PrefectDaskFuture[None]] = {}
        failures = []
        self._flow_runs[name] = flow_run_id
        try:
            while (turn := self._next(name, running)) is not None:
                starting, ended = turn
                running |= {job: self._submit(job) for job in starting}
                for job in ended:
                    with suppress(_NotYet):
                        if error := self._finish(job, running[job]):
                            failures.append(f"{job.name}: {error}")
                        del running[job]
        except BaseException as error:
            self._stop = self._stop or error
            raise
        finally:
            for future in running.values():
                future.wrapped_future.release()
        return Failed(message="\n".join(failures)) if failures else None

    def _next(self, name: str, running: dict[Job, PrefectDaskFuture[None]]) -> tuple[list[Job], list[Job]] | None:
        """Waits for jobs to start or jobs that have ended. None once the flow has no more."""
        with self._changed:
            while not self._stop:
                capacity = self._workers.capacity
                # Endings first, so that a burst of them costs one new plan.
                ended = [job for job, f in running.items() if f.wrapped_future.done() or self._is_stranded(job)]
                if ended:
                    return [], ended
                if capacity.workers and (starting := self._agenda.take(name, capacity)):
                    return starting, []
                if not self._agenda.has_work(name):
                    return None
                self._changed.wait(_LOOK_EVERY_SECONDS)
        raise KnockonError(f"The run was stopped: {self._stop or type(self._stop).__name__}")

    def _submit(self, job: Job) -> PrefectDaskFuture[None]:
        step, plan = job.steps[0], self._run.plan
        work, calls = step.work, job.calls
        if outcome := self._outcome_of(job):
            work, calls = follow, [(None, (self._workers.signal_on(outcome), step.missing))]
        else:
            self._workers.watched.add(job.name)
            self._run.watcher.progress(job.name, 0)
        gpus = self._workers.capacity.grant(step.vllm_gpus)
        own_gpu = bool(job.worker and job.worker.gpus > gpus)
        placement: dict[str, Any] = {"resources": {GPU: gpus + own_gpu}} if gpus + own_gpu else {}
        if job.worker:
            placement |= {"workers": [job.worker.address]}
        run = RunContext(self._run.record.run_id, plan.experiment.budget, gpus, job.share)
        with annotate(**placement):
            future: Any = task_for(step.stage, job.name, step.work).submit(
                work,
                calls,
                run,
                Placement(self._workers.topic, bool(job.worker), own_gpu, plan.experiment.compute.device),
                wait_for=_edges(self._task_runs_before(job.steps)),
            )
        for one in job.steps:
            self._task_runs.setdefault(_place(one), []).append(future.task_run_id)
        future.wrapped_future.add_done_callback(self._wake)
        return future

    def _outcome_of(self, job: Job) -> Future[None] | None:
        """Where the job had a head start."""
        return self._begun.outcome if self._begun and job is self._begun.job else None

    def _task_runs_before(self, steps: Sequence[Step]) -> set[UUID]:
        """The nearest ones: a step that had nothing to do has no task, and passes its edges on."""
        found, seen = set[UUID](), set[str]()
        while steps := [*{need.key: need for step in steps for need in step.upstream if need.key not in seen}.values()]:
            seen.update(step.key for step in steps)
            found.update(run_id for step in steps for run_id in self._task_runs.get(_place(step), ()))
            steps = [step for step in steps if _place(step) not in self._task_runs]
        return found

    def _wake(self, _: object) -> None:
        with self._changed:
            self._changed.notify_all()

    def _is_stranded(self, job: Job) -> bool:
        """Dask would wait for ever for the very worker that a job was given to."""
        return job.worker is not None and job.worker not in self._workers.capacity.workers

    def _finish(self, job: Job, future: PrefectDaskFuture[None]) -> Exception | None:
        is_stranded = self._is_stranded(job)
        error = _crashed(future) if is_stranded else _error_of(future)
        if outcome := self._outcome_of(job):
            error = cast(Exception | None, outcome.exception())
        future.wrapped_future.release()  # or Dask would run it again if its worker died
        job.workers_lost += is_stranded
        if is_stranded and job.workers_lost < _MOST_WORKERS_LOST:
            with self._changed:
                self._agenda.put_back(job)
            return None
        with self._changed:
            is_last = self._agenda.is_last_of_its_step(job)
        # While the step still has its turn. Later steps read only compacted calls.
        for model in job.steps[0].asks if is_last else ():
            CallStore(self._run.workspace.calls).compact(model.identity.key)
        self._workers.watched.discard(job.name)
        self._run.watcher.progress(job.name, 1)
        with self._changed:
            self._agenda.finish(job, error)
            self._changed.notify_all()
        return error


def _place(step: Step) -> tuple[str, ...]:
    """What stays the same of a step when the plan is drawn again."""
    return step.stage, step.subject, step.partition


class _NotYet(Exception):
    """A task's result went with its worker, so Dask runs it again."""


def _error_of(future: PrefectDaskFuture[None]) -> Exception | None:
    try:
        state = future.wrapped_future.result(timeout=_IDLE_SECONDS)
    except TimeoutError as error:
        if future.wrapped_future.status == "error":
            return error
        raise _NotYet from None
    except distributed.KilledWorker:
        return _crashed(future)
    except CancelledError:
        raise KnockonError("The Dask scheduler went away. Run again; finished work is kept.") from None
    except Exception as error:
        return error
    try:
        return state.result()
    except Exception as error:
        return error


def _crashed(future: PrefectDaskFuture[None]) -> KnockonError:
    """No worker is left to tell Prefect."""
    with suppress(Exception), get_client(sync_client=True) as client:
        client.set_task_run_state(future.task_run_id, Crashed(message="Its worker died."), force=True)
    return KnockonError(
        "A worker died again and again on the same task, which usually means too little memory. "
        "Choose a smaller model or fewer workers; finished work is kept."
    )
