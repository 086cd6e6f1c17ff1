"""The base of the models that read one sequence of tokens for each pair."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..classifiers.corpus import Corpus
from ..classifiers.examples import blocks, tweet_examples
from ..classifiers.model import PairModel
from ..classifiers.tokens import Tokens, tokenize

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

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

    def size_of(self, example: PairSequence) -> int:
        return len(example.tokens.ids)
