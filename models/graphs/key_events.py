"""Whether a graph has the events that a reference puts between its cause and its effect (Appendix E of the paper)."""

from collections.abc import Iterable, Sequence

from .graph import Link, Pair
from .signed_paths import SignedReference
from .verdicts import Matches
from .wording import event_key

# In a large reference nearly every event lies on some long way between two others.
MAX_KEY_EVENTS = 100


def key_events(pair: Pair, matches: Matches, reference: SignedReference) -> list[str]:
    starts, ends = ({match.reference_event for match in matches.get(end, ())} for end in (pair.cause, pair.effect))
    return reference.between(starts, ends)[:MAX_KEY_EVENTS]


def captured(keys: Sequence[str], pair: Pair, edges: Iterable[Link], matches: Matches) -> dict[str, str | None]:
    """Equation 16's terms: for each key event, the graph's intermediate event that matches it best."""
    best: dict[str, str | None] = {}
    found = [(match, event) for event in _intermediates(pair, edges) for match in matches.get(event, ())]
    for match, event in sorted(found, key=lambda found: (-found[0].score, found[1])):
        best.setdefault(match.reference_event, event)
    return {key: best.get(key) for key in keys}


def _intermediates(pair: Pair, edges: Iterable[Link]) -> set[str]:
    import networkx

    graph = networkx.DiGraph(list(edges))
    causes, effects = ({e for e in graph if event_key(e) == event_key(end)} for end in (pair.cause, pair.effect))
    after = {event for cause in causes for event in networkx.descendants(graph, cause)}
    before = {event for effect in effects for event in networkx.ancestors(graph, effect)}
    return (after & before) - causes - effects
