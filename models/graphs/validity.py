"""Checks generated links against a reference of known causal pairs (section 7 of the paper)."""

from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz import fuzz, process

MATCH_THRESHOLD = 0.75
# Scores are computed for this many (event, reference event) pairs at a time, which bounds memory.
SCORES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Match:
    """A proxy event: a reference event that stands for a generated one."""

    reference_event: str
    score: float
    # Less of what the reference's event is more of, or the reverse. The fuzzy matcher cannot tell.
    is_opposite: bool = False


class Reference:
    """Known (cause, effect) pairs, lower-cased."""

    def __init__(self, edges: Iterable[tuple[str, str]], max_steps: int | None = None) -> None:
        import networkx

        self._max_steps = max_steps
        self._graph = networkx.DiGraph()
        self._graph.add_edges_from((cause.lower(), effect.lower()) for cause, effect in edges)
        self.events: tuple[str, ...] = tuple(sorted(self._graph))

    def path(self, cause: str, effect: str) -> tuple[str, ...]:
        """Equation 14: the events of a shortest path between two of `events`, if any. No event reaches itself."""
        import networkx

        try:
            events = tuple(networkx.shortest_path(self._graph, cause, effect))
        except networkx.NetworkXNoPath:
            return ()
        return events if 1 < len(events) <= (self._max_steps or len(events)) + 1 else ()


def fuzzy_matches(events: Iterable[str], reference: Reference) -> dict[str, tuple[Match, ...]]:
    """Equation 15: the proxy events, best first, of each event that has any. Keys keep their case."""
    distinct = list(dict.fromkeys(events))
    batch_size = max(1, SCORES_AT_ONCE // max(1, len(reference.events)))
    found: dict[str, list[Match]] = {}
    for start in range(0, len(distinct), batch_size):
        batch = distinct[start : start + batch_size]
        scores = process.cdist(
            [event.lower() for event in batch],
            reference.events,
            scorer=fuzz.ratio,
            score_cutoff=100 * MATCH_THRESHOLD,
            dtype="float64",
        )
        for row, column in zip(*scores.nonzero(), strict=True):
            match = Match(reference.events[column], float(scores[row, column]) / 100)
            found.setdefault(batch[row], []).append(match)
    return {event: tuple(sorted(matches, key=lambda m: -m.score)) for event, matches in found.items()}
