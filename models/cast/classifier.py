"""A trained CaST model: scoring a corpus with it, saving it and loading it."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.tweets import CastSettings
from .batches import collate, group_by_edges
from .corpus import Corpus
from .network import CastNetwork
from .windows import WindowGraph, window_graphs

FORMAT_VERSION = 1
WEIGHTS_FILE = "model.safetensors"
SETTINGS_FILE = "settings.json"


@dataclass(frozen=True)
class EncoderIdentity:
    """A model's weights mean nothing with any other encoder's vectors."""

    name: str
    revision: str


@dataclass(frozen=True)
class ScoredPairs:
    pairs: np.ndarray  # [2, pairs]: the candidate cause and effect, by their numbers in the corpus
    probabilities: np.ndarray  # [pairs]


@dataclass(frozen=True)
class Classifier:
    network: CastNetwork
    settings: CastSettings
    encoder: EncoderIdentity
    threshold: float

    def predict(self, corpus: Corpus, on_progress: Callable[[int, int], None] | None = None) -> ScoredPairs:
        """Scores every ordered pair of events within a tweet, holding one batch of windows at a time."""
        pairs, probabilities = [np.empty((2, 0), np.int64)], [np.empty(0)]
        graphs = window_graphs(corpus, self.settings, self.network.centre.cpu())
        for group in group_by_edges(graphs, self.settings.batch_edges):
            pairs.extend(graph.pairs for graph in group)
            probabilities.append(causal_probabilities(pair_logits(self.network, group, self.settings)))
            if on_progress:
                on_progress(int(group[-1].events[-1]) + 1, len(corpus.event_tweets))
        return ScoredPairs(np.hstack(pairs), np.hstack(probabilities))

    def save(self, folder: Path) -> None:
        save_file(self.network.state_dict(), folder / WEIGHTS_FILE)
        description = {
            "format_version": FORMAT_VERSION,
            "model": "cast",
            "encoder": self.encoder.name,
            "encoder_revision": self.encoder.revision,
            "threshold": self.threshold,
            "settings": self.settings.model_dump(),
        }
        (folder / SETTINGS_FILE).write_text(json.dumps(description, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> Self:
        description = json.loads((folder / SETTINGS_FILE).read_text(encoding="utf-8"))
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"The classifier in {folder} has format {description['format_version']}, and this version "
                f"of Knockon reads up to {FORMAT_VERSION}. Upgrade Knockon."
            )
        settings = CastSettings(**description["settings"])
        weights = load_file(folder / WEIGHTS_FILE)
        network = CastNetwork(len(weights["centre"]), settings)
        network.load_state_dict(weights)
        encoder = EncoderIdentity(description["encoder"], description["encoder_revision"])
        return cls(network.to(device), settings, encoder, description["threshold"])


@torch.no_grad()
def pair_logits(network: CastNetwork, graphs: Iterable[WindowGraph], settings: CastSettings) -> torch.Tensor:
    """Logits [pairs, 2] for the graphs' candidates, without dropout."""
    network.eval()
    groups = group_by_edges(graphs, settings.batch_edges)
    return torch.cat([network(collate(group, settings.trigger_weight, network.centre.device)) for group in groups])


def causal_probabilities(logits: torch.Tensor) -> np.ndarray:
    return logits.double().softmax(dim=1)[:, 1].cpu().numpy()
