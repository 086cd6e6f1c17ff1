"""From what the models said about a pair to its graph."""

from collections.abc import Sequence

from .graph import Draft, Graph, Method, Mode, Pair, Repair
from .union import union


def assemble(
    pair: Pair, drafts: Sequence[Draft], method: Method, mode: Mode, min_agreement: int = 1
) -> Graph:
    """One model's graph from its draft, or a post-hoc crowd's from the drafts of its members."""
    chains = tuple(chain for draft in drafts for chain in draft.chains)
    edges = union(chains)
    if not edges:
        return Graph(pair, (), (), failure=next((d.problem for d in drafts if d.problem), "no chains"))
    kept = tuple(edge for edge in edges if len(edge.models) >= min_agreement)
    repairs = tuple(
        Repair("dropped", "too few members agree", f"{edge.cause} -> {edge.effect}", None)
        for edge in edges
        if len(edge.models) < min_agreement
    )
    return Graph(pair, chains, kept, repairs, None if kept else "too few members agree")
