"""How likely a statement is to say what a link says, from how alike their ends are."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .ends import End


class Likeness(NamedTuple):
    """Of a link's end and a statement's. A word's gap is its distance from the other side's nearest word."""

    cosine: float
    # The link's words that the statement's end lacks: the widest gap, and all of them together.
    widest_gap: float
    gaps: float
    # The statement's words that the link's end lacks, which mostly make it a narrower case.
    additions: float
    # Of each side's main noun.
    own_head_gap: float
    other_head_gap: float
    # They differ in a number or a kind, or in what is measured.
    clash: float


def likeness(own: End, other: End, cosine: float, vectors: Mapping[str, np.ndarray]) -> Likeness:
    ours, theirs = dict(own.variable.terms), dict(other.variable.terms)
    if not ours or not theirs:
        return Likeness(cosine, 1, 1, 1, 1, 1, 1)
    gaps = 1 - np.stack([vectors[word] for word in ours.values()]) @ np.stack([vectors[w] for w in theirs.values()]).T
    gaps[np.array([[lemma == another for another in theirs] for lemma in ours])] = 0
    own_gaps, other_gaps = dict(zip(ours, gaps.min(1), strict=True)), dict(zip(theirs, gaps.min(0), strict=True))
    a, b = own.variable, other.variable
    clash = bool(a.marks != b.marks) + bool(a.aspects and b.aspects and a.aspects.isdisjoint(b.aspects))
    return Likeness(
        cosine,
        float(max(own_gaps.values())),
        float(sum(own_gaps.values())),
        float(min(sum(other_gaps.values()), 3)),
        float(own_gaps.get(a.head or "", 0)),
        float(other_gaps.get(b.head or "", 0)),
        clash + 0.5 * bool(a.aspects - b.aspects),
    )


class Context(NamedTuple):
    """Of a link and a statement as wholes."""

    probability: float
    # Both ends move the other way.
    is_mirrored: bool
    # One gives a direction that the other leaves open.
    is_loose: bool
    # The link only says that its effect changes.
    is_open: bool
    # Between the link's own two ends. Where they are nearly one, any statement about them seems to fit.
    own_cosine: float
    # How much better the ends fit as they are than crossed.
    margin: float


def features(cause: Likeness, effect: Likeness, context: Context) -> list[float]:
    both = [one + other for one, other in zip(cause, effect, strict=True)]
    return [*both, min(cause.cosine, effect.cosine), max(cause.widest_gap, effect.widest_gap), *context]


# A logistic regression, as fitted by benchmarks/mined_verdicts.py.
WEIGHTS = (0.87, -1.25, 0.45, 0.4, -1.47, -1.03, -0.31, 2.78, 1.12, 3.4, -0.9, -1.3, -0.03, 0.94, 2.06)
INTERCEPT = -7.67
# From which a statement supports a link, and from which it keeps another from refuting it.
SUPPORTS, OPPOSES = 0.87, 0.5


def fit(values: Sequence[float]) -> float:
    logit = INTERCEPT + sum(weight * value for weight, value in zip(WEIGHTS, values, strict=True))
    return (1 + math.tanh(logit / 2)) / 2
