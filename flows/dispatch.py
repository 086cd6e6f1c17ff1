"""Fans jobs out to the workers as Prefect tasks, each to a worker that can do it."""

import pickle
import socket
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

import distributed
from dask.base import annotate
from prefect_dask.task_runners import DaskTaskRunner, PrefectDaskFuture

from ..adapters.lake.memo import Share
from ..adapters.lake.workspace import Workspace
from ..data_contracts.errors import InputError, KnockonError
from ..tasks.graphs.shards import Capacity
from ..tasks.run_context import RunContext
from ..tasks.step import Step
from .cluster import GPU
from .prefect_server import users_server
from .watcher import Watcher
from .worker import make_each, run_job

T = TypeVar("T")
_WAIT_FOR_WORKERS_SECONDS = 120
_CHECK_ON_WORKERS_SECONDS = 5


@dataclass(frozen=True)
class Job(Generic[T]):
    activity: str
    work: Callable[[], T]
    gpus: int = 0
    # Loads a model in the worker itself, so it has its machine's cores and GPUs to itself.
    uses_model: bool = False


@dataclass(frozen=True)
class _Worker:
    name: str | int
    host: str
    gpus: int


class Dispatcher:
    def __init__(self, runner: DaskTaskRunner, workspace: Workspace, watcher: Watcher, run: RunContext) -> None:
        self._watcher = watcher
        self._run = run
        self._topic = f"knockon-{uuid.uuid4().hex}"
        self._shares: dict[int, tuple[str, float]] = {}
        self._submitted = 0
        self._chores: list[Callable[[], object]] = []
        self._runner = runner
        self._wait_for_workers()
        self._client: Any = runner.client  # Dask's hints cannot tell its blocking client from its asynchronous one
        self._client.subscribe_topic(self._topic, self._on_event)
        self._workers = [
            _Worker(info["name"], info["host"], int(info["resources"].get(GPU, 0)))
            for info in self._client.scheduler_info(n_workers=-1)["workers"].values()
        ]
        self._check_workers(workspace.root)

    @property
    def capacity(self) -> Capacity:
        gpus = tuple(worker.gpus for worker in self._workers if worker.gpus)
        return Capacity(len(self._workers), len(self._model_workers()), gpus)

    def when_idle(self, chore: Callable[[], object]) -> None:
        """Does the chore the first time that this process has had to wait a while for its workers."""
        self._chores.append(chore)

    def run_steps(self, activity: str, steps: Sequence[Step]) -> None:
        missing = list({step.folder: step for step in steps if not step.done}.values())
        if (machines := len(self._model_workers())) > 1:
            shares = [partial(s.share, Share(i, machines)) for s in missing if s.share for i in range(machines)]
            self.run([Job(activity, share, uses_model=True) for share in shares])
        alone = [step for step in missing if step.uses_model or step.gpus]
        light = [step for step in missing if not (step.uses_model or step.gpus)]
        # A Prefect task costs a tenth of a second, so small steps travel together.
        count = min(len(light), len(self._workers))
        groups = [*(light[i::count] for i in range(count)), *([step] for step in alone)]
        self.run([self._job(activity, group) for group in groups])

    def _job(self, activity: str, steps: Sequence[Step]) -> Job[None]:
        gpus = self.capacity.grant(steps[0].gpus)
        work = partial(
            make_each,
            [(step.folder, partial(step.work, *step.plain_arguments)) for step in steps],
            replace(self._run, gpus=gpus),
        )
        return Job(activity, work, gpus, steps[0].uses_model)

    def run(self, jobs: Sequence[Job[T]]) -> list[T]:
        """The results, in the order of finishing. The first failure is raised."""
        numbered = list(enumerate(jobs, start=self._submitted))
        self._submitted += len(jobs)
        self._shares = {number: (job.activity, 0.0) for number, job in numbered}

        finished: SimpleQueue[int] = SimpleQueue()
        running: dict[int, tuple[PrefectDaskFuture[T], _Worker | None]] = {}

        def start(number: int, job: Job[T], worker: _Worker | None = None) -> None:
            self._advance(number, 0)
            future = self._submit(number, job, worker)
            running[number] = (future, worker)
            future.wrapped_future.add_done_callback(lambda _: finished.put(number))

        waiting = [(number, job) for number, job in numbered if job.uses_model]
        results: list[T] = []
        try:
            for number, job in numbered:
                if not job.uses_model:
                    start(number, job)
            while waiting or running:
                busy = {worker for _, worker in running.values()}
                for worker in self._model_workers():
                    if waiting and worker not in busy and worker.gpus >= waiting[0][1].gpus:
                        start(*waiting.pop(0), worker)
                number = self._next(finished)
                results.append(_result(running.pop(number)[0]))
                self._advance(number, 1.0)
        finally:
            for future, _ in running.values():
                future.wrapped_future.release()
        return results

    def _next(self, finished: SimpleQueue[int]) -> int:
        """With no timeout, this would miss Ctrl-C, and wait for ever on a cluster that has lost its workers."""
        while True:
            try:
                return finished.get(timeout=_CHECK_ON_WORKERS_SECONDS)
            except Empty:
                while self._chores:
                    self._chores.pop()()
                self._wait_for_workers()

    def _wait_for_workers(self) -> None:
        try:
            self._runner.client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_SECONDS)
        except (OSError, RuntimeError) as error:  # the latter from a client that has given up
            raise KnockonError(
                f"The Dask scheduler at {self._runner.address} cannot be used ({error}). "
                "Start it and its workers, or remove scheduler from [compute]."
            ) from None

    def _submit(self, number: int, job: Job[T], worker: _Worker | None = None) -> PrefectDaskFuture[T]:
        placement: dict[str, Any] = {}
        if gpus := worker.gpus if worker else job.gpus:
            placement["resources"] = {GPU: gpus}
        if worker:
            placement |= {"workers": [worker.name], "allow_other_workers": not gpus}
        # As bytes, or Prefect and Dask would each walk through every pair in it, for seconds.
        work = pickle.dumps(job.work)
        with annotate(**placement):
            return run_job.submit(job.activity, number, self._topic, work, job.uses_model)  # pyright: ignore[reportReturnType]

    def _model_workers(self) -> list[_Worker]:
        """One worker a machine, so that a model is loaded there once; only machines with GPUs, if any have."""
        candidates = [worker for worker in self._workers if worker.gpus] or self._workers
        return list({worker.host: worker for worker in sorted(candidates, key=lambda w: w.gpus)}.values())

    def _check_workers(self, root: Path) -> None:
        if blind := [address for address, sees in self._client.run(root.is_dir).items() if not sees]:
            raise InputError(f"The worker at {blind[0]} cannot see {root}. Mount the workspace there at that path.")
        if not users_server() and set(self._client.run(socket.gethostname).values()) != {socket.gethostname()}:
            raise InputError(
                "Workers on other machines cannot reach this run's own Prefect server. "
                "Start one that they can reach, and set PREFECT_API_URL to it."
            )

    def _on_event(self, event: tuple[float, dict[str, Any]]) -> None:
        _, message = event
        if "warning" in message:
            self._watcher.warn(message["warning"])
        else:
            self._advance(message["job"], min(message["share"], 0.999))

    def _advance(self, number: int, share: float) -> None:
        shares = self._shares
        if number in shares and shares[number][1] < 1:
            activity = shares[number][0]
            shares[number] = (activity, share)
            alike = [share for other, share in list(shares.values()) if other == activity]
            self._watcher.progress(activity, sum(alike) / len(alike))


def _result(future: PrefectDaskFuture[T]) -> T:
    try:
        return future.result()
    except distributed.KilledWorker:
        raise KnockonError(
            "A worker died again and again on the same job, which usually means too little memory. "
            "Choose a smaller model or fewer workers; finished work is kept."
        ) from None
    except CancelledError:
        raise KnockonError("The Dask scheduler went away. Run again; finished work is kept.") from None
