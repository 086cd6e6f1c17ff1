"""The metrics of the CaST paper's section IV-D, calibration, and the choice of Algorithm 3's threshold δ."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_fscore_support, roc_auc_score

from .corpus import pair_codes

_THRESHOLDS = np.arange(5, 96) / 100
_SOFTNESS = 0.03


@dataclass(frozen=True)
class Scores:
    pairs: int
    links: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    undirected_f1: float
    auc: float | None


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: p = sigmoid(slope · logit + intercept)."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, is_causal: np.ndarray, logits: np.ndarray) -> Self:
        # Standardised, so that the penalty that keeps a perfect split finite is the same for every model.
        spread = float(logits.std()) or 1.0
        fitted = LogisticRegression(C=10).fit(logits.astype(np.float64)[:, None] / spread, is_causal)
        return cls(float(fitted.coef_[0, 0]) / spread, float(np.ravel(fitted.intercept_)[0]))

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return expit(self.slope * logits.astype(np.float64) + self.intercept)


def score(pairs: np.ndarray, is_causal: np.ndarray, probabilities: np.ndarray, threshold: float) -> Scores:
    """Precision, recall and `f1` are those of the causal class. `pairs` [2, pairs] tells which are reverses."""
    judged = probabilities >= threshold
    both = precision_recall_fscore_support(is_causal, judged, labels=[False, True], zero_division=0)  # pyright: ignore[reportArgumentType]
    precision, recall, f1 = (np.asarray(values) for values in both[:3])
    _, unordered = np.unique(pair_codes(np.sort(pairs, axis=0)), return_inverse=True)
    either_way = (np.bincount(unordered, marks) > 0 for marks in (is_causal, judged))
    links = int(is_causal.sum())
    return Scores(
        pairs=len(is_causal),
        links=links,
        accuracy=float(np.mean(judged == is_causal)),
        precision=float(precision[1]),
        recall=float(recall[1]),
        f1=float(f1[1]),
        macro_precision=float(precision.mean()),
        macro_recall=float(recall.mean()),
        macro_f1=float(f1.mean()),
        undirected_f1=float(f1_score(*either_way, zero_division=0)),  # pyright: ignore[reportArgumentType]
        auc=float(roc_auc_score(is_causal, probabilities)) if 0 < links < len(is_causal) else None,
    )


def best_threshold(is_causal: np.ndarray, probabilities: np.ndarray) -> float:
    """The threshold with the best F1 on validation pairs.

    A pair close to the threshold counts partly on each side, so that a small split's chance peaks don't win.
    """

    def soft_f1(threshold: float) -> float:
        judged = expit((probabilities - threshold) / _SOFTNESS)
        return 2 * judged[is_causal].sum() / (judged.sum() + is_causal.sum())

    return float(max(_THRESHOLDS, key=soft_f1))
