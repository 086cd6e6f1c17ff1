"""DAPrompt (Xiang et al. 2023): assume the link, and ask a masked language model who takes part in it."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from transformers import AutoModelForMaskedLM

from ...data_contracts.experiment.classifiers import Settings
from ..classifiers.model import Loss
from ..classifiers.tokens import Tokens
from ..classifiers.tuning import TunableEncoder, pooled, span_members, tuning_optimizer
from .sequences import PairSequence, SequenceModel

_ASSERTION = " causes"
_MARKERS = 4
# About the spread of an encoder's states, so that the markers can be told apart from the first step.
_MARKER_SPREAD = 0.3


class DaPrompt(SequenceModel):
    """Reads `… <c> cause </c> … <e> effect </e> … [SEP] [MASK] causes [MASK]`.

    A marker is the unknown token plus a learned vector. Each mask has a head, which chooses between its event's
    marker and "none". The logit is that of the mean of the two markers' probabilities, so the threshold is ρ.
    """

    def __init__(self, settings: Settings, encoder: Path | None) -> None:
        """Raises ValueError for an encoder that cannot serve."""
        super().__init__(settings, encoder)
        assert encoder is not None
        self.encoder = TunableEncoder(encoder, settings.encoder_layers, settings.frozen_layers)
        self.tokenizer = self.encoder.tokenizer
        mask, unknown = self.tokenizer.mask_token_id, self.tokenizer.unk_token_id
        if not isinstance(mask, int) or not isinstance(unknown, int):
            raise ValueError("daprompt needs a mask token and an unknown token, and its tokenizer lacks one.")
        self._unknown = unknown
        self._prompt = np.array([mask, *self.tokenizer.encode(_ASSERTION, add_special_tokens=False), mask])
        width = self.encoder.width
        self.markers = nn.Parameter(_MARKER_SPREAD * torch.randn(_MARKERS, width))
        transform = _pretrained_transform(encoder, width)
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Dropout(settings.dropout), deepcopy(transform), nn.Linear(width, 2)) for _ in range(2)
        )

    def sequence(self, tweet: Tokens) -> Tokens:
        """Its spans are the four markers and the two masks."""
        edges = np.concatenate([np.flatnonzero(members)[[0, -1]] + (0, 1) for members in tweet.members]).clip(min=1)
        # Where two triggers touch, the first is closed before the second is opened.
        order = np.lexsort(np.array([[1, 0, 1, 0], edges]))
        markers = edges + np.argsort(order)
        marked = np.insert(tweet.ids, edges, self._unknown)
        ids = np.concatenate([marked, self._prompt, tweet.ids[-1:]])
        return Tokens(ids, np.arange(len(ids)) == np.array([*markers, len(marked), len(ids) - 2])[:, None])

    def optimizer(self) -> torch.optim.Optimizer:
        return tuning_optimizer(self, self.encoder, self.settings.learning_rate, self.settings.learning_rate)

    def forward(self, batch: Sequence[PairSequence]) -> torch.Tensor:
        odds = self._marker_odds(batch)
        return functional.logsigmoid(odds).logsumexp(dim=0) - functional.logsigmoid(-odds).logsumexp(dim=0)

    def losses(self, batch: Sequence[PairSequence], is_causal: torch.Tensor, loss: Loss) -> torch.Tensor:
        first, second = (loss(odds, is_causal) for odds in self._marker_odds(batch))
        return (first + second) / 2

    def _marker_odds(self, batch: Sequence[PairSequence]) -> torch.Tensor:
        """[2, pairs]: at each mask, the log-odds of the marker against "none"."""
        tokens = [example.tokens for example in batch]
        markers, masks = span_members(tokens, self.device).split(_MARKERS, dim=1)
        states = pooled(masks, self.encoder([text.ids for text in tokens], markers.mT @ self.markers))
        words = torch.stack([head(state) for head, state in zip(self.heads, states.unbind(1), strict=True)])
        return words[:, :, 1] - words[:, :, 0]


def _pretrained_transform(folder: Path, width: int) -> nn.Module:
    """What the encoder's masked-language head does before it scores the vocabulary. New, if none was published."""
    model = AutoModelForMaskedLM.from_pretrained(folder, dtype=torch.float32)
    body = set(model.base_model.modules())
    head = [module for module in model.modules() if module not in body]
    dense = (m for m in head if isinstance(m, nn.Linear) and m.weight.shape == (width, width))
    norm = (m for m in head if isinstance(m, nn.LayerNorm) and m.normalized_shape == (width,))
    return nn.Sequential(next(dense, nn.Linear(width, width)), nn.GELU(), next(norm, nn.LayerNorm(width)))
