import csv
import random
import statistics

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.graphs.assemble import assemble
from knockon.models.graphs.metrics import Metrics, measure


def test_diamond_with_a_shortcut():
    # a to d has three paths, and the four other edges one each.
    assert measure(["ab", "ac", "bd", "cd", "ad", "ab"]) == Metrics(4, 5, 5 / 12, 2, 7 / 12, False)


def test_a_self_loop_is_a_cycle():
    assert measure(["aa"]) == Metrics(1, 1, 0.0, None, 0.0, True)


def test_no_edges():
    assert measure([]) == Metrics(0, 0, 0.0, 0, 0.0, False)


def assert_equals_networkx(edges):
    graph, metrics = nx.DiGraph(edges), measure(edges)
    assert metrics.connectivity == pytest.approx(nx.average_node_connectivity(graph), abs=1e-12)
    assert metrics.density == pytest.approx(nx.density(graph))
    assert metrics.has_cycle != nx.is_directed_acyclic_graph(graph)
    assert metrics.longest_path == (None if metrics.has_cycle else nx.dag_longest_path_length(graph))


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.tuples(*[st.sampled_from("abcdefgh")] * 2), min_size=1, max_size=30))
def test_equals_networkx_with_cycles_and_self_loops(edges):
    assert_equals_networkx(edges)


@pytest.mark.parametrize("seed", range(12))
def test_equals_networkx_where_paths_must_be_rerouted(seed):
    rng = random.Random(seed)
    edges = [(rng.randrange(16), rng.randrange(16)) for _ in range(48)]
    assert_equals_networkx([tuple(map(str, sorted(edge) if seed % 2 else edge)) for edge in edges])


def test_a_path_is_backed_out_of_several_nodes():
    # A search that first takes s-a-b-c-d-t must undo b and c to find s-a-x-t and s-y-d-t.
    edges = ["sa", "ab", "bc", "cd", "dt", "ax", "xt", "sy", "yd"]
    for seed in range(20):
        assert_equals_networkx([tuple(edge) for edge in random.Random(seed).sample(edges, len(edges))])


def test_published_chains_give_the_expected_structure(shared_data, recorded):
    with (shared_data / "expected" / "structure.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["model"] in ("llama_3_70b", "all")]
    assert len(rows) == 4
    for row in rows:
        members = [recorded[row["dataset"], member] for member in row["members"].split()]
        graphs = [
            assemble(pair, [member[pair_id][1] for member in members], "chains", "paper")
            for pair_id, (pair, _) in members[0].items()
        ]
        metrics = [measure((e.cause, e.effect) for e in graph.edges) for graph in graphs if graph.edges]
        assert len(metrics) == int(row["graphs"])
        for name in ("density", "longest_path", "connectivity"):
            mean = statistics.mean(getattr(m, name) for m in metrics if not m.has_cycle)
            assert mean == pytest.approx(float(row[f"{name}_mean"]), abs=1e-6)
