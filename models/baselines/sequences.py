"""The base of the models that read one sequence of tokens for each pair."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ..classifiers.corpus import Corpus
from ..classifiers.examples import like_length_batches, tweet_examples
from ..classifiers.model import PairModel
from ..classifiers.tokens import Tokens, tokenize

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

T = TypeVar("T")

_EXAMPLES_PER_BLOCK = 1024
_SCORING_BATCH = 32
_MOST_TRIGGER_TOKENS = 16


@dataclass(frozen=True, eq=False)
class PairSequence:
    pairs: np.ndarray  # [2, 1]
    tokens: Tokens


class SequenceModel(PairModel[PairSequence]):
    """A tweet is tokenized once, whatever its pairs and the epochs, and batches go by the number of tokens."""

    tokenizer: "PreTrainedTokenizerBase"

    def sequence(self, tweet: Tokens) -> Tokens:
        """CaST's `cause [SEP] effect [SEP] tweet`. The two spans, before and after, are the triggers in the tweet."""
        cause, effect = (tweet.ids[members][:_MOST_TRIGGER_TOKENS] for members in tweet.members)
        separator = tweet.ids[-1:]
        added = np.concatenate([cause, separator, effect, separator])
        return Tokens(np.insert(tweet.ids, 1, added), np.insert(tweet.members, [1] * len(added), False, axis=1))

    def examples(self, corpus: Corpus, among: np.ndarray) -> Iterator[PairSequence]:
        for tweets in blocks(tweet_examples(corpus, among)):
            tokenized = tokenize(self.tokenizer, [tweet.text for tweet in tweets], [tweet.spans for tweet in tweets])
            for tweet, tokens in zip(tweets, tokenized, strict=True):
                for pair in tweet.local_pairs.T:
                    sequence = self.sequence(Tokens(tokens.ids, tokens.members[pair]))
                    yield PairSequence(tweet.events[pair, None], sequence)

    def batches(self, examples: Iterable[PairSequence]) -> Iterator[Sequence[PairSequence]]:
        return sized_batches(self, examples, lambda example: len(example.tokens.ids))


def sized_batches(model: PairModel, examples: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Batches of like size. Scoring holds one block of examples at a time."""
    count = model.settings.batch_size if model.training else _SCORING_BATCH
    for block in [list(examples)] if model.training else blocks(examples):
        yield from like_length_batches(block, [size_of(example) for example in block], count, model.training)


def blocks(items: Iterable[T], size: int = _EXAMPLES_PER_BLOCK) -> Iterator[list[T]]:
    remaining = iter(items)
    while block := list(islice(remaining, size)):
        yield block
