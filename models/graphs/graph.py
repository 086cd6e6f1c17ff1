"""What the methods produce: chains as a model stated them, and the graph that they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# A cause and its effect.
Link = tuple[str, str]


@dataclass(frozen=True)
class Pair:
    cause: str
    effect: str


@dataclass(frozen=True)
class Chain:
    """Events in order, each said to cause the next. An edge of an adjacency list is a chain of two."""

    events: tuple[str, ...]
    # For each link, the model that stated it and the call in which it did (empty for recorded chains).
    models: tuple[str, ...]
    call_ids: tuple[str, ...] = ()
    # False where the token limit or the rollout limit cut the chain off.
    finished: bool = True


@dataclass(frozen=True)
class Draft:
    """What the models said about one pair, before it is made into a graph."""

    chains: tuple[Chain, ...]
    # Why there are no chains, where the replies show it: a refusal, a cut-off reply.
    problem: str | None = None


@dataclass(frozen=True)
class Edge:
    cause: str
    effect: str
    origin: Literal["model", "anchor"]
    # Positions in `Graph.chains` of the distinct chains that state the edge; none for an anchor.
    chains: tuple[int, ...]
    # Times stated, counting a chain that repeats it.
    mentions: int
    models: tuple[str, ...]
    call_ids: tuple[str, ...]


@dataclass(frozen=True)
class Repair:
    """One thing that was renamed, added or dropped on the way from draft to graph."""

    action: Literal["renamed", "added", "dropped"]
    reason: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Graph:
    """A pair's graph or, with no edges, the reason why it has none."""

    pair: Pair
    chains: tuple[Chain, ...]
    edges: tuple[Edge, ...]
    repairs: tuple[Repair, ...] = ()
    failure: str | None = None


def describe(events: Sequence[str]) -> str:
    """A link or a chain as the text of a repair."""
    return " -> ".join(events)


def dropped(reason: str, events: Sequence[str]) -> Repair:
    return Repair("dropped", reason, describe(events), None)
