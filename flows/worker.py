"""What happens on a Dask worker around each job."""

import gc
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from distributed import get_worker
from prefect import task
from prefect.cache_policies import NO_CACHE

from ..adapters.progress import Advance, listening, report_progress
from ..tasks.run_context import RunContext, within
from ..tasks.step import make
from .cluster import usable_cores
from .environment import set_library_defaults

_REPORT_EVERY_SECONDS = 0.2


class _Abandoned(BaseException):
    """The run that wanted this job has gone. Like Ctrl-C, it waits for no request in flight."""


def _run_job(activity: str, number: int, topic: str, pickled_work: bytes, uses_model: bool) -> Any:
    set_library_defaults()
    with suppress(_Abandoned), listening(_reporter(number, topic)), _whole_machine() if uses_model else nullcontext():
        return pickle.loads(pickled_work)()


run_job = task(name="job", task_run_name="{activity}", cache_policy=NO_CACHE, persist_result=False)(_run_job)


def make_each(results: Sequence[tuple[Path, Callable[[Path], None]]], run: RunContext) -> None:
    for done, (folder, work) in enumerate(results, start=1):
        with within(run):
            make(folder, work)
        report_progress(done, len(results))


def _reporter(number: int, topic: str) -> Callable[[Advance | str], None]:
    worker = get_worker()
    key = worker.get_current_task()
    last = 0.0

    def report(event: Advance | str) -> None:
        nonlocal last
        if isinstance(event, str):
            worker.log_event(topic, {"warning": event})
        elif time.monotonic() - last > _REPORT_EVERY_SECONDS:
            # Dask cannot stop a running task, and this one must not outlive the run that holds the lock.
            if worker.state.tasks[key].state == "cancelled":
                raise _Abandoned
            last = time.monotonic()
            worker.log_event(topic, {"job": number, "share": event.done / max(1, event.total)})

    return report


@contextmanager
def _whole_machine() -> Iterator[None]:
    import torch

    torch.set_num_threads(usable_cores())
    try:
        yield
    finally:
        gc.collect()
        torch.cuda.empty_cache()
