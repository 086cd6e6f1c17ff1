"""Equations 4 to 7: the graph attention network and its pair classifier."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ...data_contracts.experiment.classifiers import Settings
from ..classifiers.corpus import Corpus
from ..classifiers.encoder import encoder_width
from ..classifiers.examples import shuffled
from .batches import collate, group_by_edges
from .features import SPATIAL_WIDTH, TEMPORAL_WIDTH, Standardising
from .windows import WindowGraph, window_graphs

with warnings.catch_warnings():
    # torch-geometric's own use of TorchScript is nothing that a user can act on.
    warnings.filterwarnings("ignore", message="`torch.jit.script` is deprecated")
    from torch_geometric.nn import GATConv

# A small corpus would fit one batch, and an epoch of one step teaches little.
_MIN_BATCHES = 16


class Cast(Standardising[WindowGraph]):
    """Equation 4: an event is x = [v ‖ t ‖ s]. Each kind of node is projected into one shared space.

    Equations 5 and 6, twice, with a residual: h_v ← h_v + ELU(‖_heads Σ_u α_vu·W·h_u),
    where α_vu = softmax_u LeakyReLU(aᵀ[W·h_v ‖ W·h_u]) over v's neighbours and v itself.
    Equation 7: MLP([h_cause ‖ h_effect]), whose softmax over two classes is the sigmoid of one logit.
    """

    depth = 2
    averaged_steps = 50

    def __init__(self, settings: Settings, encoder: Path | None) -> None:
        super().__init__(settings, encoder)
        width, hidden, heads = encoder_width(encoder), settings.hidden_size, settings.heads
        self.project_events = nn.Linear(width + TEMPORAL_WIDTH + SPATIAL_WIDTH, hidden)
        self.project_places = nn.Linear(SPATIAL_WIDTH, hidden)
        self.project_times = nn.Linear(TEMPORAL_WIDTH, hidden)
        self.layers = nn.ModuleList(
            GATConv(hidden, hidden // heads, heads=heads, dropout=settings.dropout) for _ in range(self.depth)
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.classify = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.ReLU(), self.dropout, nn.Linear(hidden, 1))

    def examples(self, corpus: Corpus, among: np.ndarray) -> Iterable[WindowGraph]:
        """An ablation blanks the input, which takes its features, nodes, edges and windows with it."""
        if "space" in self.settings.ablate:
            corpus = corpus.without_space()
        if "time" in self.settings.ablate:
            corpus = corpus.without_time()
        return window_graphs(corpus, self.settings, self.centre.cpu(), among)

    def batches(self, examples: Iterable[WindowGraph]) -> Iterable[Sequence[WindowGraph]]:
        if not self.training:
            return group_by_edges(examples, self.settings.batch_edges)
        graphs = shuffled(examples)
        most_edges = min(self.settings.batch_edges, sum(graph.edge_count for graph in graphs) // _MIN_BATCHES)
        return group_by_edges(graphs, most_edges)

    def forward(self, batch: Sequence[WindowGraph]) -> torch.Tensor:
        graph = collate(batch, self.settings.trigger_weight, self.device)
        vectors = self.dropout((graph.vectors - self.centre) / self.spread)
        nodes = torch.cat(
            [
                self.project_events(torch.cat([vectors, graph.context], dim=1)),
                self.project_places(graph.places),
                self.project_times(graph.times),
            ]
        )
        for layer in self.layers:
            nodes = nodes + functional.elu(layer(self.dropout(nodes), graph.edges))
        # Unlike indexing with brackets, index_select has a repeatable gradient on several CPU threads.
        causes, effects = (nodes.index_select(0, events) for events in graph.pairs)
        return self.classify(torch.cat([causes, effects], dim=1)).squeeze(1)


class NoGraph(Cast):
    """The same features and classifier, with no attention layer: what the graph has to beat."""

    depth = 0
