"""Asks a shard's questions, many at a time, and stores the drafts as they finish."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from ...adapters.devices import claim_devices
from ...adapters.lake import drafts
from ...adapters.lake.batches import batch_index, write_batch
from ...adapters.lake.workspace import Workspace
from ...adapters.llm.backend import BudgetSpent, CallFailed, ModelUnavailable
from ...adapters.llm.budget import Budget
from ...adapters.llm.calls import CallStore
from ...adapters.llm.connect import Access, Connection, connect
from ...adapters.progress import report_progress
from ...data_contracts.experiment.experiment import BudgetSpec
from ...models.graphs.methods import draft, expected_calls
from ...models.llm import Generate, Reply, Request
from ..asking import side_by_side
from .plan import Question
from .shards import Shard

# Replies are journalled one by one, so drafts lost to a crash cost a replay and no request.
_STORE_EVERY_SECONDS = 60
# With more searches under way than a server has slots, it stays full until the very end.
_SEARCHES_PER_SLOT = 8


def ask(shard: Shard, workspace: Workspace, run_id: str, budget: BudgetSpec, gpus: int) -> dict[str, str]:
    """Returns the reason for each question that got no draft."""
    stored = batch_index(workspace.lake, drafts.STAGE)  # by an earlier try, on a worker that died
    questions = [question for question in shard.questions if question.key not in stored]
    store = CallStore(workspace.calls)
    with claim_devices(gpus) as devices:
        asking = _Asking(workspace, questions)
        models = with_devices(shard.models, devices)
        asyncio.run(asking.run(models, store, run_id, _what_is_left(budget, store, run_id), shard.is_embedded))
    return asking.failures


def _what_is_left(budget: BudgetSpec, store: CallStore, run_id: str) -> Budget | None:
    """Under a budget shards take turns, so the store itself tells what the run has spent."""
    return Budget(budget.calls, budget.tokens, *store.spent_by(run_id)) if budget.is_set else None


def with_devices(models: Mapping[str, Access], devices: list[str]) -> dict[str, Access]:
    placed = dict(models)
    for name, access in models.items():
        if access.spec.kind == "vllm":
            placed[name] = replace(access, devices=tuple(devices[: access.spec.gpus]))
            devices = devices[access.spec.gpus :]
    return placed


class _Asking:
    def __init__(self, workspace: Workspace, questions: list[Question]) -> None:
        self.failures: dict[str, str] = {}
        self._workspace = workspace
        self._total = len(questions)
        self._waiting = iter(questions)
        self._finished = 0
        self._under_way: dict[str, tuple[set[str], int]] = {}
        self._unstored: list[tuple[str, str, list[str]]] = []
        self._stored_at = time.monotonic()

    async def run(
        self,
        models: Mapping[str, Access],
        store: CallStore,
        run_id: str,
        budget: Budget | None,
        embedded: bool,
    ) -> None:
        async with connect(models, store, run_id, budget) as connections:
            # Few at a time where a budget should buy whole graphs, or where each holds a cache in memory.
            per_slot = 1 if budget or embedded else _SEARCHES_PER_SLOT
            searches = min(self._total, per_slot * max(c.slots for c in connections.values()))
            await side_by_side([self._ask_in_turn(connections) for _ in range(searches)], self._tick)
        self._store()

    def _tick(self) -> None:
        report_progress(self._finished + self._partly_finished(), self._total)
        if time.monotonic() - self._stored_at > _STORE_EVERY_SECONDS:
            self._store()
            self._stored_at = time.monotonic()

    async def _ask_in_turn(self, connections: Mapping[str, Connection]) -> None:
        for question in self._waiting:
            call_ids: set[str] = set()
            self._under_way[question.key] = (call_ids, expected_calls(question.settings))
            labels = question.models if len(question.models) > 1 else [drafts.UNNAMED]
            models = {
                label: _noting(connections[name].generate, call_ids)
                for label, name in zip(labels, question.models, strict=True)
            }
            try:
                result = await draft(question.pair, models, question.settings, question.seed)
                self._unstored.append((question.key, drafts.as_json(result), sorted(call_ids)))
            except (CallFailed, ModelUnavailable, BudgetSpent) as error:
                self.failures[question.key] = str(error)
            del self._under_way[question.key]
            self._finished += 1
            await asyncio.sleep(0)  # a replay never waits, and would otherwise starve the others

    def _partly_finished(self) -> float:
        """Searches run side by side and end together, so progress counts their calls."""
        return sum(min(len(call_ids) / expected, 0.95) for call_ids, expected in self._under_way.values())

    def _store(self) -> None:
        if self._unstored:
            rows = pl.DataFrame(self._unstored, drafts.SCHEMA, orient="row")
            write_batch(self._workspace.lake, drafts.STAGE, rows["key"].to_list(), {drafts.STAGE: rows})
            self._unstored = []


def _noting(generate: Generate, call_ids: set[str]) -> Generate:
    async def noted(request: Request) -> Reply:
        reply = await generate(request)
        call_ids.add(reply.call_id)
        return reply

    return noted
