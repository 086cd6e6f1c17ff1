from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from knockon.models.catalog import build_model
from knockon.models.classifiers.classifier import Classifier
from knockon.models.classifiers.corpus import Labelled, are_links, candidates
from knockon.models.classifiers.saved import SavedClassifier
from tests.models.baselines.planted import (
    CPU,
    corpus_of,
    fit,
    in_reading_order,
    planted,
    with_additive_noise,
    with_vectors,
)

SMALL = {"hidden_size": 16, "learning_rate": 0.01, "batch_size": 8, "max_epochs": 4}
SETTINGS = {
    "word_prior": {},
    "anm": {},
    "random_forest": {},
    "svm": {},
    "bilstm": SMALL,
    "bert": {"learning_rate": 0.005, "max_epochs": 6, "patience": 6},
    "deci": SMALL,
    "ppat": SMALL,
    "daprompt": {"learning_rate": 0.003, "max_epochs": 20, "patience": 20, "dropout": 0},
}


@dataclass
class Case:
    model: str
    labelled: Labelled
    encoder: Path

    def fit(self, device=CPU, **changes):
        return fit([self.labelled], self.encoder, device, model=self.model, **SETTINGS[self.model] | changes).classifier

    def held_out(self, classifier):
        return classifier.predict(self.labelled.corpus, self.labelled.splits == "test")

    def auc(self, classifier):
        pairs = candidates(self.labelled.corpus, self.labelled.splits == "test")
        return roc_auc_score(are_links(pairs, self.labelled.links), self.held_out(classifier))

    def reloaded(self, classifier, folder):
        classifier.save_weights(folder)
        SavedClassifier(
            settings=classifier.model.settings,
            calibration=(classifier.calibration.slope, classifier.calibration.intercept),
            threshold=classifier.threshold,
            encoder_revision=None,
            training_corpora=["planted"],
            device=str(classifier.model.device),
            **dict.fromkeys(["seed", "training_pairs", "training_links", "epochs", "best_epoch"], 0),
        ).write(folder)
        return Classifier.load(folder, build_model(SavedClassifier.read(folder).settings, self.encoder), CPU)


@pytest.fixture(scope="module", params=SETTINGS)
def case(request, tiny_bert, tiny_roberta):
    model = request.param
    labelled = with_additive_noise(planted()) if model == "anm" else planted()
    if model == "daprompt":
        # A small random encoder does not learn in a few steps which word a marker stands beside.
        labelled = in_reading_order(labelled)
    return Case(model, labelled, tiny_roberta if model in ("bilstm", "deci") else tiny_bert)


@pytest.fixture(scope="module")
def trained(case):
    return case.fit()


def test_it_learns_a_directed_link(case, trained):
    assert case.auc(trained) > 0.95


def test_it_scores_the_same_when_loaded(case, trained, tmp_path):
    np.testing.assert_array_equal(case.held_out(case.reloaded(trained, tmp_path)), case.held_out(trained))


def test_a_tweets_scores_do_not_depend_on_its_batch(case, trained):
    corpus, splits = case.labelled.corpus, case.labelled.splits
    alone = [trained.predict(corpus, np.arange(len(splits)) == tweet) for tweet in np.flatnonzero(splits == "test")]
    np.testing.assert_allclose(np.concatenate(alone), case.held_out(trained), atol=1e-3)


def test_it_sees_no_time_or_place(case, trained):
    corpus = case.labelled.corpus
    times = np.datetime64("2020-01-01", "s") + np.arange(len(corpus.texts)) * 999
    placed = replace(corpus, posted_at=times, positions=np.full_like(corpus.positions, 30))
    np.testing.assert_array_equal(trained.predict(placed, case.labelled.splits == "test"), case.held_out(trained))


def test_test_labels_change_nothing_and_a_seed_repeats(case):
    links, tested = case.labelled.links, case.labelled.splits[case.labelled.corpus.event_tweets] == "test"
    turned = replace(case, labelled=replace(case.labelled, links=np.where(tested[links[0]], links[::-1], links)))
    brief = {"max_epochs": 1} if SETTINGS[case.model] else {}
    np.testing.assert_array_equal(case.held_out(turned.fit(**brief)), case.held_out(case.fit(**brief)))


def test_odd_tweets_get_a_score_for_every_pair(case, trained):
    corpus = corpus_of(
        "no events",
        "just one [storm]",
        "[storm][outage]",
        "[sto][rm] <mask> </s> [@user] https://t.co/x",
        "[\u200b] [🌀]",
        "[rain] " + "the big " * 600 + "[damage]",
        "[" + "big " * 600 + "storm] [damage]",
    )
    vectors = np.zeros((len(corpus.event_tweets), case.labelled.corpus.embeddings.width))
    corpus, everything = with_vectors(corpus, vectors), np.ones(len(corpus.texts), bool)
    probabilities = trained.predict(corpus, everything)
    assert len(probabilities) == 14
    assert np.isfinite(probabilities).all()
    assert len(trained.predict(corpus, ~everything)) == 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_model_from_the_gpu_scores_the_same_on_the_cpu(case, tmp_path):
    classifier = case.fit(torch.device("cuda"))
    assert case.auc(classifier) > 0.9
    np.testing.assert_allclose(case.held_out(case.reloaded(classifier, tmp_path)), case.held_out(classifier), atol=5e-3)
