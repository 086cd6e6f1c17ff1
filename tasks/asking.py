"""Lets a step put many separate questions to one model, within the run's budget."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from ..adapters.devices import claim_devices
from ..adapters.llm.backend import CallFailed, CallRefused
from ..adapters.llm.budget import Budget
from ..adapters.llm.calls import CallStore
from ..adapters.llm.connect import Access, Connection, connect
from ..adapters.progress import report_progress
from ..models.llm import Reply, Request
from .run_context import current_run

Subject = TypeVar("Subject")
Result = TypeVar("Result")
_TICK_SECONDS = 0.25
# One more stands ready for each slot that comes free.
_ASKERS_PER_SLOT = 2


def consult(access: Access, store: CallStore, questions: Callable[[Connection], Awaitable[Result]]) -> Result:
    """Steps take turns at this, so that a server's bounds hold and each knows what is left of the budget.

    It compacts the store, so no shard of graphs may be asking meanwhile.
    """
    run = current_run()

    async def connected(placed: Access, budget: Budget) -> Result:
        async with connect({"model": placed}, store, run.run_id, budget) as connections:
            return await questions(connections["model"])

    with _turn(store), claim_devices(run.gpus if access.spec.kind == "vllm" else 0) as devices:
        budget = Budget(run.budget.calls, run.budget.tokens, *store.spent_by(run.run_id))
        result = asyncio.run(connected(replace(access, devices=tuple(devices[: access.spec.gpus])), budget))
        store.compact()
    return result


@contextmanager
def _turn(store: CallStore) -> Iterator[None]:
    store.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(store.folder / "turn.lock", timeout=_TICK_SECONDS)
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire()
        report_progress(0, 1)  # which is where a worker learns that its run has gone
    try:
        yield
    finally:
        lock.release()


async def ask_each(
    model: Connection, subjects: Sequence[Subject], request_for: Callable[[Subject], Request]
) -> list[Reply | CallRefused]:
    """Raises where asking again could help, since a step's result is kept for good."""
    outcomes: dict[int, Reply | CallRefused] = {}
    failures: list[CallFailed] = []
    waiting = enumerate(subjects)

    async def ask_in_turn() -> None:
        for index, subject in waiting:
            try:
                outcomes[index] = await model.generate(request_for(subject))
            except CallRefused as refusal:
                outcomes[index] = refusal
            except CallFailed as failure:
                failures.append(failure)
            await asyncio.sleep(0)  # a replay never waits, and would otherwise starve the others

    askers = [ask_in_turn() for _ in range(min(len(subjects), _ASKERS_PER_SLOT * model.slots))]
    await side_by_side(askers, lambda: report_progress(len(outcomes) + len(failures), len(subjects)))
    if failures:
        raise CallFailed(
            f"{len(failures):,} of {len(subjects):,} requests failed. {failures[0]} Run again to ask for those."
        )
    return [outcomes[index] for index in range(len(subjects))]


async def side_by_side(askers: Sequence[Coroutine[Any, Any, None]], tick: Callable[[], None]) -> None:
    """Calls `tick` a few times a second until all are done. A failure, of `tick` too, cancels the rest."""
    tasks = [asyncio.create_task(asker) for asker in askers]
    asking = asyncio.gather(*tasks)
    try:
        while not asking.done():
            await asyncio.wait([asking], timeout=_TICK_SECONDS)
            tick()
        asking.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(asking, *tasks, return_exceptions=True)


def require_a_reply(outcomes: Sequence[Reply | CallRefused]) -> None:
    """Where every request is refused, the fault is not in their subjects."""
    if outcomes and not any(isinstance(outcome, Reply) for outcome in outcomes):
        raise CallFailed(f"The model refused every request. {outcomes[0]}")
