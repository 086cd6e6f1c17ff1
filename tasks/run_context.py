"""What a step's work may need to know of the run, which does not exist yet when the step is planned."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ..data_contracts.experiment.experiment import BudgetSpec


@dataclass(frozen=True)
class RunContext:
    run_id: str
    budget: BudgetSpec
    # Those that the worker has set aside for this task's copies of vLLM.
    gpus: int = 0
    # This task's part of a server's concurrency and rate limit.
    share: float = 1.0


_current: ContextVar[RunContext] = ContextVar("run")


def current_run() -> RunContext:
    return _current.get()


@contextmanager
def within(run: RunContext) -> Iterator[None]:
    token = _current.set(run)
    try:
        yield
    finally:
        _current.reset(token)
