"""A fine-tuned encoder (Devlin et al. 2019) over `cause [SEP] effect [SEP] tweet`."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from ...data_contracts.experiment.classifiers import Settings
from ..classifiers.tuning import TunableEncoder, pooled, span_members, tuning_optimizer
from .sequences import PairSequence, SequenceModel


class Bert(SequenceModel):
    """An MLP on [CLS ‖ the mean of the cause's tokens ‖ the mean of the effect's]."""

    def __init__(self, settings: Settings, encoder: Path | None) -> None:
        super().__init__(settings, encoder)
        assert encoder is not None
        self.encoder = TunableEncoder(encoder, settings.encoder_layers, settings.frozen_layers)
        self.tokenizer = self.encoder.tokenizer
        width, dropout = self.encoder.width, nn.Dropout(settings.dropout)
        self.classify = nn.Sequential(dropout, nn.Linear(3 * width, width), nn.ReLU(), dropout, nn.Linear(width, 1))

    def optimizer(self) -> torch.optim.Optimizer:
        return tuning_optimizer(self, self.encoder, self.settings.learning_rate, self.settings.learning_rate)

    def forward(self, batch: Sequence[PairSequence]) -> torch.Tensor:
        tokens = [example.tokens for example in batch]
        states = self.encoder([text.ids for text in tokens])
        events = pooled(span_members(tokens, self.device), states)
        return self.classify(torch.cat([states[:, 0], events.flatten(1)], dim=1)).squeeze(1)
