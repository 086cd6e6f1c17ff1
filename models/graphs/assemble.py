"""From what the models said about a pair to its graph."""

from collections.abc import Sequence
from itertools import pairwise

from ...data_contracts.choices import Method, Mode
from .clean import Anchor, clean
from .graph import Chain, Draft, Edge, Graph, Link, Pair, Repair, describe, dropped
from .wording import event_key

_DISAGREEMENT = "too few members agree"


def assemble(pair: Pair, drafts: Sequence[Draft], method: Method, mode: Mode, min_agreement: int = 1) -> Graph:
    """One model's graph from its draft, or a post-hoc crowd's from the drafts of its members."""
    chains = tuple(chain for draft in drafts for chain in draft.chains)
    if all(len(chain.events) < 2 for chain in chains):
        return Graph(pair, (), (), failure=next((d.problem for d in drafts if d.problem), "no chains"))
    if mode == "clean":
        return _clean_graph(pair, chains, method, min_agreement)
    edges, repairs = _agreed(_union(chains, method), min_agreement)
    return Graph(pair, chains, tuple(edges), tuple(repairs), None if edges else _DISAGREEMENT)


def _clean_graph(pair: Pair, chains: Sequence[Chain], method: Method, min_agreement: int) -> Graph:
    from .dag import as_dag  # it imports NetworkX, which planning should not wait for

    if event_key(pair.cause) == event_key(pair.effect):
        return Graph(pair, (), (), failure="cause and effect are the same")
    cleaned, loose, mended = clean(pair, chains, method)
    stated = _union(cleaned, method)
    agreed, disputed = _agreed(stated, min_agreement)
    anchors = _anchor_edges(loose, stated, min_agreement)
    added = [Repair("added", "anchor", None, describe((edge.cause, edge.effect))) for edge in anchors]
    edges, pruned = as_dag(pair, [*agreed, *anchors])
    repairs = (*mended, *disputed, *added, *pruned)
    # One edge can only be the link that was given.
    if len(edges) > 1:
        return Graph(pair, cleaned, tuple(edges), repairs)

    reasons = {repair.reason for repair in repairs}
    if disputed:
        failure = _DISAGREEMENT
    elif edges:
        failure = "no intermediate event"
    elif not all(chain.finished for chain in chains) or "cut off" in reasons:
        failure = "effect not reached" if method == "mcts" else "cut off"
    else:
        failure = "runs backwards" if "runs backwards" in reasons else "effect not reached"
    return Graph(pair, cleaned, (), repairs, failure)


def _union(chains: Sequence[Chain], method: Method) -> list[Edge]:
    """Section 4.2: the chains' distinct links, in the order in which they were first stated, and who stated each."""
    statements: dict[Link, list[tuple[int, str, str]]] = {}
    for number, chain in enumerate(chains):
        for position, link in enumerate(pairwise(chain.events)):
            call_id = chain.call_ids[position] if chain.call_ids else ""
            statements.setdefault(link, []).append((number, chain.models[position], call_id))
    edges = []
    for link, stated in statements.items():
        numbers, models, calls = (tuple(dict.fromkeys(column)) for column in zip(*stated, strict=True))
        call_ids = tuple(filter(None, calls))
        # The chains of a search share their beginnings, which the model stated only once.
        mentions = max(len(call_ids), len(models)) if method == "mcts" else len(stated)
        edges.append(Edge(*link, "model", numbers, mentions, models, call_ids))
    return edges


def _agreed(edges: Sequence[Edge], min_agreement: int) -> tuple[list[Edge], list[Repair]]:
    repairs = [dropped(_DISAGREEMENT, (e.cause, e.effect)) for e in edges if len(e.models) < min_agreement]
    return [edge for edge in edges if len(edge.models) >= min_agreement], repairs


def _anchor_edges(anchors: Sequence[Anchor], stated: Sequence[Edge], min_agreement: int) -> list[Edge]:
    members: dict[tuple[str, str], set[str]] = {}
    for anchor in anchors:
        members.setdefault((anchor.cause, anchor.effect), set()).add(anchor.model)
    for edge in stated:
        members.pop((edge.cause, edge.effect), None)
    return [Edge(*link, "anchor", (), 0, (), ()) for link, who in members.items() if len(who) >= min_agreement]
