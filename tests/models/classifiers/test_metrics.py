from dataclasses import astuple

import numpy as np
from pytest import approx

from knockon.models.cast.metrics import best_threshold, score


def test_scores_of_a_known_confusion():
    is_causal = np.array([1, 1, 0, 0, 0, 0], dtype=bool)
    scores = score(is_causal, np.array([0.9, 0.3, 0.5, 0.6, 0.2, 0.1]), threshold=0.5)
    assert astuple(scores) == approx((6, 2, 3 / 6, 1 / 3, 1 / 2, 2 / 5, (2 / 5 + 4 / 7) / 2, 6 / 8))


def test_one_class_has_no_auc():
    assert score(np.zeros(2, bool), np.array([0.1, 0.9]), 0.5).auc is None


def test_the_threshold_falls_in_the_gap_between_the_classes():
    is_causal = np.array([0, 0, 1, 1], dtype=bool)
    assert best_threshold(is_causal, np.array([0.6, 0.6, 0.9, 0.9])) == approx(0.75, abs=0.02)
