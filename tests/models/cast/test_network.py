import math

import torch
from pytest import approx
from torch.nn import functional

from knockon.data_contracts.experiment.tweets import CastSettings
from knockon.models.cast.batches import Batch, collate
from knockon.models.cast.network import CastNetwork, focal_loss
from knockon.models.cast.windows import window_graphs
from tests.models.cast.corpora import planted_corpus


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


def test_four_nodes_give_what_the_equations_say():
    torch.manual_seed(0)
    network = CastNetwork(5, CastSettings()).eval()
    network.centre += 1
    network.spread *= 2
    edges = torch.tensor([[0, 1, 2, 3], [1, 0, 0, 1]])
    batch = Batch(torch.randn(2, 5), torch.rand(2, 10), torch.rand(1, 6), torch.rand(1, 4), edges, edges[:, :2])

    events = network.project_events(torch.cat([(batch.vectors - 1) / 2, batch.context], dim=1))
    nodes = torch.cat([events, network.project_places(batch.places), network.project_times(batch.times)])
    for layer in network.layers:
        nodes = nodes + functional.elu(attention_by_hand(layer, nodes, [[0, 1, 2], [1, 0, 3], [2], [3]]))
    expected = network.classify(torch.stack([torch.cat([nodes[0], nodes[1]]), torch.cat([nodes[1], nodes[0]])]))

    assert [(layer.heads, layer.out_channels) for layer in network.layers] == [(16, 16), (16, 16)]
    torch.testing.assert_close(network(batch), expected)


def test_a_window_scores_the_same_alone_and_in_a_batch():
    settings, cpu = CastSettings(window_hours=2), torch.device("cpu")
    graphs = list(window_graphs(planted_corpus(30)[0], settings, torch.zeros(8)))
    network = CastNetwork(8, settings).eval()
    alone = torch.cat([network(collate([graph], 0.7, cpu)) for graph in graphs])
    assert len(graphs) == 4
    torch.testing.assert_close(network(collate(graphs, 0.7, cpu)), alone)


def test_focal_loss_weighs_classes_and_discounts_easy_pairs():
    logits = torch.tensor([[0.2, 0.8], [0.2, 0.8]]).log()
    losses = focal_loss(logits, torch.tensor([True, False]), torch.tensor([0.5, 3.0]), gamma=2)
    assert losses.tolist() == approx([-3 * 0.2**2 * math.log(0.8), -0.5 * 0.8**2 * math.log(0.2)], rel=1e-5)


def test_a_certain_pair_has_a_finite_gradient():
    logits = torch.tensor([[-200.0, 200.0]], requires_grad=True)
    focal_loss(logits, torch.tensor([True]), torch.ones(2), gamma=0.5).sum().backward()
    assert logits.grad.isfinite().all()
