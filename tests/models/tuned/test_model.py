from itertools import product

import numpy as np
import pytest
import torch

from knockon.adapters.hub.models import cached_revision, download, resolve_revision
from knockon.data_contracts.experiment.classifiers import Settings
from knockon.models.classifiers.corpus import Corpus, Labelled, Mentions, Moments, are_links, candidates
from knockon.models.classifiers.training import train
from knockon.models.tuned.model import CastTuned

NAME = "sentence-transformers/all-MiniLM-L6-v2"
SETTINGS = Settings(model="cast_tuned", encoder=NAME, encoder_layers=2, frozen_layers=1, max_epochs=6, batch_size=8)
EVENTS = ("fire", "flood", "outage", "crash", "panic", "delays", "damage", "leak")


def corpus_of(texts):
    spans = [sorted((text.index(e), text.index(e) + len(e)) for e in EVENTS if e in text) for text in texts]
    nothing = np.empty(0, int)
    return Corpus(
        texts=texts,
        posted_at=np.full(len(texts), "NaT", "datetime64[s]"),
        positions=np.full((len(texts), 2), np.nan),
        mentions=Mentions(nothing, nothing, np.empty((0, 2))),
        moments=Moments(nothing, np.empty(0, "datetime64[h]")),
        event_tweets=np.repeat(np.arange(len(texts)), [len(row) for row in spans]),
        event_spans=np.concatenate(spans),
    )


def predicted(classifier, texts):
    return classifier.predict(corpus_of(texts), np.ones(len(texts), bool))


@pytest.fixture(scope="module")
def labelled():
    """Every event is as often a cause as an effect, so only the words between them tell."""
    rows = [(a, how, b) for a, b, how in product(EVENTS, EVENTS, ("causes", "due to", "or")) if a != b]
    links = [(2 * i, 2 * i + 1)[:: 1 if how == "causes" else -1] for i, (_, how, _) in enumerate(rows) if how != "or"]
    splits = np.resize(["train", "train", "train", "validation", "test"], len(rows))
    return Labelled(corpus_of([" ".join(row) for row in rows]), np.array(links).T, splits)


@pytest.fixture(scope="module")
def classifier(labelled):
    files = download(NAME, cached_revision(NAME) or resolve_revision(NAME))
    return train(lambda: CastTuned(SETTINGS, files), [labelled], 0, torch.device("cpu")).classifier


def test_it_reads_a_links_direction_from_the_wording(labelled, classifier):
    tested = labelled.splits == "test"
    judged = classifier.predict(labelled.corpus, tested) >= classifier.threshold
    assert np.mean(judged == are_links(candidates(labelled.corpus, tested), labelled.links)) > 0.95


def test_a_tweets_scores_do_not_depend_on_its_batch(classifier):
    short, long = "fire causes panic", "a flood and then a leak, an outage, a crash and long delays all over town"
    together = predicted(classifier, [short, long])
    alone = np.concatenate([predicted(classifier, [short]), predicted(classifier, [long])])
    assert together == pytest.approx(alone, abs=1e-4)


def test_events_beyond_the_encoders_length_are_scored(classifier):
    probabilities = predicted(classifier, ["fire " + "and so on " * 300 + "panic"])
    assert probabilities.shape == (2,) and np.isfinite(probabilities).all()
