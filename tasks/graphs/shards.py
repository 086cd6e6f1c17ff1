"""Divides questions among workers so that each model loads once and each server's bounds hold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...adapters.llm.connect import Access
from ...models.graphs.graph import Pair
from ...models.graphs.methods import expected_calls
from .plan import Question

# About as many requests in flight as one process can keep going.
_SLOTS_PER_PROCESS = 128


@dataclass(frozen=True)
class Capacity:
    workers: int
    machines: int
    gpus: tuple[int, ...]  # of each worker that has any

    def grant(self, gpus: int) -> int:
        """With no worker large enough a job gets none, and still runs as far as stored replies take it."""
        return gpus if gpus <= max(self.gpus, default=0) else 0


@dataclass(frozen=True)
class Shard:
    questions: tuple[Question, ...]
    models: Mapping[str, Access]

    @property
    def gpus(self) -> int:
        return sum(access.spec.gpus for access in self.models.values() if access.spec.kind == "vllm")

    @property
    def is_embedded(self) -> bool:
        return any(access.spec.kind == "embedded" for access in self.models.values())


def shard_rounds(questions: Sequence[Question], models: Mapping[str, Access], capacity: Capacity) -> list[list[Shard]]:
    """Rounds run one after another. A collaborative crowd needs all its members at once, so it has its own."""
    alone: dict[str, list[Question]] = {}
    together: dict[tuple[str, ...], list[Question]] = {}
    for question in questions:
        if len(question.models) > 1:
            together.setdefault(tuple(sorted(question.models)), []).append(question)
        else:
            [access] = (models[name] for name in question.models)
            alone.setdefault(access.spec.server or access.identity.key, []).append(question)
    first = [shard for group in alone.values() for shard in _split(group, models, capacity)]
    return [shards for shards in (first, *(_split(g, models, capacity) for g in together.values())) if shards]


def _split(questions: list[Question], models: Mapping[str, Access], capacity: Capacity) -> list[Shard]:
    whole = Shard(tuple(questions), {name: models[name] for q in questions for name in q.models})
    # A pair's questions share requests, such as a search's first ten iterations, so they stay together.
    by_pair: dict[Pair, list[Question]] = {}
    for question in questions:
        by_pair.setdefault(question.pair, []).append(question)
    count = max(1, min(_copies(whole, capacity), len(by_pair)))
    shared = {
        name: replace(access, share=1 / count) if access.spec.kind == "server" else access
        for name, access in whole.models.items()
    }
    groups = list(by_pair.values())
    return [Shard(tuple(q for group in groups[i::count] for q in group), shared) for i in range(count)]


def _copies(shard: Shard, capacity: Capacity) -> int:
    """How many processes can usefully work on these models at once."""
    slots = min(access.slots for access in shard.models.values())
    copies = [math.ceil(sum(expected_calls(q.settings) for q in shard.questions) / slots)]
    if shard.gpus:
        copies.append(sum(gpus // shard.gpus for gpus in capacity.gpus))
    if shard.is_embedded:
        copies.append(capacity.machines)
    if any(access.spec.kind == "server" for access in shard.models.values()):
        copies += [capacity.workers, math.ceil(slots / _SLOTS_PER_PROCESS)]
    return min(copies)
