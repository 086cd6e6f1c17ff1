"""Paths through a reference whose edges have signs. Nothing is stored for each pair of events."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import breadth_first_order, dijkstra

Doubt = Literal["negative_polarity", "conflicting", "unknown_sign"]
Sign = Literal[1, -1] | Doubt

# Whether a path of a given sign visits no event twice is NP-complete, so the search for one has a limit.
MAX_SEARCH_STEPS = 5_000

# The search runs over three copies of the reference, one for each sign that a path can have so far.
_PLUS, _MINUS, _DOUBTFUL = _LAYERS = range(3)
_NEXT_LAYER = {1: (_PLUS, _MINUS, _DOUBTFUL), -1: (_MINUS, _PLUS, _DOUBTFUL)}


def edge_sign(polarity: str, correlation: str | None) -> Sign:
    """From a row of `reference_pairs`. The correlation of "prevents" is negative already, so the two never multiply."""
    if polarity != "positive":
        return "negative_polarity"
    if correlation == "mixed":
        return "conflicting"
    return "unknown_sign" if correlation is None else 1 if correlation == "positive" else -1


@dataclass(frozen=True)
class SignedPath:
    events: tuple[str, ...]
    # The product of its edges' signs, or the first doubt on the way.
    sign: Sign


class SignedReference:
    def __init__(self, edges: Iterable[tuple[str, str, Sign]], max_steps: int | None = None) -> None:
        self._max_steps = max_steps
        self._signs: dict[tuple[str, str], Sign] = {(cause, effect): sign for cause, effect, sign in edges}
        self.events = tuple(sorted({event for edge in self._signs for event in edge}))
        self._number = {event: number for number, event in enumerate(self.events)}
        size = len(self.events)
        numbered: list[tuple[int, int, Sign]] = [
            (self._number[c], self._number[e], sign) for (c, e), sign in self._signs.items() if c != e
        ]
        self._plain = _adjacency(((cause, effect) for cause, effect, _ in numbered), size)
        self._layered = _adjacency(
            (
                (layer * size + cause, _next_layer(layer, sign) * size + effect)
                for cause, effect, sign in numbered
                for layer in _LAYERS
            ),
            len(_LAYERS) * size,
        )
        self._layered_back = self._layered.T.tocsr()

    def paths(self, ends: Iterable[tuple[str, str]]) -> dict[tuple[str, str], list[SignedPath]]:
        """For each (start, end), a positive, a negative and a doubtful path, as far as there are any."""
        targets: dict[str, set[str]] = {}
        for start, end in ends:
            if start != end:
                targets.setdefault(start, set()).add(end)
        found: dict[tuple[str, str], list[SignedPath]] = {}
        for start, wanted in targets.items():
            _, before = breadth_first_order(self._layered, self._number[start])
            for end in wanted:
                if paths := list(self._paths_to(self._number[end], before)):
                    found[start, end] = paths
        return found

    def between(self, starts: Collection[str], ends: Collection[str]) -> list[str]:
        """The events on the way from any start to any end, those on shorter ways first."""
        if not starts or not ends:
            return []
        first, last = ([self._number[event] for event in events] for events in (starts, ends))
        steps = _steps_from(self._plain, first, last) + _steps_from(self._plain.T.tocsr(), last, first)
        steps[first + last] = np.inf
        return [self.events[number] for number in np.argsort(steps, kind="stable")[: np.isfinite(steps).sum()]]

    def _paths_to(self, end: int, before: np.ndarray) -> Iterator[SignedPath]:
        size = len(self.events)
        for layer in _LAYERS:
            walk = [layer * size + end]
            while before[walk[0]] >= 0:
                walk.insert(0, int(before[walk[0]]))
            if self._max_steps and len(walk) > self._max_steps + 1:
                continue
            # Going round a negative loop changes a walk's sign, but not that of the effect.
            if len({state % size for state in walk}) < len(walk):
                walk = self._without_loops(walk)
            if 1 < len(walk) <= (self._max_steps or len(walk)) + 1:
                yield self._described(tuple(self.events[state % size] for state in walk))

    def _without_loops(self, walk: list[int]) -> list[int]:
        """A path with the walk's ends and sign; empty if there is none; the walk itself if that cannot be settled."""
        size, goal = len(self.events), walk[-1]
        leads_to_goal = breadth_first_order(self._layered_back, goal)[1] >= 0
        path, visited, onward = [walk[0]], {walk[0], goal % size}, [self._successors(walk[0])]
        for _ in range(MAX_SEARCH_STEPS):
            state = next(onward[-1], None)
            if state == goal:
                return [*path, goal]
            if state is None:
                onward.pop()
                visited.remove(path.pop() % size)
                if not path:
                    return []
            elif leads_to_goal[state] and state % size not in visited:
                path.append(state)
                visited.add(state % size)
                onward.append(self._successors(state))
        return walk

    def _successors(self, state: int) -> Iterator[int]:
        bounds = self._layered.indptr
        return iter(self._layered.indices[bounds[state] : bounds[state + 1]].tolist())

    def _described(self, events: tuple[str, ...]) -> SignedPath:
        signs: list[Sign] = [self._signs[edge] for edge in pairwise(events)]
        doubts: list[Doubt] = [sign for sign in signs if isinstance(sign, str)]
        return SignedPath(events, doubts[0] if doubts else -1 if signs.count(-1) % 2 else 1)


def _next_layer(layer: int, sign: Sign) -> int:
    return _DOUBTFUL if isinstance(sign, str) else _NEXT_LAYER[sign][layer]


def _adjacency(edges: Iterable[tuple[int, int]], size: int) -> csr_array:
    tails, heads = np.fromiter(edges, np.dtype((np.int32, 2))).T
    return csr_array((np.ones(len(tails)), (tails, heads)), shape=(size, size))


def _steps_from(adjacency: csr_array, starts: list[int], stops: list[int]) -> np.ndarray:
    """Each event's distance from the nearest start, on ways that go no further than a stop."""
    goes_on = np.ones(adjacency.indptr.size - 1)
    goes_on[list(set(stops) - set(starts))] = 0
    cut = csr_array(diags_array(goes_on) @ adjacency)
    cut.eliminate_zeros()
    return np.asarray(dijkstra(cut, indices=starts, unweighted=True, min_only=True))
