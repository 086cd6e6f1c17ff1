"""The encoder reads each tweet once with its triggers marked, and the tweet's pairs then attend to each other."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ...data_contracts.experiment.classifiers import Settings
from ..classifiers.corpus import Labelled
from ..classifiers.examples import TextExample
from ..classifiers.model import TextModel
from ..classifiers.tokens import tokenize
from ..classifiers.tuning import TunableEncoder, pooled, span_members, tuning_optimizer
from ..tweets.triggers import storm_names
from .attention import PairAttention
from .hazards import swap_storms

# Signed distances in tokens fall into the bins between these; so do the ranks of a pair's events.
_DISTANCES = (-33, -17, -9, -6, -4, -3, -2, -1, 0, 1, 2, 3, 5, 8, 16, 32)
_FARTHEST_RANK = 3


class CastTuned(TextModel):
    """A pair starts as the sum of projections of its cause u, its effect v, u·v, the words between them, their
    signed distance in tokens, and how many events stand between them."""

    warmup_share = 0.1
    head_rate = 1e-3
    swapped_share = 0.5
    attention_layers = 1

    def __init__(self, settings: Settings, encoder: Path | None) -> None:
        super().__init__(settings, encoder)
        assert encoder is not None
        self.encoder = TunableEncoder(encoder, settings.encoder_layers, settings.frozen_layers)
        width, hidden = self.encoder.width, settings.hidden_size
        self.trigger_mark = nn.Parameter(torch.zeros(width))
        self.read = nn.Sequential(nn.LayerNorm(width), nn.Dropout(settings.dropout))
        self.project_events = nn.Linear(width, 4 * hidden)
        self.project_words = nn.Linear(width, hidden)
        self.distances = nn.Embedding(len(_DISTANCES) + 1, hidden)
        self.ranks = nn.Embedding(2 * _FARTHEST_RANK + 1, hidden)
        for table in (self.distances, self.ranks):
            nn.init.normal_(table.weight, std=0.1)
        self.attention = nn.ModuleList(
            PairAttention(hidden, settings.heads, settings.dropout) for _ in range(self.attention_layers)
        )
        self.classify = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, hidden), nn.GELU(), nn.Linear(hidden, 1))
        self._storms: frozenset[str] = frozenset()

    def prepare(self, corpora: Sequence[Labelled]) -> None:
        for labelled in corpora:
            self._storms |= storm_names([labelled.corpus.texts[t] for t in np.flatnonzero(labelled.splits == "train")])

    def optimizer(self) -> torch.optim.Optimizer:
        return tuning_optimizer(self, self.encoder, self.settings.learning_rate, self.head_rate)

    def logit_losses(self, logits: torch.Tensor, is_causal: torch.Tensor, class_weights: torch.Tensor) -> torch.Tensor:
        """Unweighted: the threshold is chosen afterwards."""
        return super().logit_losses(logits, is_causal, torch.ones_like(class_weights))

    def forward(self, batch: Sequence[TextExample]) -> torch.Tensor:
        tweets = [(example.text, example.spans) for example in batch]
        if self.training:
            tweets = [swap_storms(*t, self._storms) if torch.rand(()) < self.swapped_share else t for t in tweets]
        tokens = tokenize(self.encoder.tokenizer, [text for text, _ in tweets], [spans for _, spans in tweets])
        members = span_members(tokens, self.device)
        marks = members.amax(dim=1).unsqueeze(2) * self.trigger_mark
        pairs = self._pairs(members, self.read(self.encoder([text.ids for text in tokens], marks)))

        present = members.any(dim=2)
        for layer in self.attention:
            pairs = layer(pairs, present)
        distinct = ~torch.eye(present.shape[1], dtype=torch.bool, device=self.device)
        return self.classify(pairs).squeeze(3).masked_select(present[:, :, None] & present[:, None, :] & distinct)

    def _pairs(self, members: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
        """[tweets, causes, effects, hidden]."""
        cause, effect, left, right = self.project_events(pooled(members, states)).chunk(4, dim=2)
        starts = members.argmax(dim=2)
        distance = starts[:, None, :] - starts[:, :, None]
        rank = torch.arange(members.shape[1], device=self.device)
        # The mean of the words from one trigger to the other is a difference of running sums.
        before = (torch.arange(members.shape[2], device=self.device) < starts[:, :, None]).float()
        sums = before @ self.project_words(states)
        between = (sums[:, None, :] - sums[:, :, None]) / torch.where(distance == 0, 1, distance).unsqueeze(3)
        return (
            cause[:, :, None]
            + effect[:, None, :]
            + left[:, :, None] * right[:, None, :]
            + between
            + self.distances(torch.bucketize(distance, torch.tensor(_DISTANCES, device=self.device)))
            + self.ranks((rank[None, :] - rank[:, None]).clamp(-_FARTHEST_RANK, _FARTHEST_RANK) + _FARTHEST_RANK)
        )
