"""The Dask cluster of a run: worker processes on this machine, or an existing scheduler's."""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

import dask.config
from distributed import Nanny, Scheduler, SpecCluster

from ..adapters.devices import count_gpus
from ..data_contracts.experiment.experiment import Compute

GPU = "GPU"
_MOST_DEFAULT_WORKERS = 8
# Threads wait on servers; the work that needs a core is sized to one job a worker.
_THREADS = 4


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def dask_cluster(compute: Compute) -> Iterator[Callable[[], str]]:
    """Yields a wait for the scheduler's address, so that the caller can start Prefect meanwhile."""
    if address := compute.scheduler:
        yield lambda: address
        return
    count = compute.workers or min(usable_cores(), _MOST_DEFAULT_WORKERS)
    # Dask would pause or kill a worker for holding a model's weights.
    options = {"host": "127.0.0.1", "nthreads": _THREADS, "memory_limit": 0, "dashboard": False}
    options["preload"] = [f"{__package__}.worker"]
    workers = {number: {"cls": Nanny, "options": dict(options)} for number in range(count)}
    if gpus := count_gpus():
        workers[0]["options"] |= {"resources": {GPU: gpus}, "nthreads": _THREADS + gpus}
    scheduler = {
        "cls": Scheduler,
        "options": {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    config = {
        # Dask's watch on itself takes a tenth of a core for each process.
        "distributed.worker.profile.enabled": False,
        "distributed.admin.tick.interval": "1s",
        "distributed.admin.system-monitor.interval": "5s",
        # With this set, malloc hands each freed tensor's pages back, and the next one faults them in again.
        "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
        # A nanny notices a dead worker, so a silent one is only busy.
        "distributed.scheduler.worker-ttl": None,
    }
    with dask.config.set(config), ThreadPoolExecutor(1) as thread:
        starting = thread.submit(_start, workers, scheduler)
        try:
            yield lambda: starting.result().scheduler_address
        finally:
            starting.result().close()


def _start(workers: dict[int, Any], scheduler: dict[str, Any]) -> SpecCluster:
    # A terminal sends Ctrl-C to every process of a job, but the run stops its workers itself. They inherit
    # this thread's mask, which starting the tracker later would lift.
    resource_tracker.ensure_running()
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    return SpecCluster(workers, scheduler)
