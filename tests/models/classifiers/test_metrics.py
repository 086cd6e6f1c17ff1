from dataclasses import asdict

import numpy as np
from pytest import approx
from scipy.special import expit

from knockon.models.classifiers.metrics import Calibration, best_threshold, score

PAIRS = np.array([[0, 1], [2, 3], [1, 0], [3, 2], [4, 5], [5, 4]]).T


def test_scores_of_a_known_confusion():
    is_causal = np.array([1, 1, 0, 0, 0, 0], dtype=bool)
    scores = score(PAIRS, is_causal, np.array([0.9, 0.3, 0.5, 0.6, 0.2, 0.1]), threshold=0.5)
    assert asdict(scores) == approx(
        {
            **{"pairs": 6, "links": 2, "accuracy": 3 / 6, "precision": 1 / 3, "recall": 1 / 2, "f1": 2 / 5},
            **{"macro_precision": 1 / 2, "macro_recall": 1 / 2, "macro_f1": (2 / 5 + 4 / 7) / 2},
            **{"undirected_f1": 1, "auc": 6 / 8},
        }
    )


def test_one_class_has_no_auc():
    assert score(PAIRS[:, :2], np.zeros(2, bool), np.array([0.1, 0.9]), 0.5).auc is None


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    true_logits = random.normal(-1, 2, 20_000)
    fitted = Calibration.fit(random.random(20_000) < expit(true_logits), 5 * true_logits + 3)
    assert fitted.probabilities(5 * true_logits + 3) == approx(expit(true_logits), abs=0.02)


def test_the_threshold_falls_in_the_gap_between_the_classes():
    is_causal = np.array([0, 0, 1, 1], dtype=bool)
    assert best_threshold(is_causal, np.array([0.6, 0.6, 0.9, 0.9])) == approx(0.75, abs=0.02)
