"""Holds edges to the task's definition: no cycle, and every node on a path from the cause to the effect."""

from collections.abc import Iterable, Mapping, Sequence

from .graph import Edge, Pair, Repair, describe


def as_dag(pair: Pair, edges: Sequence[Edge]) -> tuple[list[Edge], list[Repair]]:
    """The edges that stay, in their order, and a record of each that goes."""
    dropped: dict[Edge, str] = {}
    for edge in edges:
        if edge.cause == edge.effect:
            dropped[edge] = "cycle"
        elif edge.effect == pair.cause:
            dropped[edge] = "before the cause"
        elif edge.cause == pair.effect:
            dropped[edge] = "after the effect"
    # Breaking a cycle can strand nodes, so they are looked for afterwards.
    for reason, find in (("cycle", _weakest_on_cycles), ("not on a path", _off_path)):
        dropped |= dict.fromkeys(find(pair, [edge for edge in edges if edge not in dropped]), reason)
    repairs = [Repair("dropped", why, describe((e.cause, e.effect)), None) for e, why in dropped.items()]
    return [edge for edge in edges if edge not in dropped], repairs


def _weakest_on_cycles(pair: Pair, edges: Sequence[Edge]) -> list[Edge]:
    """Edges are laid from the best supported down, so one that would close a cycle is the weakest on it."""
    depth = _distances(pair.cause, _neighbours((edge.cause, edge.effect) for edge in edges))

    def weakness(edge: Edge) -> tuple[int, int, int, str, str]:
        # Among equals, the edge that points furthest back towards the cause goes.
        backwards = depth.get(edge.cause, len(edges)) - depth.get(edge.effect, len(edges))
        return -len(edge.chains), -len(edge.models), backwards, edge.cause, edge.effect

    laid: dict[str, list[str]] = {}
    refused = []
    for edge in sorted(edges, key=weakness):
        if edge.cause in _distances(edge.effect, laid):
            refused.append(edge)
        else:
            laid.setdefault(edge.cause, []).append(edge.effect)
    return refused


def _off_path(pair: Pair, edges: Sequence[Edge]) -> list[Edge]:
    after_cause = _distances(pair.cause, _neighbours((edge.cause, edge.effect) for edge in edges))
    before_effect = _distances(pair.effect, _neighbours((edge.effect, edge.cause) for edge in edges))
    return [edge for edge in edges if edge.cause not in after_cause or edge.effect not in before_effect]


def _neighbours(links: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    neighbours: dict[str, list[str]] = {}
    for start, end in links:
        neighbours.setdefault(start, []).append(end)
    return neighbours


def _distances(start: str, neighbours: Mapping[str, Sequence[str]]) -> dict[str, int]:
    distances, queue = {start: 0}, [start]
    for node in queue:
        for other in neighbours.get(node, ()):
            if other not in distances:
                distances[other] = distances[node] + 1
                queue.append(other)
    return distances
