"""The Dask cluster of a run: worker processes on this machine, or an existing scheduler's."""

import asyncio
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import dask.config
from distributed import Nanny, Scheduler, Status

from ..adapters.devices import count_gpus
from ..data_contracts.errors import KnockonError
from ..data_contracts.experiment.experiment import Compute
from .environment import given_scheduler, spare_children_ctrl_c

GPU = "GPU"
_MOST_DEFAULT_WORKERS = 8
# Threads wait on servers; the work that needs a core is sized to one job a worker.
THREADS = 4
_MOST_FAILED_STARTS = 5
_CONFIG = {
    # Dask's watch on itself takes a tenth of a core for each process.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    # With this set, malloc hands each freed tensor's pages back, and the next one faults them in again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    # A nanny notices a dead worker, so a silent one is only busy.
    "distributed.scheduler.worker-ttl": None,
}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Cluster:
    """Starting and stopping take seconds, in which the caller can do something else."""

    # Waits for the scheduler.
    address: Callable[[], str]
    release: Callable[[], None] = lambda: None


@contextmanager
def dask_cluster(compute: Compute, dashboard: bool = False) -> Iterator[Cluster]:
    if address := given_scheduler(compute):
        yield Cluster(lambda: address)
        return
    count = compute.workers or min(usable_cores(), _MOST_DEFAULT_WORKERS)
    gpus = [count_gpus(), *[0] * (count - 1)]
    started: Future[str] = Future()
    stop = threading.Event()

    def keep() -> None:
        spare_children_ctrl_c()
        try:
            asyncio.run(_keep_cluster(gpus, dashboard, started, stop))
        except Exception as error:
            if not started.done():
                started.set_exception(KnockonError(f"Dask's workers did not start: {error.__cause__ or error}"))

    with dask.config.set(_CONFIG):
        thread = threading.Thread(target=keep, daemon=True)
        thread.start()
        try:
            yield Cluster(started.result, stop.set)
        finally:
            stop.set()
            thread.join()


async def _keep_cluster(gpus: list[int], dashboard: bool, started: Future[str], stop: threading.Event) -> None:
    """Not Dask's `LocalCluster`, which gives a worker up for good if its replacement is not there in 15 s."""
    async with Scheduler(host="127.0.0.1", port=0, dashboard=dashboard, dashboard_address="127.0.0.1:0") as scheduler:
        nannies: dict[int, Nanny] = {}
        try:
            while not stop.is_set():
                lost = [n for n in range(len(gpus)) if n not in nannies or nannies[n].status != Status.running]
                await asyncio.gather(*(_start_worker(scheduler.address, n, gpus[n], nannies) for n in lost))
                if not started.done():
                    started.set_result(scheduler.address)
                await asyncio.sleep(0.1)
        finally:
            await asyncio.gather(*(nanny.close() for nanny in nannies.values()))


async def _start_worker(address: str, number: int, gpus: int, nannies: dict[int, Nanny]) -> None:
    """A nanny replaces a worker that dies, but closes if the first one does not come up, or if any fails to."""
    options: dict[str, Any] = {"nthreads": THREADS + gpus, "resources": {GPU: gpus} if gpus else None}
    options["memory_limit"] = 0  # or Dask would pause or kill a worker for holding a model's weights
    # Ours loads while the run's own process imports Prefect too.
    options["preload"] = [*dask.config.get("distributed.worker.preload"), f"{__package__}.worker"]
    for left in reversed(range(_MOST_FAILED_STARTS)):
        nannies[number] = Nanny(address, name=number, host="127.0.0.1", dashboard=False, **options)
        try:
            await nannies[number].start()
            return
        except RuntimeError:
            if not left:
                raise
