"""From what the models said about a pair to its graph."""

from collections.abc import Sequence
from dataclasses import replace

from ...data_contracts.choices import Method, Mode
from .clean import Anchor, clean
from .graph import Chain, Draft, Edge, Graph, Pair, Repair, describe
from .union import union
from .wording import event_key

_DISAGREEMENT = "too few members agree"


def assemble(pair: Pair, drafts: Sequence[Draft], method: Method, mode: Mode, min_agreement: int = 1) -> Graph:
    """One model's graph from its draft, or a post-hoc crowd's from the drafts of its members."""
    chains = tuple(chain for draft in drafts for chain in draft.chains)
    if all(len(chain.events) < 2 for chain in chains):
        return Graph(pair, (), (), failure=next((d.problem for d in drafts if d.problem), "no chains"))
    if mode == "clean":
        return _clean_graph(pair, chains, method, min_agreement)
    edges, repairs = _agreed(_stated(chains, method), min_agreement)
    return Graph(pair, chains, tuple(edges), tuple(repairs), None if edges else _DISAGREEMENT)


def _clean_graph(pair: Pair, chains: Sequence[Chain], method: Method, min_agreement: int) -> Graph:
    from .dag import as_dag  # it imports NetworkX, which planning should not wait for

    if event_key(pair.cause) == event_key(pair.effect):
        return Graph(pair, (), (), failure="cause and effect are the same")
    cleaned = clean(pair, chains, method)
    stated = _stated(cleaned.chains, method)
    agreed, disputed = _agreed(stated, min_agreement)
    anchors = _anchor_edges(cleaned.anchors, stated, min_agreement)
    added = [Repair("added", "anchor", None, describe((edge.cause, edge.effect))) for edge in anchors]
    edges, dropped = as_dag(pair, [*agreed, *anchors])
    repairs = (*cleaned.repairs, *disputed, *added, *dropped)
    # One edge can only be the link that was given.
    if len(edges) > 1:
        return Graph(pair, cleaned.chains, tuple(edges), repairs)

    reasons = {repair.reason for repair in repairs}
    if disputed:
        failure = _DISAGREEMENT
    elif edges:
        failure = "no intermediate event"
    elif not all(chain.finished for chain in chains) or "cut off" in reasons:
        failure = "effect not reached" if method == "mcts" else "cut off"
    else:
        failure = "runs backwards" if "runs backwards" in reasons else "effect not reached"
    return Graph(pair, cleaned.chains, (), repairs, failure)


def _stated(chains: Sequence[Chain], method: Method) -> list[Edge]:
    edges = union(chains)
    if method != "mcts":
        return edges
    # The chains of a search share their beginnings, which the model stated only once.
    return [replace(edge, mentions=max(len(edge.call_ids), len(edge.models))) for edge in edges]


def _agreed(edges: Sequence[Edge], min_agreement: int) -> tuple[list[Edge], list[Repair]]:
    disputed = [edge for edge in edges if len(edge.models) < min_agreement]
    repairs = [Repair("dropped", _DISAGREEMENT, describe((e.cause, e.effect)), None) for e in disputed]
    return [edge for edge in edges if len(edge.models) >= min_agreement], repairs


def _anchor_edges(anchors: Sequence[Anchor], stated: Sequence[Edge], min_agreement: int) -> list[Edge]:
    members: dict[tuple[str, str], set[str]] = {}
    for anchor in anchors:
        members.setdefault((anchor.cause, anchor.effect), set()).add(anchor.model)
    for edge in stated:
        members.pop((edge.cause, edge.effect), None)
    return [Edge(*link, "anchor", (), 0, (), ()) for link, who in members.items() if len(who) >= min_agreement]
