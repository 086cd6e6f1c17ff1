"""The structural properties of one graph (section 6 of the paper)."""

from collections.abc import Iterable
from dataclasses import dataclass

from .connectivity import average_connectivity


@dataclass(frozen=True)
class Metrics:
    nodes: int
    edges: int
    # Edges over n(n-1), as the paper's tables compute it.
    density: float
    # In edges; None where the graph has a cycle.
    longest_path: int | None
    connectivity: float
    has_cycle: bool


def measure(edges: Iterable[tuple[str, str]]) -> Metrics:
    """Measures the graph of these (cause, effect) edges. Repeats count once, and a self-loop is a cycle."""
    numbers: dict[str, int] = {}
    links = [
        (numbers.setdefault(cause, len(numbers)), numbers.setdefault(effect, len(numbers)))
        for cause, effect in dict.fromkeys(edges)
    ]
    size = len(numbers)
    successors: list[list[int]] = [[] for _ in range(size)]
    waiting = [0] * size
    for cause, effect in links:
        successors[cause].append(effect)
        waiting[effect] += 1

    # Kahn's topological sort, which never reaches the nodes on or behind a cycle.
    order = [node for node in range(size) if not waiting[node]]
    depth = [0] * size
    for node in order:
        for effect in successors[node]:
            depth[effect] = max(depth[effect], depth[node] + 1)
            waiting[effect] -= 1
            if not waiting[effect]:
                order.append(effect)
    unsorted = [node for node in range(size) if waiting[node]]

    return Metrics(
        nodes=size,
        edges=len(links),
        density=len(links) / (size * (size - 1)) if size > 1 else 0.0,
        longest_path=None if unsorted else max(depth, default=0),
        connectivity=average_connectivity(successors, order + unsorted),
        has_cycle=bool(unsorted),
    )
