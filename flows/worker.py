"""A step's Prefect task, as it runs on a Dask worker."""

import ctypes
import errno
import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from distributed import Event, get_worker
from prefect import State, Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import task_run

from ..adapters.devices import torch_device
from ..adapters.progress import Advance, listening, report_progress
from ..data_contracts.choices import Device
from ..data_contracts.errors import KnockonError, Refusals
from ..tasks.loaded import keeping_loaded
from ..tasks.run_context import RunContext, within
from ..tasks.step import make
from .cluster import usable_cores
from .environment import set_library_defaults
from .senders import keep_a_sender_for_each_server

_REPORT_EVERY_SECONDS = 0.2
_RETRY_AFTER_SECONDS = [1.0, 5.0]
_LASTING = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS, errno.ENOENT)

# On import, since a task reports its first states before its function is called.
keep_a_sender_for_each_server()


@dataclass(frozen=True)
class Placement:
    # The Dask topic on which the run listens.
    topic: str
    has_machine: bool
    # Whether Dask has set a GPU aside for torch.
    has_gpu: bool
    device: Device


class _Abandoned(BaseException):
    """The run that wanted this task has gone. Like Ctrl-C, it waits for no request in flight."""


def task_for(stage: str, name: str, work: Callable[..., None]) -> Task[..., None]:
    return task(
        name=stage.replace("_", " "),
        description=work.__doc__,
        task_run_name=lambda: name,
        retries=len(_RETRY_AFTER_SECONDS),
        retry_delay_seconds=_RETRY_AFTER_SECONDS,
        retry_condition_fn=_may_pass,
        cache_policy=NO_CACHE,  # the lake is the cache
        persist_result=False,
    )(make_results)


def _may_pass(_task: object, _run: object, state: State) -> bool:
    """A fault of the disk, the network or memory. Requests to models have had their own retries."""
    error = state.data
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno not in _LASTING)


def make_results(
    work: Callable[..., None],
    calls: Sequence[tuple[Path | None, tuple[Any, ...]]],
    run: RunContext,
    placement: Placement,
) -> None:
    set_library_defaults()
    log = get_run_logger()
    try:
        machine = _whole_machine(placement) if placement.has_machine else nullcontext()
        with (
            listening(_reporter(placement.topic, 0, len(calls))),
            within(run),
            machine,
            keeping_loaded(),
            Refusals() as refusals,
        ):
            for done, (folder, arguments) in enumerate(calls):
                with listening(report := _reporter(placement.topic, done, len(calls))), refusals.noted():
                    report(Advance(0, 1))
                    if folder:
                        make(folder, partial(work, *arguments))
                        log.info("Stored %s/%s.", folder.parent.name, folder.name)
                    else:
                        work(*arguments)
                        log.info("Stored the results of %d items.", len(arguments[-1]))
    except KnockonError as error:
        log.error("%s", error)
        raise
    except _Abandoned:
        raise KnockonError("The run that wanted this task has ended.") from None


def follow(event: str, _items: object) -> None:
    """Stands in Prefect's graph for work that had a head start, until that has ended."""
    while not Event(event).wait(_REPORT_EVERY_SECONDS * 5):
        report_progress(0, 1)


def _reporter(topic: str, done: int, total: int) -> Callable[[Advance | str], None]:
    worker, log, name = get_worker(), get_run_logger(), task_run.name
    key = worker.get_current_task()
    last = 0.0

    def report(event: Advance | str) -> None:
        nonlocal last
        if isinstance(event, str):
            log.warning("%s", event)
            worker.log_event(topic, {"warning": event})
        elif time.monotonic() - last > _REPORT_EVERY_SECONDS:
            # Dask cannot stop a running task, and this one must not outlive the run that holds the lock.
            if worker.state.tasks[key].state == "cancelled":
                raise _Abandoned
            last = time.monotonic()
            worker.log_event(topic, {"task": name, "share": (done + event.done / max(1, event.total)) / total})

    return report


@contextmanager
def _whole_machine(placement: Placement) -> Iterator[None]:
    import torch

    torch.set_num_threads(usable_cores())
    try:
        with torch_device(placement.device, placement.has_gpu) as device:
            get_run_logger().info("Torch computes on %s", device)
            yield
    finally:
        gc.collect()
        torch.cuda.empty_cache()
        # glibc keeps what a thread has freed for that thread, so each of a worker's would hold a training's memory.
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
