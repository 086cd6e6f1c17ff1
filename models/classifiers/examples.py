"""The units that a model reads, and their batches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

import numpy as np

from .corpus import Corpus, Span, candidate_pairs

# Batches of like length are drawn from this many batches' worth of shuffled examples.
_BATCHES_PER_POOL = 20
_EXAMPLES_PER_BLOCK = 1024


class Example(Protocol):
    @property
    def pairs(self) -> np.ndarray:
        """The candidates that it scores, [2, pairs], by the events' numbers in the corpus."""
        ...


@dataclass(frozen=True, eq=False)
class TextExample:
    """A tweet, with its candidates."""

    corpus: Corpus
    tweet: int
    events: np.ndarray  # [events]: their numbers in the corpus
    local_pairs: np.ndarray  # [2, pairs], by place in `events`

    @property
    def pairs(self) -> np.ndarray:
        return self.events[self.local_pairs]

    @property
    def text(self) -> str:
        return self.corpus.texts[self.tweet]

    @property
    def spans(self) -> list[Span]:
        return [(start, end) for start, end in self.corpus.event_spans[self.events].tolist()]


def tweet_examples(corpus: Corpus, among: np.ndarray) -> Iterator[TextExample]:
    """One for each marked tweet with two events or more."""
    first = corpus.first_events
    for tweet in np.flatnonzero(among & (np.diff(first) > 1)).tolist():
        events = np.arange(first[tweet], first[tweet + 1])
        yield TextExample(corpus, tweet, events, candidate_pairs(np.zeros_like(events)))


T = TypeVar("T")


def blocks(items: Iterable[T], size: int = _EXAMPLES_PER_BLOCK) -> Iterator[list[T]]:
    remaining = iter(items)
    while block := list(islice(remaining, size)):
        yield block


def like_length_batches(
    items: Iterable[T], length: Callable[[T], int], size: int, shuffle: bool = False
) -> list[list[T]]:
    """Padding is wasted work, so each batch holds items of about one length."""
    if not shuffle:
        return list(blocks(sorted(items, key=length), size))
    pools = blocks(shuffled(items), size * _BATCHES_PER_POOL)
    return shuffled(batch for pool in pools for batch in blocks(sorted(pool, key=length), size))


def shuffled(items: Iterable[T]) -> list[T]:
    import torch  # only for training, since planning a run imports this module too

    listed = list(items)
    return [listed[i] for i in torch.randperm(len(listed)).tolist()]
