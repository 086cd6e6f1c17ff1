"""The union of chains (section 4.2 of the paper), in which each edge remembers who stated it."""

from collections.abc import Sequence
from itertools import pairwise

from .graph import Chain, Edge, Link


def union(chains: Sequence[Chain]) -> list[Edge]:
    """The distinct links of these chains, in the order in which they were first stated."""
    statements: dict[Link, list[tuple[int, int]]] = {}
    for number, chain in enumerate(chains):
        for position, link in enumerate(pairwise(chain.events)):
            statements.setdefault(link, []).append((number, position))
    return [_edge(link, places, chains) for link, places in statements.items()]


def _edge(link: Link, places: list[tuple[int, int]], chains: Sequence[Chain]) -> Edge:
    numbers: dict[int, None] = {}
    models: dict[str, None] = {}
    call_ids: dict[str, None] = {}
    for number, position in places:
        chain = chains[number]
        numbers[number] = models[chain.models[position]] = None
        if chain.call_ids and chain.call_ids[position]:
            call_ids[chain.call_ids[position]] = None
    return Edge(*link, "model", tuple(numbers), len(places), tuple(models), tuple(call_ids))
