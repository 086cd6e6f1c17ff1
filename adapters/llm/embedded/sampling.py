"""Draws a reply's next token, with a random stream that belongs to that reply alone."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor

from ....models.llm import Request
from ..backend import CallFailed
from .grammar import Grammar

_GREEDY_BELOW = 1e-5


class Sampler:
    def __init__(self, request: Request, banned: Sequence[int], grammar: Grammar | None = None) -> None:
        self._temperature = request.temperature
        self._top_p = request.top_p
        self._random = random.Random(request.seed)
        self._banned = torch.tensor(banned, dtype=torch.long)
        self._grammar = grammar

    def draw(self, logits: Tensor) -> int:
        """Applies the bans and the grammar, then the temperature, then top-p, to one row of logits."""
        logits = logits.index_fill(0, self._banned.to(logits.device), -torch.inf)
        if self._grammar is None:
            return self._choose(logits)
        forbidden = self._grammar.forbidden()[: len(logits)]
        token = self._choose(logits.masked_fill(forbidden.to(logits.device), -torch.inf))
        self._grammar.take(token)
        return token

    def _choose(self, logits: Tensor) -> int:
        if self._temperature < _GREEDY_BELOW:
            return int(logits.argmax())
        probabilities = (logits / self._temperature).softmax(0)
        # Sorting the whole vocabulary is slow. Tokens below this floor add up to less than top-p leaves out.
        candidates = (probabilities > (1 - self._top_p) / len(logits) / 2).nonzero()[:, 0]
        if not len(candidates):
            raise CallFailed("No token can be drawn: the model gave no token a probability. Check the model's weights.")
        likeliest, order = probabilities[candidates].sort(descending=True, stable=True)
        mass = likeliest.cpu().double().cumsum(0)
        nucleus = mass[: int(torch.searchsorted(mass, self._top_p)) + 1]
        drawn = int(torch.searchsorted(nucleus, self._random.random() * float(nucleus[-1])))
        return int(candidates[order[drawn]])
