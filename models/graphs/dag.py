"""Holds edges to the task's definition: no cycle, and every node on a path from the cause to the effect."""

from collections.abc import Sequence

import networkx

from .graph import Edge, Pair, Repair, dropped


def as_dag(pair: Pair, edges: Sequence[Edge]) -> tuple[list[Edge], list[Repair]]:
    """The edges that stay, in their order, and a record of each that goes."""
    gone: dict[Edge, str] = {}
    for edge in edges:
        if edge.cause == edge.effect:
            gone[edge] = "cycle"
        elif edge.effect == pair.cause:
            gone[edge] = "before the cause"
        elif edge.cause == pair.effect:
            gone[edge] = "after the effect"
    # Breaking a cycle can strand nodes, so they are looked for afterwards.
    for reason, find in (("cycle", _weakest_on_cycles), ("not on a path", _off_path)):
        gone |= dict.fromkeys(find(pair, [edge for edge in edges if edge not in gone]), reason)
    repairs = [dropped(why, (edge.cause, edge.effect)) for edge, why in gone.items()]
    return [edge for edge in edges if edge not in gone], repairs


def _weakest_on_cycles(pair: Pair, edges: Sequence[Edge]) -> list[Edge]:
    """Edges are laid from the best supported down, so one that would close a cycle is the weakest on it."""
    graph = _digraph(pair, edges)
    # Every cycle lies within one of these parts, and most graphs have none.
    part = {event: events for events in networkx.strongly_connected_components(graph) for event in events}
    on_cycles = [edge for edge in edges if edge.effect in part[edge.cause]]
    depth = networkx.single_source_shortest_path_length(graph, pair.cause)

    def weakness(edge: Edge) -> tuple[int, int, int, str, str]:
        # Among equals, the edge that points furthest back towards the cause goes.
        backwards = depth.get(edge.cause, len(edges)) - depth.get(edge.effect, len(edges))
        return -len(edge.chains), -len(edge.models), backwards, edge.cause, edge.effect

    graph.clear_edges()
    refused = []
    for edge in sorted(on_cycles, key=weakness):
        if networkx.has_path(graph, edge.effect, edge.cause):
            refused.append(edge)
        else:
            graph.add_edge(edge.cause, edge.effect)
    return refused


def _off_path(pair: Pair, edges: Sequence[Edge]) -> list[Edge]:
    graph = _digraph(pair, edges)
    after_cause = {pair.cause, *networkx.descendants(graph, pair.cause)}
    before_effect = {pair.effect, *networkx.ancestors(graph, pair.effect)}
    return [edge for edge in edges if edge.cause not in after_cause or edge.effect not in before_effect]


def _digraph(pair: Pair, edges: Sequence[Edge]) -> "networkx.DiGraph[str]":
    graph = networkx.DiGraph()
    graph.add_nodes_from((pair.cause, pair.effect))
    graph.add_edges_from((edge.cause, edge.effect) for edge in edges)
    return graph
