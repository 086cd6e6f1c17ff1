"""A trigger tagger: a small encoder, fine-tuned on labelled tweets, that is told what the patterns found."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ..addresses import LINK_OR_HANDLE
from ..classifiers.corpus import Span
from ..classifiers.examples import like_length_batches
from ..classifiers.model import Learner, warmup_then_decay
from ..classifiers.tokens import tokenize
from ..classifiers.tuning import TunableEncoder, pooled, span_members, tuning_optimizer
from .lexicon import LEXICON

# Above the labelling rules' six, which a long tweet can pass; it bounds a tweet's pairs.
MAX_EVENTS = 10

_WORD = re.compile(rf"{LINK_OR_HANDLE}|(?P<word>\w+)")
# A longer text is read in pieces.
_WORDS_PER_PIECE = 80
_OUTSIDE, _BEGINS, _CONTINUES, _PADDING = 0, 1, 2, -100
_EPOCHS, _BATCH_SIZE, _TAGGING_BATCH_SIZE = 2, 16, 64
_LEARNING_RATE, _HEAD_RATE = 3e-4, 3e-3


@dataclass(frozen=True)
class Text:
    text: str
    # Where the patterns found triggers.
    patterns: Sequence[Span]
    # Where the labels have them, in training.
    triggers: Sequence[Span] = ()


@dataclass(frozen=True)
class _Piece:
    row: int
    offset: int
    text: str
    words: list[Span]
    # For each word: 0 unknown, 1 in the lexicon, 2 found by the patterns.
    hints: list[int]
    tags: list[int]


class Tagger(Learner):
    """Tags each word as outside a trigger, its beginning or its continuation."""

    def __init__(self, encoder: Path) -> None:
        super().__init__()
        self.encoder = TunableEncoder(encoder)
        self.hints = nn.Embedding(3, self.encoder.width)
        nn.init.zeros_(self.hints.weight)
        self.classify = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.encoder.width, 3))

    def forward(self, pieces: Sequence[_Piece]) -> torch.Tensor:
        """Logits [pieces, words, 3]."""
        tokens = tokenize(self.encoder.tokenizer, [p.text for p in pieces], [p.words for p in pieces])
        members = span_members(tokens, self.device)
        hints = self.hints(_padded([p.hints for p in pieces], 0).to(self.device))
        states = self.encoder([text.ids for text in tokens], members.transpose(1, 2) @ hints)
        return self.classify(pooled(members, states))

    def fit(self, texts: Sequence[Text], on_progress: Callable[[float, int], None] = lambda *_: None) -> None:
        pieces = list(_pieces(texts))
        optimizer = tuning_optimizer(self, self.encoder, _LEARNING_RATE, _HEAD_RATE)
        batches = [b for _ in range(_EPOCHS) for b in like_length_batches(pieces, _length, _BATCH_SIZE, shuffle=True)]
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: warmup_then_decay(step, len(batches), 0.1))
        self.train()
        for done, batch in enumerate(batches, start=1):
            tags = _padded([piece.tags for piece in batch], _PADDING).to(self.device)
            optimizer.zero_grad()
            functional.cross_entropy(self(batch).flatten(0, 1), tags.flatten(), ignore_index=_PADDING).backward()
            torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            on_progress(done, len(batches))

    @torch.no_grad()
    def tag(self, texts: Sequence[Text]) -> list[list[Span]]:
        """Each text's triggers, in its order; the surest, where there are too many."""
        self.eval()
        found: list[list[tuple[float, Span]]] = [[] for _ in texts]
        for batch in like_length_batches(_pieces(texts), _length, _TAGGING_BATCH_SIZE):
            for piece, chances in zip(batch, self(batch).softmax(dim=2).cpu().numpy(), strict=True):
                found[piece.row].extend(_triggers(piece, chances))
        return [sorted(span for _, span in sorted(spans, reverse=True)[:MAX_EVENTS]) for spans in found]


def _pieces(texts: Sequence[Text]) -> Iterator[_Piece]:
    for row, item in enumerate(texts):
        all_words = [match.span() for match in _WORD.finditer(item.text) if match["word"]]
        for first in range(0, len(all_words), _WORDS_PER_PIECE):
            following = first + _WORDS_PER_PIECE
            words = all_words[first:following]
            offset = words[0][0] if first else 0
            end = all_words[following][0] if following < len(all_words) else len(item.text)
            hints = [2 if _tag(w, item.patterns) else int(item.text[w[0] : w[1]].lower() in LEXICON) for w in words]
            tags = [_tag(word, item.triggers) for word in words]
            moved = [(start - offset, stop - offset) for start, stop in words]
            yield _Piece(row, offset, item.text[offset:end], moved, hints, tags)


def _tag(word: Span, triggers: Sequence[Span]) -> int:
    for start, end in triggers:
        if word[0] < end and word[1] > start:
            return _BEGINS if word[0] <= start + 1 else _CONTINUES  # a labelled trigger may open with its "#"
    return _OUTSIDE


def _triggers(piece: _Piece, chances: np.ndarray) -> list[tuple[float, Span]]:
    triggers: list[tuple[float, Span]] = []
    is_open = False
    for (start, end), (outside, begins, continues) in zip(piece.words, chances.tolist(), strict=False):
        if outside < 0.5 and is_open and continues > begins:
            triggers[-1] = (triggers[-1][0], (triggers[-1][1][0], piece.offset + end))
        elif outside < 0.5:
            triggers.append((1 - outside, (piece.offset + start, piece.offset + end)))
        is_open = outside < 0.5
    return triggers


def _length(piece: _Piece) -> int:
    return sum(end - start + 1 for start, end in piece.words)


def _padded(rows: Sequence[list[int]], padding: int) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=padding)
