"""Window graphs joined into batches of bounded size, since attention's time and memory go by edges."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from .features import event_vectors
from .windows import WindowGraph


@dataclass(frozen=True)
class Batch:
    """Nodes are numbered events first, then places, then times."""

    vectors: torch.Tensor  # [events, width]: v of Equation 4
    context: torch.Tensor  # [events, 10]: t and s of Equation 4
    places: torch.Tensor  # [places, 6]
    times: torch.Tensor  # [times, 4]
    edges: torch.Tensor  # [2, edges]
    pairs: torch.Tensor  # [2, pairs]: the graphs' candidates, in order


def group_by_edges(graphs: Iterable[WindowGraph], most_edges: int) -> Iterator[list[WindowGraph]]:
    """Keeps the graphs' order. A graph that passes the limit by itself is a batch by itself."""
    group: list[WindowGraph] = []
    edges = 0
    for graph in graphs:
        if group and edges + graph.edge_count > most_edges:
            yield group
            group, edges = [], 0
        group.append(graph)
        edges += graph.edge_count
    if group:
        yield group


def collate(graphs: Sequence[WindowGraph], trigger_weight: float, device: torch.device) -> Batch:
    sizes = np.array([[len(g.events), len(g.place_features), len(g.time_features)] for g in graphs])
    starts = (sizes.T.cumsum() - sizes.T.ravel()).reshape(3, -1).T
    edges, pairs = [], []
    for graph, graph_starts, graph_sizes in zip(graphs, starts, sizes, strict=True):
        nodes = np.hstack([start + np.arange(n) for start, n in zip(graph_starts, graph_sizes, strict=True)])
        edges.extend(nodes[kind] for kind in graph.edges.values())
        pairs.append(nodes[graph.edges["same_tweet"]])

    def joined(arrays: list[np.ndarray], axis: int = 0) -> torch.Tensor:
        return torch.from_numpy(np.concatenate(arrays, axis)).to(device)

    vectors = [event_vectors(graph.corpus.embeddings, graph.events, trigger_weight) for graph in graphs]
    return Batch(
        vectors=torch.cat(vectors).to(device),
        context=joined([graph.event_context for graph in graphs]),
        places=joined([graph.place_features for graph in graphs]),
        times=joined([graph.time_features for graph in graphs]),
        edges=joined(edges, axis=1),
        pairs=joined(pairs, axis=1),
    )
