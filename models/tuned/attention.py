"""Relation-aware attention among the ordered pairs of one tweet."""

import torch
from torch import nn


class PairAttention(nn.Module):
    """Pair (i, j) attends, with separate weights, to the pairs (i, k) that share its cause and to the pairs
    (k, j) that share its effect, and reads its own reverse (j, i).

    So it can learn that an effect seldom has two causes, and that a link is not also its reverse.
    """

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.normalise = nn.LayerNorm(width)
        self.same_cause = nn.MultiheadAttention(width, heads, batch_first=True)
        self.same_effect = nn.MultiheadAttention(width, heads, batch_first=True)
        self.reverse = nn.Linear(width, width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, pairs: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        """`pairs` is [tweets, causes, effects, width]; `present` [tweets, events] marks what is not padding."""
        states = self.normalise(pairs)
        flipped = states.transpose(1, 2)
        padding = ~present.repeat_interleave(present.shape[1], dim=0)

        def along_rows(attention: nn.MultiheadAttention, grid: torch.Tensor) -> torch.Tensor:
            rows = grid.flatten(0, 1)
            return attention(rows, rows, rows, key_padding_mask=padding, need_weights=False)[0].reshape(grid.shape)

        heard = along_rows(self.same_cause, states) + along_rows(self.same_effect, flipped).transpose(1, 2)
        pairs = pairs + self.dropout(heard + self.reverse(flipped))
        return pairs + self.dropout(self.mix(pairs))
