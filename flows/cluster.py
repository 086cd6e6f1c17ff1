"""The Dask cluster of a run: worker processes on this machine, or an existing scheduler's."""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker

import dask.config
from distributed import Nanny, Scheduler, SpecCluster

from ..data_contracts.experiment.experiment import Compute
from ..tasks.devices import count_gpus

GPU = "GPU"
_MOST_DEFAULT_WORKERS = 8
# Threads wait on servers; the work that needs a core is sized to one job a worker.
_THREADS = 4


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def scheduler_address(compute: Compute) -> Iterator[str]:
    if compute.scheduler:
        yield compute.scheduler
        return
    count = compute.workers or min(usable_cores(), _MOST_DEFAULT_WORKERS)
    # Dask would pause or kill a worker for holding a model's weights.
    options = {"host": "127.0.0.1", "nthreads": _THREADS, "memory_limit": 0, "dashboard": False}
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
        # A nanny notices a dead worker, so a silent one is only busy.
        "distributed.scheduler.worker-ttl": None,
    }
    with dask.config.set(config), ExitStack() as stack:
        with _children_deaf_to_ctrl_c():
            cluster = SpecCluster(workers, scheduler)
            stack.enter_context(cluster)
        yield cluster.scheduler_address


@contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """A terminal signals every process of a job, but the run stops its workers itself. They inherit this mask."""
    resource_tracker.ensure_running()  # starting it later would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
