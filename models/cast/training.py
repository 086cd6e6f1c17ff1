"""Algorithm 3: training with the focal loss, stopped early and given its threshold on validation pairs."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from sklearn.metrics import average_precision_score, roc_auc_score
from torch.optim.swa_utils import AveragedModel

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.tweets import CastSettings
from .batches import collate, group_by_edges
from .classifier import Classifier, EncoderIdentity, causal_probabilities, pair_logits
from .corpus import Corpus, Labels, are_links
from .features import event_vectors
from .metrics import best_threshold
from .network import CastNetwork, focal_loss
from .windows import WindowGraph, window_graphs

LabelledCorpora = Sequence[tuple[Corpus, Labels]]

# A small corpus would fit one batch, and an epoch of one step teaches little.
_MIN_BATCHES = 16
_AVERAGED_STEPS = 50
_EVENTS_PER_BLOCK = 8192


@dataclass(frozen=True)
class Epoch:
    epoch: int
    training_loss: float
    validation_loss: float
    validation_auc: float
    validation_average_precision: float


@dataclass(frozen=True)
class Training:
    classifier: Classifier
    curve: tuple[Epoch, ...]
    best_epoch: int
    pairs: int
    links: int


@dataclass(frozen=True)
class _Split:
    """Graphs, with their candidates' labels. Only the pairs in `counted` belong to the split."""

    graphs: list[WindowGraph]
    is_causal: dict[WindowGraph, np.ndarray]
    counted: np.ndarray

    def labels(self, graphs: Sequence[WindowGraph]) -> np.ndarray:
        return np.concatenate([self.is_causal[graph] for graph in graphs])


def train(
    corpora: LabelledCorpora,
    settings: CastSettings,
    encoder: EncoderIdentity,
    seed: int,
    device: torch.device,
    on_progress: Callable[[int, int], None] | None = None,
) -> Training:
    """Training and validation must each hold causal pairs and others. Test tweets play no part."""
    centre, spread = _moments(corpora, settings.trigger_weight)
    training = _split(corpora, settings, centre, "train", context=["train"])
    validation = _split(corpora, settings, centre, "validation", context=["train", "validation"])
    counts = np.bincount(training.labels(training.graphs), minlength=2)
    class_weights = torch.tensor(counts.sum() / (2 * counts), dtype=torch.float32, device=device)
    truth = validation.labels(validation.graphs)[validation.counted]

    torch.manual_seed(seed)
    network = CastNetwork(len(centre), settings)
    network.centre, network.spread = centre, spread
    network.to(device)
    optimizer = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
    averaged = AveragedModel(network, avg_fn=_recent_average)
    smoothed = cast(CastNetwork, averaged.module)

    curve: list[Epoch] = []
    best: tuple[Epoch, CastNetwork, np.ndarray] | None = None
    for number in range(1, settings.max_epochs + 1):
        training_loss = _train_epoch(network, averaged, optimizer, training, class_weights, settings)
        logits = pair_logits(smoothed, validation.graphs, settings)[validation.counted]
        if not logits.isfinite().all():
            raise InputError(f"Training diverged in epoch {number}. Lower the classifier's learning_rate.")
        losses = focal_loss(logits, torch.from_numpy(truth).to(device), class_weights, settings.focal_gamma)
        probabilities = causal_probabilities(logits)
        auc, precision = roc_auc_score(truth, probabilities), average_precision_score(truth, probabilities)
        curve.append(Epoch(number, training_loss, losses.mean().item(), float(auc), float(precision)))
        # The paper stops on the loss, which overconfidence raises while the ranking is still improving.
        if best is None or precision > best[0].validation_average_precision:
            best = curve[-1], copy.deepcopy(smoothed), probabilities
        last = min(best[0].epoch + settings.patience, settings.max_epochs)
        if on_progress:
            on_progress(number, last)
        if number == last:
            break

    assert best
    epoch, network, probabilities = best
    classifier = Classifier(network, settings, encoder, best_threshold(truth, probabilities))
    return Training(classifier, tuple(curve), epoch.epoch, pairs=int(counts.sum()), links=int(counts[1]))


def _train_epoch(
    network: CastNetwork,
    averaged: AveragedModel,
    optimizer: torch.optim.Optimizer,
    training: _Split,
    class_weights: torch.Tensor,
    settings: CastSettings,
) -> float:
    network.train()
    device = class_weights.device
    most_edges = min(settings.batch_edges, sum(graph.edge_count for graph in training.graphs) // _MIN_BATCHES)
    shuffled = [training.graphs[i] for i in torch.randperm(len(training.graphs)).tolist()]
    groups = list(group_by_edges(shuffled, most_edges))
    total = torch.zeros((), device=device)
    for group in groups:
        logits = network(collate(group, settings.trigger_weight, device))
        is_causal = torch.from_numpy(training.labels(group)).to(device)
        loss = focal_loss(logits, is_causal, class_weights, settings.focal_gamma).sum()
        optimizer.zero_grad()
        # Dividing by the mean batch keeps a pair in a quiet window from outweighing one in a busy window.
        (loss * len(groups) / len(training.counted)).backward()
        optimizer.step()
        averaged.update_parameters(network)
        total += loss.detach()
    return total.item() / len(training.counted)


def _recent_average(average: torch.Tensor, latest: torch.Tensor, steps: torch.Tensor | int) -> torch.Tensor:
    """A moving average of the weights, which forgets the first, untrained steps quickly."""
    return average.lerp(latest, max(1 / _AVERAGED_STEPS, 9 / (10 + int(steps))))


def _split(
    corpora: LabelledCorpora, settings: CastSettings, centre: torch.Tensor, split: str, context: list[str]
) -> _Split:
    is_causal: dict[WindowGraph, np.ndarray] = {}
    counted = []
    for corpus, labels in corpora:
        for graph in window_graphs(corpus, settings, centre, among=np.isin(labels.splits, context)):
            in_split = labels.splits[corpus.event_tweets[graph.pairs[0]]] == split
            if in_split.any():
                is_causal[graph] = are_links(graph.pairs, labels.links)
                counted.append(in_split)
    return _Split(list(is_causal), is_causal, np.concatenate(counted))


def _moments(corpora: LabelledCorpora, trigger_weight: float) -> tuple[torch.Tensor, torch.Tensor]:
    """The mean and standard deviation of the training events' vectors, read a block at a time."""
    sums = torch.zeros(2, corpora[0][0].embeddings.width, dtype=torch.float64)
    count = 0
    for corpus, labels in corpora:
        events = np.flatnonzero(labels.splits[corpus.event_tweets] == "train")
        count += len(events)
        for start in range(0, len(events), _EVENTS_PER_BLOCK):
            block = events[start : start + _EVENTS_PER_BLOCK]
            vectors = event_vectors(corpus.embeddings, block, trigger_weight).double()
            sums += torch.stack([vectors.sum(dim=0), vectors.square().sum(dim=0)])
    mean, mean_square = sums / count
    return mean.float(), (mean_square - mean**2).clamp_min(1e-8).sqrt().float()
