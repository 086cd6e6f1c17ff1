"""A tweet as an encoder's tokens, for the models that fine-tune one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..addresses import LINK_OR_HANDLE
from .corpus import Span

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

MAX_TOKENS = 256
# A link or a handle can be a third of a tweet's tokens, and all but its first say nothing.
_OPAQUE = re.compile(LINK_OR_HANDLE)


@dataclass(frozen=True)
class Tokens:
    ids: np.ndarray  # [tokens], between the encoder's opening and closing ones
    members: np.ndarray  # [spans, tokens]: whether a token is part of a span. Each span has one at least.


def visible_length(text: str) -> int:
    return len(_OPAQUE.sub("", text))


def tokenize(
    tokenizer: "PreTrainedTokenizerBase", texts: Sequence[str], spans: Sequence[Sequence[Span]], most: int = MAX_TOKENS
) -> list[Tokens]:
    """Of a text with over `most` tokens, those nearest to its spans are kept."""
    # A user's "<mask>" or "[SEP]" is text like any other.
    encoded = tokenizer(list(texts), return_offsets_mapping=True, split_special_tokens=True, verbose=False)
    return [
        _tokens(text, np.array(ids), np.array(offsets), np.array(its_spans, int).reshape(-1, 2), most)
        for text, ids, offsets, its_spans in zip(
            texts, encoded["input_ids"], encoded["offset_mapping"], spans, strict=True
        )
    ]


def _tokens(text: str, ids: np.ndarray, offsets: np.ndarray, spans: np.ndarray, most: int) -> Tokens:
    members = (offsets[:, 0] < spans[:, 1:]) & (offsets[:, 1] > spans[:, :1])
    # A tokenizer may drop every character of a span; the opening token is then all that is known of it.
    members[~members.any(axis=1), 0] = True
    kept = np.ones(len(ids), bool)
    for match in _OPAQUE.finditer(text):
        kept &= (offsets[:, 0] <= match.start()) | (offsets[:, 0] >= match.end())
    kept |= members.any(axis=0)
    if kept.sum() > most:
        anchors = members.argmax(axis=1)[:, None] if len(spans) else np.zeros((1, 1), int)
        distance = np.where(kept, np.abs(np.arange(len(ids)) - anchors).min(axis=0), len(ids))
        distance[[0, -1]] = -1
        kept = np.isin(np.arange(len(ids)), np.argsort(distance, kind="stable")[:most])
    return Tokens(ids[kept], members[:, kept])
