"""The encoder reads each tweet once with its triggers marked, and the tweet's pairs then attend to each other."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ...data_contracts.experiment.classifiers import Settings
from ..classifiers.corpus import Labelled
from ..classifiers.examples import TextExample
from ..classifiers.model import Loss, TextModel
from ..classifiers.tokens import Tokens, tokenize
from ..classifiers.tuning import TunableEncoder, pooled, span_members, tuning_optimizer
from .attention import PairAttention
from .gaze import GAZE_FEATURES, gaze_features
from .hazards import storm_names, swap_storms

# Signed distances in tokens fall into the bins between these; so do the ranks of a pair's events.
_DISTANCES = (-33, -17, -9, -6, -4, -3, -2, -1, 0, 1, 2, 3, 5, 8, 16, 32)
_FARTHEST_RANK = 3
_PRIOR_LINK_ODDS = -1.5


class CastTuned(TextModel):
    """A pair starts as the sum of projections of its cause u, its effect v, u·v, the words between them, their
    signed distance in tokens, how many events stand between them, and the encoder's attention between them.

    Its probability is that of a link either way, times that of this direction.
    """

    warmup_share = 0.1
    head_rate = 1e-3
    swapped_share = 0.5
    masked_share = 0.15
    # Of the loss on the ordered pair, against 1 on the link alone.
    ordered_weight = 0.5

    def __init__(self, settings: Settings, encoder: Path | None) -> None:
        super().__init__(settings, encoder)
        assert encoder is not None
        self.encoder = TunableEncoder(encoder, settings.encoder_layers, settings.frozen_layers, shows_attention=True)
        width, hidden = self.encoder.width, settings.hidden_size
        self.trigger_mark = nn.Parameter(torch.zeros(width))
        self.read = nn.Sequential(nn.LayerNorm(width), nn.Dropout(settings.dropout))
        self.project_events = nn.Linear(width, 4 * hidden)
        self.project_words = nn.Linear(width, hidden)
        self.project_gaze = nn.Sequential(
            nn.Dropout(settings.dropout), nn.Linear(GAZE_FEATURES * self.encoder.attention_heads, hidden)
        )
        self.distances = nn.Embedding(len(_DISTANCES) + 1, hidden)
        self.ranks = nn.Embedding(2 * _FARTHEST_RANK + 1, hidden)
        for table in (self.distances, self.ranks):
            nn.init.normal_(table.weight, std=0.1)
        self.attention = PairAttention(hidden, settings.heads, settings.dropout)
        self.classify = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, hidden), nn.GELU(), nn.Linear(hidden, 2))
        self._storms: frozenset[str] = frozenset()

    def prepare(self, corpora: Sequence[Labelled]) -> None:
        for labelled in corpora:
            self._storms |= storm_names([labelled.corpus.texts[t] for t in np.flatnonzero(labelled.splits == "train")])

    def optimizer(self) -> torch.optim.Optimizer:
        return tuning_optimizer(self, self.encoder, self.settings.learning_rate, self.head_rate)

    def forward(self, batch: Sequence[TextExample]) -> torch.Tensor:
        link, direction, _ = self._odds(batch)
        return _odds_of_both(link, direction)

    def loss(self, class_weights: torch.Tensor) -> Loss:
        """Unweighted: the threshold is chosen afterwards."""
        return super().loss(torch.ones_like(class_weights))

    def losses(self, batch: Sequence[TextExample], is_causal: torch.Tensor, loss: Loss) -> torch.Tensor:
        link, direction, candidates = self._odds(batch)
        causal = torch.zeros_like(candidates).masked_scatter(candidates, is_causal)
        linked = loss(link, (causal | causal.mT)[candidates])
        return linked + self.ordered_weight * loss(_odds_of_both(link, direction), is_causal)

    def _odds(self, batch: Sequence[TextExample]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Each pair's log-odds of a link and of its direction, and the pairs' places in [tweets, causes, effects]."""
        tweets = [(example.text, example.spans) for example in batch]
        if self.training:
            tweets = [swap_storms(*t, self._storms) if torch.rand(()) < self.swapped_share else t for t in tweets]
        tokens = tokenize(self.encoder.tokenizer, [text for text, _ in tweets], [spans for _, spans in tweets])
        members = span_members(tokens, self.device)
        marks = members.amax(dim=1).unsqueeze(2) * self.trigger_mark
        states, attention = self.encoder.with_attention([self._masked(text) for text in tokens], marks)
        pairs = self._pairs(members, self.read(states)) + self.project_gaze(gaze_features(members, attention))

        present = members.any(dim=2)
        link, direction = self.classify(self.attention(pairs, present)).unbind(3)
        distinct = ~torch.eye(present.shape[1], dtype=torch.bool, device=self.device)
        candidates = present[:, :, None] & present[:, None, :] & distinct
        return (link + link.mT + _PRIOR_LINK_ODDS)[candidates], (direction - direction.mT)[candidates], candidates

    def _masked(self, text: Tokens) -> np.ndarray:
        """In training, some triggers are hidden, so that the words around them must tell."""
        mask = self.encoder.tokenizer.mask_token_id
        if not self.training or not isinstance(mask, int):
            return text.ids
        hidden = (torch.rand(len(text.members)) < self.masked_share).numpy()
        return np.where(text.members[hidden].any(axis=0), mask, text.ids)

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


def _odds_of_both(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    """The log-odds of the product of two probabilities, given by theirs."""
    return -torch.stack([-first, -second, -first - second]).logsumexp(dim=0)
