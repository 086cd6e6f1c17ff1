"""Average node connectivity against NetworkX's, on a union graph of about 170 nodes.

python -m benchmarks.connectivity [--chains FOLDER]

With a folder of published PolarIs chains, the graph is the union over its models that is nearest that size.
Without one it is a seeded union of random chains.
"""

import argparse
import json
import random
import time
import timeit
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import networkx as nx

from knockon.models.graphs.metrics import measure


def random_union(nodes):
    """Chains whose events are mostly their own, with a few that many share, as in a crowd's graph."""
    rng, graph = random.Random(0), nx.DiGraph()
    while len(graph) < nodes:
        steps = [f"shared {s} {rng.randrange(3)}" if rng.random() < 0.3 else rng.random() for s in range(5)]
        graph.add_edges_from(pairwise(["cause", *map(str, steps), "effect"]))
    return graph


def published_union(folder, nodes):
    graphs = defaultdict(nx.DiGraph)
    for path in sorted(folder.glob("Polaris*.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            links = [link for chain in row.get("all_causal_chains", []) for link in chain["causal_relations"]]
            graph = graphs[path.name.split("_")[0], row["custom_id"]]
            graph.add_edges_from((link["cause"], link["effect"]) for link in links)
    if not graphs:
        raise SystemExit(f"{folder} holds no Polaris*.jsonl file")
    return min(graphs.values(), key=lambda graph: abs(len(graph) - nodes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chains", type=Path)
    parser.add_argument("--nodes", type=int, default=170)
    options = parser.parse_args()
    graph = published_union(options.chains, options.nodes) if options.chains else random_union(options.nodes)
    edges = list(graph.edges)

    started = time.perf_counter()
    expected = nx.average_node_connectivity(graph)
    theirs = time.perf_counter() - started
    ours = timeit.timeit(lambda: measure(edges), number=100) / 100
    if abs(measure(edges).connectivity - expected) > 1e-12:
        raise SystemExit(f"Knockon gives {measure(edges).connectivity}, and NetworkX {expected}")
    print(f"{len(graph)} nodes, {len(edges)} edges, connectivity {expected:.6f}")
    print(f"NetworkX {theirs:.1f} s; Knockon (every metric) {ours * 1000:.2f} ms: {theirs / ours:,.0f} times")


if __name__ == "__main__":
    main()
