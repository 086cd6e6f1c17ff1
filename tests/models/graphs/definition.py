from itertools import pairwise

import networkx as nx


def assert_meets_the_definition(graph):
    """A clean graph is a DAG from the cause to the effect with an event between, or says why it is none."""
    assert bool(graph.edges) != bool(graph.failure)
    if graph.failure:
        return
    dag = nx.DiGraph((edge.cause, edge.effect) for edge in graph.edges)
    assert nx.is_directed_acyclic_graph(dag)
    assert len(dag) >= 3
    # In a DAG with one source and one sink, every node is on a path between them.
    assert [node for node, degree in dag.in_degree if not degree] == [graph.pair.cause]
    assert [node for node, degree in dag.out_degree if not degree] == [graph.pair.effect]
    for edge in graph.edges:
        assert bool(edge.chains) == bool(edge.models) == (edge.origin == "model")
        assert all((edge.cause, edge.effect) in pairwise(graph.chains[n].events) for n in edge.chains)
