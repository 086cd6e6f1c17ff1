"""PPAT (Liu et al. 2023): a graph whose nodes are pairs of events, which attend along paths through a third."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from ...data_contracts.experiment.classifiers import Settings
from ..cast.features import Standardising, event_vectors
from ..classifiers.encoder import encoder_width
from ..classifiers.examples import TextExample
from ..classifiers.model import Loss, TextModel


class Ppat(Standardising[TextExample], TextModel):
    """A pair starts as [u ‖ v ‖ u·v]. One classifier scores it before and after the layer, and both losses count."""

    scores_in_blocks = True

    @property
    def trigger_weight(self) -> float:
        return 1.0

    def __init__(self, settings: Settings, encoder: Path | None) -> None:
        super().__init__(settings, encoder)
        width, hidden = encoder_width(encoder), settings.hidden_size
        self.dropout = nn.Dropout(settings.dropout)
        self.project_events = nn.Linear(width, hidden)
        self.project_pairs = nn.Sequential(nn.Linear(3 * hidden, hidden), nn.LayerNorm(hidden))
        self.layer = PathAttention(hidden, settings.heads, settings.dropout)
        self.classify = nn.Sequential(nn.Linear(hidden, hidden), nn.ReLU(), self.dropout, nn.Linear(hidden, 1))

    def size_of(self, example: TextExample) -> int:
        return len(example.events)

    def forward(self, batch: Sequence[TextExample]) -> torch.Tensor:
        return self._stages(batch)[1]

    def losses(self, batch: Sequence[TextExample], is_causal: torch.Tensor, loss: Loss) -> torch.Tensor:
        before, after = self._stages(batch)
        return loss(before, is_causal) + loss(after, is_causal)

    def _stages(self, batch: Sequence[TextExample]) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits before the layer and after it."""
        vectors = [event_vectors(example.corpus.embeddings, example.events, self.trigger_weight) for example in batch]
        padded = pad_sequence(vectors, batch_first=True).to(self.device)
        events = self.project_events(self.dropout((padded - self.centre) / self.spread))
        causes, effects = torch.broadcast_tensors(events[:, :, None], events[:, None, :])
        pairs = self.project_pairs(torch.cat([causes, effects, causes * effects], dim=3))

        ranks = torch.arange(events.shape[1], device=self.device)
        present = ranks < torch.tensor([len(example.events) for example in batch], device=self.device)[:, None]
        real = present[:, :, None] & present[:, None, :] & (ranks[:, None] != ranks)
        before = self.classify(pairs)
        after = self.classify(self.layer(pairs, before.sigmoid(), real))
        return before.squeeze(3).masked_select(real), after.squeeze(3).masked_select(real)


class PathAttention(nn.Module):
    """Pair (i, j) attends to itself, and to (i, k) and (k, j) for each third event k.

    A neighbour's key is its own plus one from its partner on the path i → k → j.
    """

    def __init__(self, hidden: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(hidden + 1, 4 * hidden)
        self.merge = nn.Sequential(nn.Linear(hidden, hidden), nn.Dropout(dropout))
        self.norm = nn.LayerNorm(hidden)

    def forward(self, pairs: torch.Tensor, probabilities: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        """Each is [tweets, causes, effects, …]; `real` marks the pairs of two different events."""
        projected = self.project(torch.cat([pairs, probabilities], dim=3))
        query, key, partner_key, value = projected.unflatten(3, (4, self.heads, -1)).unbind(3)
        first_step, second_step = "bijhd,bikhd->bijhk", "bijhd,bkjhd->bijhk"
        firsts = torch.einsum(first_step, query, key) + torch.einsum(second_step, query, partner_key)
        seconds = torch.einsum(second_step, query, key) + torch.einsum(first_step, query, partner_key)
        no_path = ~(real[:, :, None, :] & real.mT[:, None, :, :]).unsqueeze(3)
        scores = [firsts.masked_fill(no_path, -torch.inf), seconds.masked_fill(no_path, -torch.inf)]
        weights = (torch.cat([*scores, (query * key).sum(dim=4, keepdim=True)], 4) / query.shape[4] ** 0.5).softmax(4)
        to_firsts, to_seconds, to_itself = weights.split(pairs.shape[1], dim=4)
        heard = (
            to_itself * value
            + torch.einsum("bijhk,bikhd->bijhd", to_firsts, value)
            + torch.einsum("bijhk,bkjhd->bijhd", to_seconds, value)
        )
        return self.norm(pairs + self.merge(heard.flatten(3)))
