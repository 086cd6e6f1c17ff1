import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from knockon.models.classifiers import intervals as evidence
from knockon.models.classifiers.intervals import Judged, bootstrap, brier_score, precision_recall_curve, reliability


def judged(labels, probabilities, pairs_per_tweet=2):
    pairs = np.arange(len(labels))
    return Judged(pairs // pairs_per_tweet, pairs // 2, labels, probabilities, probabilities >= 0.5)


def calibrated(seed, pairs, decimals=12):
    random = np.random.default_rng(seed)
    probabilities = random.beta(0.6, 1.5, pairs).round(decimals)
    return random.random(pairs) < probabilities, probabilities


@pytest.mark.parametrize("decimals", [1, 12])
def test_a_resample_scores_as_scikit_learn_scores_its_repeated_tweets(decimals):
    one = judged(*calibrated(0, 600, decimals), pairs_per_tweet=6)
    draws = np.random.default_rng(1).integers(4, size=100)
    y, p, said = (
        np.repeat(a.reshape(-1, 2), draws.repeat(3), 0) for a in (one.labels, one.probabilities, one.verdicts)
    )
    expected = {
        "accuracy": metrics.accuracy_score(y.ravel(), said.ravel()),
        "precision": metrics.precision_score(y.ravel(), said.ravel()),
        "recall": metrics.recall_score(y.ravel(), said.ravel()),
        "f1": metrics.f1_score(y.ravel(), said.ravel()),
        "macro_f1": metrics.f1_score(y.ravel(), said.ravel(), average="macro"),
        "auc": metrics.roc_auc_score(y.ravel(), p.ravel()),
        "undirected_f1": metrics.f1_score(y.any(axis=1), said.any(axis=1)),
    }
    assert {name: value.item() for name, value in one.scores(draws[:, None]).items()} == pytest.approx(expected)


def test_intervals_cover_the_truth_about_95_times_in_100():
    truth = bootstrap([[judged(*calibrated(0, 400_000))]], 200_000, resamples=1)[0]
    trials = [bootstrap([[judged(*calibrated(seed, 600))]], 300, resamples=300)[0] for seed in range(1, 151)]
    for metric in ("f1", "auc"):
        intervals = [trial[metric].interval() for trial in trials]
        assert 0.89 <= np.mean([i.low <= truth[metric].estimate <= i.high for i in intervals]) <= 0.99


def test_copying_pairs_within_their_tweets_adds_no_certainty():
    labels, probabilities = calibrated(0, 200)
    once, tenfold = bootstrap(
        [[judged(labels, probabilities)], [judged(labels.repeat(10), probabilities.repeat(10), 20)]], 100
    )
    assert tenfold["f1"].draws == pytest.approx(once["f1"].draws)


def test_the_size_of_a_block_changes_nothing(monkeypatch):
    seeds = [[judged(*calibrated(0, 200))]]
    whole = bootstrap(seeds, 100)[0]["auc"].draws
    monkeypatch.setattr(evidence, "_WEIGHTS_PER_BLOCK", 30_000)
    assert bootstrap(seeds, 100)[0]["auc"].draws == pytest.approx(whole)


def test_calibration_and_curves_agree_with_scikit_learn():
    labels, probabilities = calibrated(0, 5000)
    bins = reliability(labels, probabilities)
    share, mean = calibration_curve(labels, probabilities, n_bins=10)
    assert (bins.causal_share, bins.mean_probability) == (pytest.approx(share), pytest.approx(mean))
    assert bins.expected_calibration_error < 0.02 < reliability(labels, probabilities**2).expected_calibration_error
    assert brier_score(labels, probabilities) == pytest.approx(metrics.brier_score_loss(labels, probabilities))

    thresholds, precision, recall = precision_recall_curve(labels, probabilities)
    all_precision, all_recall, all_thresholds = metrics.precision_recall_curve(labels, probabilities)
    rows = np.searchsorted(all_thresholds, thresholds)
    assert (precision, recall) == (pytest.approx(all_precision[rows]), pytest.approx(all_recall[rows]))
    assert recall == pytest.approx(np.arange(100, 0, -1) / 100, abs=0.001)


def test_the_ends_of_the_scale_fall_in_its_first_and_last_bins():
    bins = reliability(np.array([False, True]), np.array([0.0, 1.0]))
    assert (bins.bin_start.tolist(), bins.bin_end.tolist()) == ([0, 0.9], [0.1, 1])
