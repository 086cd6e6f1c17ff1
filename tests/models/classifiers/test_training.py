import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from knockon.data_contracts.errors import InputError
from knockon.data_contracts.experiment.tweets import CastSettings
from knockon.models.cast.classifier import Classifier, EncoderIdentity
from knockon.models.cast.corpus import are_links
from knockon.models.cast.metrics import score
from knockon.models.cast.training import train
from tests.models.cast.corpora import make_corpus, planted_corpus

CPU = torch.device("cpu")
CORPUS, LABELS = planted_corpus()


def fit(corpus=CORPUS, labels=LABELS, seed=0, device=CPU, **changes):
    settings = CastSettings(**{"hidden_size": 32, "heads": 4, "max_epochs": 5, "learning_rate": 0.01} | changes)
    return train([(corpus, labels)], settings, EncoderIdentity("planted", "1"), seed, device)


def held_out_scores(classifier, labels):
    scored = classifier.predict(CORPUS)
    tested = labels.splits[CORPUS.event_tweets[scored.pairs[0]]] == "test"
    return score(are_links(scored.pairs, labels.links)[tested], scored.probabilities[tested], classifier.threshold)


def same_weights(a, b):
    theirs = b.classifier.network.state_dict()
    return all(torch.equal(weights, theirs[name]) for name, weights in a.classifier.network.state_dict().items())


def shuffled_labels():
    roles = np.concatenate([np.random.default_rng(tweet).permutation(3) for tweet in range(len(LABELS.splits))])
    return replace(LABELS, links=np.stack([np.flatnonzero(roles == 0), np.flatnonzero(roles == 1)]))


@pytest.fixture(scope="module")
def trained():
    return fit()


def test_it_learns_a_directed_link(trained):
    assert held_out_scores(trained.classifier, LABELS).f1 > 0.95
    assert (trained.pairs, trained.links) == (180 * 6, 180)


def test_a_seed_repeats_and_another_differs(trained):
    assert same_weights(fit(), trained)
    assert not same_weights(fit(seed=1), trained)


def test_test_tweets_and_their_labels_change_nothing(trained):
    tested = LABELS.splits[CORPUS.event_tweets] == "test"
    triggers = np.where(tested[:, None], np.float16(9), CORPUS.embeddings.triggers)
    corpus = replace(CORPUS, embeddings=replace(CORPUS.embeddings, triggers=triggers))
    links = np.where(tested[LABELS.links[0]], LABELS.links[::-1], LABELS.links)
    again = fit(corpus, replace(LABELS, links=links))
    assert same_weights(again, trained)
    assert (again.curve, again.classifier.threshold) == (trained.curve, trained.classifier.threshold)


def test_validation_tweets_give_no_gradient(trained):
    held = LABELS.splits[CORPUS.event_tweets] == "validation"
    triggers = np.where(held[:, None], -CORPUS.embeddings.triggers, CORPUS.embeddings.triggers)
    again = fit(replace(CORPUS, embeddings=replace(CORPUS.embeddings, triggers=triggers)))
    assert [epoch.training_loss for epoch in again.curve] == [epoch.training_loss for epoch in trained.curve]
    assert again.curve[-1].validation_loss > trained.curve[-1].validation_loss


def test_shuffled_labels_give_chance_and_stop_early_on_the_best_weights():
    labels = shuffled_labels()
    training = fit(labels=labels, max_epochs=50, patience=2)
    assert 0.4 < held_out_scores(training.classifier, labels).auc < 0.6
    assert len(training.curve) == training.best_epoch + 2
    assert same_weights(training, fit(labels=labels, max_epochs=training.best_epoch))


def test_a_saved_model_scores_the_same(trained, tmp_path):
    trained.classifier.save(tmp_path)
    loaded = Classifier.load(tmp_path, CPU)
    assert replace(loaded, network=trained.classifier.network) == trained.classifier
    assert (loaded.predict(CORPUS).probabilities == trained.classifier.predict(CORPUS).probabilities).all()


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "settings.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="Upgrade Knockon"):
        Classifier.load(tmp_path, CPU)


def test_a_corpus_with_no_pairs_gives_no_links(trained):
    assert trained.classifier.predict(make_corpus(["2020-01-01"], [0], np.ones((1, 8)))).pairs.shape == (2, 0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_model_from_the_gpu_scores_the_same_on_the_cpu(tmp_path):
    classifier = fit(device=torch.device("cuda")).classifier
    classifier.save(tmp_path)
    on_cpu = Classifier.load(tmp_path, CPU)
    assert held_out_scores(classifier, LABELS).f1 > 0.95
    np.testing.assert_allclose(
        on_cpu.predict(CORPUS).probabilities, classifier.predict(CORPUS).probabilities, atol=1e-4
    )
