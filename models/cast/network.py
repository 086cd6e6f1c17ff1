"""Equations 4 to 8: the graph attention network, its pair classifier and its loss."""

import warnings

import torch
from torch import nn
from torch.nn import functional

from ...data_contracts.experiment.tweets import CastSettings
from .batches import Batch
from .features import SPATIAL_WIDTH, TEMPORAL_WIDTH

with warnings.catch_warnings():
    # torch-geometric's own use of TorchScript is nothing that a user can act on.
    warnings.filterwarnings("ignore", message="`torch.jit.script` is deprecated")
    from torch_geometric.nn import GATConv

LAYERS = 2


class CastNetwork(nn.Module):
    """Gives logits [pairs, 2], for "not causal" and "causal".

    Equation 4: an event is x = [v ‖ t ‖ s]. Each kind of node is projected into one shared space.
    Equations 5 and 6, twice, with a residual: h_v ← h_v + ELU(‖_heads Σ_u α_vu·W·h_u),
    where α_vu = softmax_u LeakyReLU(aᵀ[W·h_v ‖ W·h_u]) over v's neighbours and v itself.
    Equation 7: MLP([h_cause ‖ h_effect]).
    """

    # The training vectors' mean and standard deviation. A few of an encoder's dimensions dwarf the rest.
    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(self, width: int, settings: CastSettings) -> None:
        super().__init__()
        hidden, heads = settings.hidden_size, settings.heads
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.project_events = nn.Linear(width + TEMPORAL_WIDTH + SPATIAL_WIDTH, hidden)
        self.project_places = nn.Linear(SPATIAL_WIDTH, hidden)
        self.project_times = nn.Linear(TEMPORAL_WIDTH, hidden)
        self.layers = nn.ModuleList(
            GATConv(hidden, hidden // heads, heads=heads, dropout=settings.dropout) for _ in range(LAYERS)
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.classify = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.ReLU(), self.dropout, nn.Linear(hidden, 2))

    def forward(self, batch: Batch) -> torch.Tensor:
        vectors = self.dropout((batch.vectors - self.centre) / self.spread)
        nodes = torch.cat(
            [
                self.project_events(torch.cat([vectors, batch.context], dim=1)),
                self.project_places(batch.places),
                self.project_times(batch.times),
            ]
        )
        for layer in self.layers:
            nodes = nodes + functional.elu(layer(self.dropout(nodes), batch.edges))
        # Unlike indexing with brackets, index_select has a repeatable gradient on several CPU threads.
        causes, effects = (nodes.index_select(0, events) for events in batch.pairs)
        return self.classify(torch.cat([causes, effects], dim=1))


def focal_loss(
    logits: torch.Tensor, is_causal: torch.Tensor, class_weights: torch.Tensor, gamma: float
) -> torch.Tensor:
    """Equation 8, for each pair: −α_t·(1 − p_t)^γ·log p_t."""
    classes = is_causal.long()
    surprise = functional.cross_entropy(logits, classes, reduction="none")
    # For γ below 1 the power has no gradient at 0.
    doubt = (-torch.expm1(-surprise)).clamp_min(1e-12)
    return class_weights[classes] * doubt**gamma * surprise
