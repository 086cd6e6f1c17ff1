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
    import networkx

    graph = networkx.DiGraph()
    graph.add_edges_from(edges)
    try:
        # Each generation lies one edge beyond the longest path to the one before it.
        generations = list(networkx.topological_generations(graph))
        order, longest_path = [event for events in generations for event in events], max(len(generations) - 1, 0)
    except networkx.NetworkXUnfeasible:
        order, longest_path = list(graph), None
    number = {event: number for number, event in enumerate(order)}
    return Metrics(
        nodes=len(graph),
        edges=graph.number_of_edges(),
        density=float(networkx.density(graph)),
        longest_path=longest_path,
        connectivity=average_connectivity([[number[effect] for effect in graph.successors(cause)] for cause in order]),
        has_cycle=longest_path is None,
    )
