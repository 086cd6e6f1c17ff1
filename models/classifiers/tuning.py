"""A pretrained encoder whose upper layers are trained."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import AutoConfig, AutoModel

from ..hardware import fast_dtype
from .encoder import load_tokenizer, padded_inputs
from .tokens import Tokens

_ATTENTION_DROPOUTS = ("attention_probs_dropout_prob", "attention_dropout")


class TunableEncoder(nn.Module):
    """The embeddings and the lowest `frozen` layers stay as published; layers above `layers` are left out."""

    # While it is, it computes in bf16 where that is faster. Published scores are in full precision.
    is_learning = False

    def __init__(self, folder: Path, layers: int | None = None, frozen: int = 0, shows_attention: bool = False) -> None:
        """Raises ValueError for a model that cannot serve."""
        super().__init__()
        self.tokenizer = load_tokenizer(folder)
        config = AutoConfig.from_pretrained(folder, attn_implementation="eager" if shows_attention else None)
        if shows_attention:
            # A dropped weight would read as no attention at all.
            config.update({name: 0.0 for name in _ATTENTION_DROPOUTS if hasattr(config, name)})
        self.network = AutoModel.from_pretrained(folder, config=config, dtype=torch.float32).requires_grad_(False)
        self.width: int = self.network.config.hidden_size
        depth = self.network.config.num_hidden_layers
        stack = next((m for m in self.network.modules() if isinstance(m, nn.ModuleList) and len(m) == depth), None)
        if stack is None:
            raise ValueError("its layers share their weights.")
        del stack[layers or depth :]
        if frozen >= len(stack):
            raise ValueError(f"frozen_layers is {frozen}, which leaves none of its {len(stack)} layers to train.")
        self.attention_heads: int = len(stack) * config.num_attention_heads
        self._trained = list(stack)[frozen:]
        for layer in self._trained:
            layer.requires_grad_(True)
        self._hints: torch.Tensor | None = None
        self._trained[0].register_forward_pre_hook(self._add_hints)

    def train(self, mode: bool = True) -> "TunableEncoder":
        """Dropout in the frozen layers would cost time and teach nothing."""
        super().train(False)
        for layer in self._trained:
            layer.train(mode)
        return self

    def forward(self, ids: Sequence[np.ndarray], hints: torch.Tensor | None = None) -> torch.Tensor:
        """States [texts, tokens, width]. `hints`, of that shape, is added where the trained layers begin."""
        return self._run(ids, hints).last_hidden_state.float()

    def with_attention(self, ids: Sequence[np.ndarray], hints: torch.Tensor) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The states, and each layer's attention [texts, heads, tokens, tokens]. It needs `shows_attention`."""
        output = self._run(ids, hints, output_attentions=True)
        return output.last_hidden_state.float(), [layer.float() for layer in output.attentions]

    def _run(self, ids: Sequence[np.ndarray], hints: torch.Tensor | None, **options: bool) -> Any:
        inputs = padded_inputs(ids, self.network.config.pad_token_id, self.network.device)
        self._hints = hints
        device = self.network.device
        is_halved = self.is_learning and fast_dtype(device) == torch.bfloat16
        try:
            with torch.autocast(device.type, torch.bfloat16, enabled=is_halved):
                return self.network(**inputs, **options)
        finally:
            self._hints = None

    def _add_hints(self, _: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        return inputs if self._hints is None else (inputs[0] + self._hints, *inputs[1:])


def span_members(tokens: Sequence[Tokens], device: torch.device) -> torch.Tensor:
    """[texts, spans, tokens]: 1 where a token is part of a span, padded with 0."""
    members = np.zeros((len(tokens), *np.max([t.members.shape for t in tokens], axis=0)), np.float32)
    for row, text in enumerate(tokens):
        members[row, : len(text.members), : len(text.ids)] = text.members
    return torch.from_numpy(members).to(device)


def pooled(members: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
    """[texts, spans, width]: the mean of each span's states."""
    return members @ states / members.sum(dim=2, keepdim=True).clamp_min(1)


def tuning_optimizer(model: nn.Module, encoder: TunableEncoder, rate: float, head_rate: float) -> torch.optim.Optimizer:
    """AdamW. The new layers start from nothing, so they may learn faster than the encoder."""
    pretrained = set(encoder.parameters())
    groups = [
        {"params": [p for p in encoder.parameters() if p.requires_grad], "lr": rate},
        {"params": [p for p in model.parameters() if p.requires_grad and p not in pretrained], "lr": head_rate},
    ]
    return torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
