"""The baselines that are fitted in one go, against scikit-learn's own answers."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.svm import SVC

from knockon.data_contracts.errors import InputError
from knockon.models.baselines.anm import NOISE_VARIANCE, residual_dependence
from knockon.models.classifiers.classifier import pair_logits
from knockon.models.classifiers.corpus import Labelled, candidates
from tests.models.baselines.planted import corpus_of, fit, planted, with_vectors

LABELLED = planted()


def side_by_side(pairs):
    return np.hstack(LABELLED.corpus.embeddings.triggers[pairs]).astype(np.float32)


def logits_of(model, corpus):
    return pair_logits(model, model.examples(corpus, np.ones(len(corpus.texts), bool)))


def test_the_forest_votes_as_scikit_learn_does():
    pairs, is_causal = LABELLED.training_pairs()
    theirs = RandomForestClassifier(100, max_depth=10, class_weight="balanced", random_state=7)
    theirs.fit(side_by_side(pairs), is_causal)
    ours = fit([LABELLED], seed=7, model="random_forest").classifier.model
    vectors = side_by_side(candidates(LABELLED.corpus, LABELLED.splits != ""))
    # Values on a threshold, where a rounding would send them the other way.
    on_edge = np.repeat([[tree.tree_.threshold[0]] for tree in theirs.estimators_], vectors.shape[1], axis=1)
    vectors = np.vstack([vectors, on_edge.astype(np.float32)])
    np.testing.assert_allclose(ours.votes(torch.from_numpy(vectors)), theirs.predict_proba(vectors)[:, 1], atol=1e-6)


def test_the_svm_decides_as_scikit_learn_does():
    pairs, is_causal = LABELLED.training_pairs()
    theirs = SVC(kernel="rbf", C=1, gamma=0.01).fit(side_by_side(pairs), is_causal)
    pairs, logits = logits_of(fit([LABELLED], model="svm").classifier.model, LABELLED.corpus)
    # libsvm stops within 0.001 of the optimum.
    np.testing.assert_allclose(logits, theirs.decision_function(side_by_side(pairs)), atol=2e-3)


def test_the_svm_refuses_too_many_pairs():
    corpus = with_vectors(corpus_of(*["[rain] " * 11] * 200, "[rain] [damage]"), np.zeros((2202, 4)))
    labelled = Labelled(corpus, np.array([[0, 2200], [1, 2201]]), np.array(["train"] * 200 + ["validation"]))
    with pytest.raises(InputError, match="at most 20,000 pairs, and the training split has 22,000"):
        fit([labelled], model="svm")


@pytest.mark.parametrize("model", ["word_prior", "svm"])
def test_two_corpora_teach_what_their_union_does(model):
    early = np.arange(len(LABELLED.splits)) < 50
    halves = [replace(LABELLED, splits=np.where(half, LABELLED.splits, "")) for half in (early, ~early)]
    apart, together = (fit(corpora, model=model).classifier.model for corpora in (halves, [LABELLED]))
    torch.testing.assert_close(logits_of(apart, LABELLED.corpus)[1], logits_of(together, LABELLED.corpus)[1])


def test_anm_measures_what_a_gaussian_process_and_whole_kernels_do():
    def standardised(values):
        return ((values - values.mean()) / values.std())[:, None]

    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, size=200)
    y = x**2 + random.uniform(-1, 1, size=200) * x
    inputs, targets = standardised(x), standardised(y)
    process = GaussianProcessRegressor(RBF(1), alpha=NOISE_VARIANCE, optimizer=None).fit(inputs, targets)
    residuals = standardised(targets[:, 0] - process.predict(inputs))
    centring = np.eye(200) - 1 / 200
    expected = np.trace(RBF(1)(inputs) @ centring @ RBF(1)(residuals) @ centring) / 200
    measured = residual_dependence(*torch.tensor(np.array([[x], [y]]), dtype=torch.float32))
    assert measured.item() == pytest.approx(expected, rel=1e-3)


def test_the_word_prior_backs_off_for_words_that_it_has_not_seen():
    model = fit([LABELLED], model="word_prior").classifier.model
    texts = ["[storm] [outage]", "[#STORM] [Outage]", "[storm] [famine]", "[drought] [famine]"]
    seen, respelled, half_seen, unseen = (logits_of(model, corpus_of(text))[1][0].sigmoid() for text in texts)
    assert seen == respelled > half_seen > unseen
    assert unseen.item() == pytest.approx(LABELLED.training_pairs()[1].mean(), abs=0.01)
