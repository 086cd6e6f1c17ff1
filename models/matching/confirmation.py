"""Whether two variables are one. Embeddings alone would join imports to exports, and oil to oil prices."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, Postfix

from .variables import Variable

Vectors = Mapping[str, np.ndarray]

# Below this cosine, two words are as often alternatives (systolic, diastolic) as synonyms (liver, hepatic).
SYNONYMS_FROM = 0.8
# For words with one root but two lemmas: acidity, acidification.
COGNATES_FROM = 0.7
_ENGLISH = re.compile(r"[a-z]{1,50}")


class Likeness(NamedTuple):
    cosine: float
    # Over the words that one side adds, the sum of each word's cosine distance from the other side.
    event_adds: float
    reference_adds: float


@dataclass(frozen=True)
class Scorer:
    """A logistic regression on `Likeness`."""

    weights: tuple[float, ...]
    intercept: float
    threshold: float

    def score(self, likeness: Likeness) -> float:
        logit = self.intercept + sum(weight * value for weight, value in zip(self.weights, likeness, strict=True))
        return (1 + math.tanh(logit / 2)) / 2


# As fitted by benchmarks/matching.py.
SCORER = Scorer((6.47, -1.31, -1.14), -2.92, 0.79)


def may_be_one(event: Variable, reference: Variable) -> bool:
    """What can be told with no word's vector."""
    aspects_clash = event.aspects and reference.aspects and event.aspects.isdisjoint(reference.aspects)
    return event.marks == reference.marks and not aspects_clash


def words_to_embed(event: Variable, reference: Variable) -> list[str]:
    return [*_own(event, reference).values(), *_own(reference, event).values()]


def likeness(event: Variable, reference: Variable, vectors: Vectors) -> Likeness | None:
    """None where one side has a word in place of the other's, or is about something that the other does not name."""
    if not may_be_one(event, reference):
        return None
    ours, theirs = _own(event, reference), _own(reference, event)
    synonyms = [(a, b) for a in ours for b in theirs if _are_synonyms(ours[a], theirs[b], vectors)]
    for a, b in synonyms:
        ours.pop(a, None)
        theirs.pop(b, None)
    if (ours and theirs) or event.head in ours or reference.head in theirs:
        return None
    event_vector, reference_vector = vectors[event.text], vectors[reference.text]
    return Likeness(
        float(event_vector @ reference_vector),
        sum(1 - float(vectors[word] @ reference_vector) for word in ours.values()),
        sum(1 - float(vectors[word] @ event_vector) for word in theirs.values()),
    )


def _own(variable: Variable, other: Variable) -> dict[str, str]:
    shared = dict(other.terms)
    return {lemma: word for lemma, word in variable.terms if lemma not in shared}


def _are_synonyms(word: str, other: str, vectors: Vectors) -> bool:
    # The encoder gives one vector to all the words that it cannot spell.
    if not (_ENGLISH.fullmatch(word) and _ENGLISH.fullmatch(other)):
        return False
    # Opposites differ at the front (upstream, downstream), and slips mostly further on.
    if word[:2] == other[:2] and min(len(word), len(other)) > 6 and OSA.distance(word, other) == 1:
        return True
    if Postfix.similarity(word, other) >= 5:
        return False
    return float(vectors[word] @ vectors[other]) >= (COGNATES_FROM if word[:5] == other[:5] else SYNONYMS_FROM)
