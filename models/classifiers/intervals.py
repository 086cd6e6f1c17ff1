"""How sure one can be of a classifier's scores: a bootstrap over tweets, calibration, precision against recall."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

RESAMPLES = 2000
CALIBRATION_BINS = 10
CURVE_POINTS = 100
_SEED = 0
# Resamples are taken in blocks of about this many weights, which bounds the memory.
_WEIGHTS_PER_BLOCK = 2_000_000


@dataclass(frozen=True, eq=False)
class Judged:
    """One seed's verdicts, with its folds pooled. Each array has a value for every ordered pair of events."""

    # The pair's tweet, numbered from 0 alike for all classifiers that are to be compared.
    tweets: np.ndarray
    # Numbered from 0. A pair and its reverse have the same number.
    unordered: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    verdicts: np.ndarray

    def scores(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """Each metric in each resample. `weights` is [tweets, resamples]: how often each tweet was drawn."""
        tn, fp, fn, tp = self._confusion @ weights
        _, undirected_fp, undirected_fn, undirected_tp = self._undirected_confusion @ weights
        return {
            "accuracy": _share(tp + tn, tp + tn + fp + fn),
            "precision": _share(tp, tp + fp),
            "recall": _share(tp, tp + fn),
            "f1": _f1(tp, fp, fn),
            "macro_f1": (_f1(tp, fp, fn) + _f1(tn, fn, fp)) / 2,
            "auc": self._auc(weights),
            "undirected_f1": _f1(undirected_tp, undirected_fp, undirected_fn),
        }

    @cached_property
    def _confusion(self) -> "csr_array":
        return _count_by_tweet(2 * self.labels + self.verdicts, 4, self.tweets)

    @cached_property
    def _undirected_confusion(self) -> "csr_array":
        _, first = np.unique(self.unordered, return_index=True)
        labels, verdicts = (np.bincount(self.unordered, linked) > 0 for linked in (self.labels, self.verdicts))
        return _count_by_tweet(2 * labels + verdicts, 4, self.tweets[first])

    @cached_property
    def _ranks(self) -> "tuple[csr_array, csr_array, csr_array]":
        """For each distinct probability of a link, rising: the links at it, other pairs at it, those just below."""
        levels = np.unique(self.probabilities[self.labels])
        below = np.searchsorted(levels, self.probabilities, side="right")
        at = np.isin(self.probabilities, levels)

        def count(rows: np.ndarray, among: np.ndarray) -> "csr_array":
            return _count_by_tweet(rows, len(levels) + 1, self.tweets, among)

        return count(below - 1, self.labels), count(below - 1, at & ~self.labels), count(below, ~self.labels)

    def _auc(self, weights: np.ndarray) -> np.ndarray:
        """The chance that a link outranks another pair, with ties as half; NaN where a class is absent."""
        links, tied, just_below = (counts @ weights for counts in self._ranks)
        below = just_below.cumsum(axis=0)
        wins = (links * (below + tied / 2)).sum(axis=0)
        return _share(wins, links.sum(axis=0) * below[-1], otherwise=np.nan)


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Resampled:
    """A metric on the test tweets themselves, and in each resample of them."""

    estimate: float
    draws: np.ndarray

    def __sub__(self, other: "Resampled") -> "Resampled":
        return Resampled(self.estimate - other.estimate, self.draws - other.draws)

    def interval(self) -> Interval:
        """The 95% percentile interval, over the resamples in which the metric is defined."""
        defined = self.draws[~np.isnan(self.draws)]
        low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (np.nan, np.nan)
        return Interval(self.estimate, float(low), float(high))


def bootstrap(
    classifiers: Sequence[Sequence[Judged]], tweets: int, resamples: int = RESAMPLES
) -> list[dict[str, Resampled]]:
    """Each classifier's metrics, as the mean over its seeds. All of them judged every one of the same tweets.

    The resamples depend on the number of tweets alone, so adding a classifier moves no other's interval.
    """
    blocks: list[list[dict[str, np.ndarray]]] = [[] for _ in classifiers]
    for weights in _weights(tweets, resamples):
        for seeds, scored in zip(classifiers, blocks, strict=True):
            scores = [seed.scores(weights) for seed in seeds]
            scored.append({metric: np.mean([s[metric] for s in scores], axis=0) for metric in scores[0]})
    return [
        {
            metric: Resampled(float(whole[metric][0]), np.concatenate([block[metric] for block in drawn]))
            for metric in whole
        }
        for whole, *drawn in blocks
    ]


@dataclass(frozen=True, eq=False)
class Reliability:
    """The bins of the probability scale that hold a pair."""

    bin_start: np.ndarray
    bin_end: np.ndarray
    pairs: np.ndarray
    mean_probability: np.ndarray
    causal_share: np.ndarray

    @property
    def expected_calibration_error(self) -> float:
        return float(np.average(np.abs(self.mean_probability - self.causal_share), weights=self.pairs))


def reliability(labels: np.ndarray, probabilities: np.ndarray) -> Reliability:
    edges = np.arange(CALIBRATION_BINS + 1) / CALIBRATION_BINS
    filled, bins, pairs = np.unique(np.digitize(probabilities, edges[1:-1]), return_inverse=True, return_counts=True)
    means = (np.bincount(bins, values) / pairs for values in (probabilities, labels))
    return Reliability(edges[filled], edges[filled + 1], pairs, *means)


def brier_score(labels: np.ndarray, probabilities: np.ndarray) -> float:
    return float(np.mean((probabilities - labels) ** 2))


def precision_recall_curve(labels: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Thresholds, precision and recall, at each point where recall first reaches another hundredth."""
    of_links = np.sort(probabilities[labels])
    if not len(of_links):
        return np.empty(0), np.empty(0), np.empty(0)
    missed = len(of_links) * np.arange(CURVE_POINTS) // CURVE_POINTS
    thresholds = np.unique(of_links[missed])
    found = len(of_links) - np.searchsorted(of_links, thresholds)
    judged = len(probabilities) - np.searchsorted(np.sort(probabilities), thresholds)
    return thresholds, found / judged, found / len(of_links)


def _weights(tweets: int, resamples: int) -> Iterator[np.ndarray]:
    """First the tweets as they are, then blocks of resamples."""
    yield np.ones((tweets, 1))
    random = np.random.default_rng(_SEED)
    block = max(1, _WEIGHTS_PER_BLOCK // tweets)
    for done in range(0, resamples, block):
        size = min(block, resamples - done)
        cells = random.integers(tweets, size=(size, tweets)) * size + np.arange(size)[:, None]
        yield np.bincount(cells.ravel(), minlength=tweets * size).reshape(tweets, size).astype(np.float64)


def _count_by_tweet(
    rows: np.ndarray, height: int, tweets: np.ndarray, among: np.ndarray | slice = slice(None)
) -> "csr_array":
    """[height, tweets]: how many of each tweet's pairs fall in each row."""
    places = rows[among], tweets[among]
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(places[0])), places), shape=(height, tweets.max() + 1))


def _f1(tp: np.ndarray, fp: np.ndarray, fn: np.ndarray) -> np.ndarray:
    return _share(2 * tp, 2 * tp + fp + fn)


def _share(part: np.ndarray, whole: np.ndarray, otherwise: float = 0) -> np.ndarray:
    return np.divide(part, whole, out=np.full(len(whole), otherwise, np.float64), where=whole > 0)
