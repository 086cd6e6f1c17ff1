"""Divides the steps that are ready into jobs, so that each model loads once and each server's bounds hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ..tasks.step import Step

# About as many requests in flight as one process can keep going.
SLOTS_PER_PROCESS = 128
# Fewer are not worth a second task.
_PAIRS_PER_JOB = 500


@dataclass(frozen=True)
class Worker:
    address: str
    host: str
    gpus: int


@dataclass(frozen=True)
class Capacity:
    workers: tuple[Worker, ...]

    @property
    def machines(self) -> list[Worker]:
        """One worker a machine, so that a model is loaded there once; only machines with GPUs, if any have."""
        candidates = [worker for worker in self.workers if worker.gpus] or self.workers
        return list({worker.host: worker for worker in sorted(candidates, key=lambda w: (w.gpus, w.address))}.values())

    def grant(self, gpus: int) -> int:
        """With no worker large enough a job gets none, and still runs as far as stored replies take it."""
        return gpus if any(worker.gpus >= gpus for worker in self.workers) else 0


@dataclass(eq=False)
class Job:
    """One Prefect task's work: some steps of one stage and subject, or some of one step's items."""

    name: str
    steps: Sequence[Step]
    # For each call of the steps' function: the folder to fill, if any, and the arguments.
    calls: list[tuple[Path | None, tuple[Any, ...]]]
    share: float = 1.0
    # Where it must run, if it needs a machine to itself.
    worker: Worker | None = None
    workers_lost: int = 0


def jobs_of(steps: Sequence[Step], capacity: Capacity, under_budget: bool) -> list[Job]:
    """`steps` are one with items, or any partitions of one stage and subject."""
    first = steps[0]
    if first.items is None:
        count = len(capacity.machines) if first.needs_machine else len(capacity.workers)
        return [
            Job(_name(steps[part]), steps[part], [(step.folder, step.plain_arguments) for step in steps[part]])
            for part in _slices(len(steps), 1 if first.asks else count)
        ]
    # A pair's questions share requests, such as a search's first ten iterations, so they stay together.
    items = first.missing.with_row_index("pair").with_columns(
        pl.col("pair").min().over("cause", "effect").rank("dense")
    )
    pairs = items["pair"].n_unique()
    count = (1 if under_budget else _copies(first, capacity)) if first.asks else math.ceil(pairs / _PAIRS_PER_JOB)
    parts = _slices(pairs, count if first.asks else min(count, len(capacity.workers)))
    return [
        Job(
            f"{first.name}, pairs {part.start + 1}-{part.stop}",
            steps,
            [
                (
                    None,
                    (
                        *first.plain_arguments,
                        items.filter(pl.col("pair").is_between(part.start + 1, part.stop)).drop("pair"),
                    ),
                )
            ],
            share=1 / len(parts),
        )
        for part in parts
    ]


def _name(steps: Sequence[Step]) -> str:
    first, last = steps[0], steps[-1]
    if not first.partition:
        return first.name
    return f"{first.name}, {first.partition}" + (f" to {last.partition}" if len(steps) > 1 else "")


def _slices(length: int, count: int) -> list[slice]:
    count = max(1, min(count, length))
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]


def _copies(step: Step, capacity: Capacity) -> int:
    """How many processes can usefully ask these models at once."""
    slots = min(model.slots for model in step.asks)
    copies = [math.ceil(int(step.missing["calls"].sum()) / slots)]
    if step.vllm_gpus:
        copies.append(sum(worker.gpus // step.vllm_gpus for worker in capacity.workers))
    if step.needs_machine:
        copies.append(len(capacity.machines))
    if any(model.spec.kind == "server" for model in step.asks):
        copies += [len(capacity.workers), math.ceil(slots / SLOTS_PER_PROCESS)]
    return min(copies)
