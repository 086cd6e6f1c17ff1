import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from pytest import approx
from torch.nn import functional

from knockon.data_contracts.experiment.classifiers import Settings
from knockon.models.cast.batches import collate
from knockon.models.catalog import build_model
from knockon.models.classifiers.classifier import Classifier
from knockon.models.classifiers.corpus import Mentions, Moments
from knockon.models.classifiers.metrics import Calibration
from knockon.models.classifiers.model import focal_loss
from tests.models.cast.corpora import DALLAS, HOUSTON, encoder_of_width, everyone, make_corpus, planted_corpus

CORPUS = planted_corpus(120).corpus


@pytest.fixture
def untrained(tmp_path):
    def build(**settings):
        torch.manual_seed(0)
        model = build_model(Settings(**settings), encoder_of_width(tmp_path, 8)).eval()
        model.centre, model.spread = torch.zeros(8), torch.ones(8)
        return model

    return build


def attention_by_hand(layer, nodes, neighbours):
    """Equations 5 and 6, before the ELU."""
    projected = (nodes @ layer.lin.weight.T).view(len(nodes), layer.heads, -1)
    attention = torch.cat([layer.att_dst[0], layer.att_src[0]], dim=1)
    rows = []
    for v, around in enumerate(neighbours):
        joined = torch.stack([torch.cat([projected[v], projected[u]], dim=1) for u in around])
        weights = functional.leaky_relu((attention * joined).sum(dim=2), 0.2).softmax(dim=0)
        rows.append((weights[:, :, None] * projected[around]).sum(dim=0).flatten())
    return torch.stack(rows) + layer.bias


def test_four_nodes_give_what_the_equations_say(untrained):
    model = untrained()
    model.centre += 1
    model.spread *= 2
    corpus = make_corpus(["2017-08-27"], [0, 0], np.eye(8)[:2], [HOUSTON])
    graphs = list(model.examples(corpus, everyone(corpus)))
    batch = collate(graphs, 0.7, torch.device("cpu"))

    events = model.project_events(torch.cat([(batch.vectors - 1) / 2, batch.context], dim=1))
    nodes = torch.cat([events, model.project_places(batch.places), model.project_times(batch.times)])
    for layer in model.layers:
        neighbours = [[0, 1, 2, 3], [0, 1, 2, 3], [0, 1, 2], [0, 1, 3]]
        nodes = nodes + functional.elu(attention_by_hand(layer, nodes, neighbours))
    expected = model.classify(torch.stack([torch.cat([nodes[0], nodes[1]]), torch.cat([nodes[1], nodes[0]])]))

    assert [(layer.heads, layer.out_channels) for layer in model.layers] == [(16, 16), (16, 16)]
    torch.testing.assert_close(model(graphs), expected[:, 0])


def test_a_window_scores_the_same_alone_and_in_a_batch(untrained):
    model = untrained(window_hours=10)
    graphs = list(model.examples(CORPUS, everyone(CORPUS)))
    assert len(graphs) > 2
    torch.testing.assert_close(model(graphs), torch.cat([model([graph]) for graph in graphs]))


def elsewhere(corpus):
    named = Mentions(np.arange(0, 120, 2), np.zeros(60, int), np.tile(DALLAS, (60, 1)))
    return replace(corpus, positions=corpus.positions[::-1] + 5, mentions=named), slice(None)


def at_other_times(corpus):
    """The same tweets, posted a year later, closer together and in the opposite order."""
    backwards = np.arange(len(corpus.event_tweets)).reshape(-1, 3)[::-1].ravel()
    moved = replace(
        corpus,
        texts=corpus.texts[::-1],
        posted_at=np.datetime64("2021-06-01", "s") + np.arange(120) * np.timedelta64(4, "m"),
        positions=corpus.positions[::-1],
        moments=Moments(np.array([3]), np.array(["2021-06-05T12"], "datetime64[h]")),
        stored_embeddings=replace(corpus.embeddings, rows=corpus.embeddings.rows[backwards]),
    )
    return moved, np.arange(120 * 6).reshape(-1, 6)[::-1].ravel()


@pytest.mark.parametrize("ablate", [(), ("space",), ("time",), ("space", "time")])
@pytest.mark.parametrize(("changed", "change"), [("space", elsewhere), ("time", at_other_times)])
def test_the_output_moves_with_an_input_unless_it_is_ablated(untrained, ablate, changed, change):
    classifier = Classifier(untrained(ablate=ablate), Calibration(1, 0), 0.5)
    moved, order = change(CORPUS)
    before, after = (classifier.predict(corpus, everyone(corpus)) for corpus in (CORPUS, moved))
    assert (before == after[order]).all() == (changed in ablate)


def test_with_no_graph_a_tweet_owes_nothing_to_the_others(untrained):
    for model, is_alone in (("no_graph", True), ("cast", False)):
        classifier = Classifier(untrained(model=model), Calibration(1, 0), 0.5)
        together = classifier.predict(CORPUS, everyone(CORPUS))[30:36]
        assert np.allclose(classifier.predict(CORPUS, np.arange(120) == 5), together, atol=1e-6) == is_alone


def test_focal_loss_weighs_classes_and_discounts_easy_pairs():
    logits = torch.tensor([0.8, 0.8]).logit()
    losses = focal_loss(logits, torch.tensor([True, False]), torch.tensor([0.5, 3.0]), gamma=2)
    assert losses.tolist() == approx([-3 * 0.2**2 * math.log(0.8), -0.5 * 0.8**2 * math.log(0.2)], rel=1e-5)


def test_a_certain_pair_has_a_finite_gradient():
    logits = torch.tensor([400.0], requires_grad=True)
    focal_loss(logits, torch.tensor([True]), torch.ones(2), gamma=0.5).sum().backward()
    assert logits.grad.isfinite().all()
