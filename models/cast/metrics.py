"""The metrics of section IV-D, and the choice of Algorithm 3's threshold δ."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.metrics import f1_score, precision_recall_fscore_support, roc_auc_score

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
    macro_f1: float
    auc: float | None


def score(is_causal: np.ndarray, probabilities: np.ndarray, threshold: float) -> Scores:
    """Precision, recall and `f1` are those of the causal class."""
    judged = probabilities >= threshold
    precision, recall, f1, _ = precision_recall_fscore_support(
        is_causal,
        judged,
        average="binary",
        zero_division=0,  # pyright: ignore[reportArgumentType]
    )
    links = int(is_causal.sum())
    return Scores(
        pairs=len(is_causal),
        links=links,
        accuracy=float(np.mean(judged == is_causal)),
        precision=float(precision),
        recall=float(recall),
        f1=float(f1),
        macro_f1=float(f1_score(is_causal, judged, average="macro")),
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
