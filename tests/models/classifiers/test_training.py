import io
import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from knockon.data_contracts.errors import InputError
from knockon.data_contracts.experiment.classifiers import Settings
from knockon.models.catalog import build_model
from knockon.models.classifiers.corpus import are_links, candidates
from knockon.models.classifiers.metrics import score
from knockon.models.classifiers.saved import SavedClassifier
from knockon.models.classifiers.training import train
from tests.models.cast.corpora import encoder_of_width, everyone, make_corpus, planted_corpus

CPU = torch.device("cpu")
PLANTED = planted_corpus()
CORPUS = PLANTED.corpus


@pytest.fixture(scope="module")
def fit(tmp_path_factory):
    encoder = encoder_of_width(tmp_path_factory.mktemp("encoder"), 8)

    def fitted(labelled=PLANTED, seed=0, device=CPU, resume=None, on_epoch=lambda _: None, **changes):
        settings = Settings(**{"hidden_size": 32, "heads": 4, "max_epochs": 5, "learning_rate": 0.01} | changes)
        return train(partial(build_model, settings, encoder), [labelled], seed, device, resume, on_epoch)

    return fitted


@pytest.fixture(scope="module")
def trained(fit):
    return fit()


def held_out_scores(classifier, labelled):
    tested = labelled.splits == "test"
    pairs = candidates(CORPUS, tested)
    return score(pairs, are_links(pairs, labelled.links), classifier.predict(CORPUS, tested), classifier.threshold)


def same_weights(a, b):
    theirs = b.classifier.model.learned()
    return all(torch.equal(weights, theirs[name]) for name, weights in a.classifier.model.learned().items())


def with_triggers(triggers):
    return replace(CORPUS, stored_embeddings=replace(CORPUS.embeddings, triggers=triggers))


def test_it_learns_a_directed_link(trained):
    assert held_out_scores(trained.classifier, PLANTED).f1 > 0.95
    assert (trained.pairs, trained.links) == (180 * 6, 180)


def test_a_seed_repeats_and_another_differs(fit, trained):
    assert same_weights(fit(), trained)
    assert not same_weights(fit(seed=1), trained)


def test_training_that_is_killed_goes_on_from_its_last_epoch_to_the_same_weights(fit, trained):
    stored, later = io.BytesIO(), []

    def die_after_two(checkpoint):
        if len(checkpoint["curve"]) == 2:
            torch.save(checkpoint, stored)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(on_epoch=die_after_two)
    stored.seek(0)
    resumed = fit(
        resume=torch.load(stored, weights_only=True), on_epoch=lambda state: later.append(len(state["curve"]))
    )
    assert later == [3, 4, 5]
    assert resumed.curve == trained.curve
    assert same_weights(resumed, trained)


def test_test_tweets_and_their_labels_change_nothing(fit, trained):
    tested = PLANTED.splits[CORPUS.event_tweets] == "test"
    corpus = with_triggers(np.where(tested[:, None], np.float16(9), CORPUS.embeddings.triggers))
    links = np.where(tested[PLANTED.links[0]], PLANTED.links[::-1], PLANTED.links)
    again = fit(replace(PLANTED, corpus=corpus, links=links))
    assert same_weights(again, trained)
    assert (again.curve, again.classifier.threshold) == (trained.curve, trained.classifier.threshold)


def test_validation_tweets_give_no_gradient(fit, trained):
    held = PLANTED.splits[CORPUS.event_tweets] == "validation"
    triggers = np.where(held[:, None], -CORPUS.embeddings.triggers, CORPUS.embeddings.triggers)
    again = fit(replace(PLANTED, corpus=with_triggers(triggers)))
    assert [epoch.training_loss for epoch in again.curve] == [epoch.training_loss for epoch in trained.curve]
    assert again.curve[-1].validation_loss > trained.curve[-1].validation_loss


def test_shuffled_labels_give_chance_and_stop_early_on_the_best_weights(fit):
    roles = np.concatenate([np.random.default_rng(tweet).permutation(3) for tweet in range(len(PLANTED.splits))])
    shuffled = replace(PLANTED, links=np.stack([np.flatnonzero(roles == 0), np.flatnonzero(roles == 1)]))
    training = fit(shuffled, max_epochs=50, patience=2)
    assert 0.4 < held_out_scores(training.classifier, shuffled).auc < 0.6
    assert len(training.curve) == training.best_epoch + 2
    assert same_weights(training, fit(shuffled, max_epochs=training.best_epoch))


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "classifier.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(InputError, match="Upgrade Knockon"):
        SavedClassifier.read(tmp_path)


def test_a_corpus_with_no_pairs_gives_no_links(trained):
    lonely = make_corpus(["2020-01-01"], [0], np.ones((1, 8)))
    assert trained.classifier.predict(lonely, everyone(lonely)).shape == (0,)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_model_from_the_gpu_scores_the_same_on_the_cpu(fit):
    classifier = fit(device=torch.device("cuda")).classifier
    assert held_out_scores(classifier, PLANTED).f1 > 0.95
    on_gpu = classifier.predict(CORPUS, everyone(CORPUS))
    classifier.model.cpu()
    np.testing.assert_allclose(classifier.predict(CORPUS, everyone(CORPUS)), on_gpu, atol=1e-3)
