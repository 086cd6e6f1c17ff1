"""A bidirectional LSTM with attention (Zhou et al. 2016) over `cause [SEP] effect [SEP] tweet`."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from ...data_contracts.experiment.classifiers import Settings
from ..classifiers.encoder import load_tokenizer
from .sequences import PairSequence, SequenceModel


class BiLstm(SequenceModel):
    """Two layers, then r = Σ_t softmax_t(wᵀ·tanh h_t)·h_t, and an MLP on tanh r."""

    # The encoder's input embeddings, which are neither trained nor saved.
    words: torch.Tensor

    def __init__(self, settings: Settings, encoder: Path | None) -> None:
        super().__init__(settings, encoder)
        assert encoder is not None
        self.tokenizer = load_tokenizer(encoder)
        words = AutoModel.from_pretrained(encoder, dtype=torch.float32).get_input_embeddings().weight.detach()
        width, hidden = words.shape[1], settings.hidden_size
        self.register_buffer("words", functional.layer_norm(words - words.mean(dim=0), [width]), persistent=False)
        self.layers = nn.ModuleList([BothWays(width, hidden), BothWays(2 * hidden, hidden)])
        self.dropout = nn.Dropout(settings.dropout)
        self.attend = nn.Linear(2 * hidden, 1, bias=False)
        self.classify = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.ReLU(), self.dropout, nn.Linear(hidden, 1))

    def forward(self, batch: Sequence[PairSequence]) -> torch.Tensor:
        rows = [torch.from_numpy(example.tokens.ids) for example in batch]
        lengths = torch.tensor([len(row) for row in rows], device=self.device)
        states = self.words[pad_sequence(rows).to(self.device)]
        for layer in self.layers:
            states = layer(self.dropout(states), lengths)
        padding = torch.arange(len(states), device=self.device)[:, None] >= lengths
        attention = self.attend(states.tanh()).masked_fill(padding.unsqueeze(2), -torch.inf).softmax(dim=0)
        return self.classify((attention * states).sum(dim=0).tanh()).squeeze(1)


class BothWays(nn.Module):
    """One bidirectional layer. Packed sequences would miss the fast CPU kernel, so each text is reversed instead."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(width, hidden)
        self.backward = nn.LSTM(width, hidden)

    def forward(self, states: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """[tokens, texts, width] to [tokens, texts, 2 · hidden]. Padding comes last both ways, so no token sees it."""
        places = torch.arange(len(states), device=states.device)[:, None]
        mirrored = torch.where(places < lengths, lengths - 1 - places, places)
        texts = torch.arange(len(lengths), device=states.device)
        order = (mirrored * len(lengths) + texts).flatten()

        def reverse(values: torch.Tensor) -> torch.Tensor:
            return values.flatten(0, 1).index_select(0, order).view(values.shape)

        return torch.cat([self.onward(states)[0], reverse(self.backward(reverse(states))[0])], dim=2)
