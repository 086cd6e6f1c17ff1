"""A reader as a classifier of given events, so that it is tested as the others are."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from ..classifiers.corpus import Corpus
from .reader import Reader


@dataclass(frozen=True)
class ReaderClassifier:
    reader: Reader

    def predict(self, corpus: Corpus, among: np.ndarray) -> np.ndarray:
        """The probability of each of `candidates(corpus, among)`."""
        tweets, firsts = np.flatnonzero(among).tolist(), corpus.first_events
        triggers = [[(a, b) for a, b in corpus.event_spans[firsts[t] : firsts[t + 1]].tolist()] for t in tweets]
        probabilities = []
        for reading in self.reader.read([corpus.texts[tweet] for tweet in tweets], triggers):
            found = {(pair.cause, pair.effect): pair.probability for pair in reading.pairs}
            probabilities += [found.get(ends, 0.0) for ends in permutations(range(len(reading.events)), 2)]
        return np.array(probabilities, np.float64)
