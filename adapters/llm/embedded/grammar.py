"""Holds a reply to a JSON Schema, by telling at each step which tokens can still lead to a valid one."""

from collections.abc import Collection
from typing import Any

import torch
from llguidance import LLMatcher, LLTokenizer
from llguidance.hf import from_tokenizer
from torch import Tensor

from ..backend import CallFailed, ModelUnavailable


class Grammar:
    """One reply's place in its schema."""

    def __init__(self, vocabulary: LLTokenizer, schema: str) -> None:
        # Spaced as JSON usually is. Left free, a small model can write blanks until its tokens run out.
        grammar = LLMatcher.grammar_from_json_schema(
            schema, {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        )
        self._matcher = LLMatcher(vocabulary, grammar, log_level=0)

    def forbidden(self) -> Tensor:
        """True for each token that may not come next: [vocabulary]."""
        allowed = bytearray(self._matcher.compute_logit_bias())
        self._raise_if_broken()
        return torch.frombuffer(allowed, dtype=torch.uint8) == 0

    def take(self, token: int) -> None:
        self._matcher.consume_token(token)
        self._raise_if_broken()

    def _raise_if_broken(self) -> None:
        if self._matcher.is_error():
            cause = self._matcher.get_error().strip().partition("\n")[0]
            raise CallFailed(f"The reply cannot be held to its JSON Schema ({cause}).")


def index_vocabulary(name: str, tokenizer: Any, vocabulary_size: int, end_tokens: Collection[int]) -> LLTokenizer:
    """Takes about a second, and serves all of a model's requests."""
    try:
        return from_tokenizer(tokenizer, max(vocabulary_size, len(tokenizer)), sorted(end_tokens))
    except ValueError as error:
        raise ModelUnavailable(
            f"The tokenizer of {name} does not allow structured output ({error}). Choose another model."
        ) from error
