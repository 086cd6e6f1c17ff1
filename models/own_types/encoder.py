"""Vectors of short phrases, from the reader's base encoder, which was trained to tell what means the same."""

from collections.abc import Sequence

import numpy as np
import torch

from ..reader.base import Base
from ..reader.network import WIDTH
from ..reader.quantised import QuantisedLayers

_BATCH_PHRASES = 64


class PhraseEncoder:
    def __init__(self, base: Base) -> None:
        self._base, self._network = base, base.untrained_network().eval()
        self._layers = QuantisedLayers(self._network.layers)
        del self._network.layers[:]

    @torch.inference_mode()
    def __call__(self, phrases: Sequence[str]) -> np.ndarray:
        """[phrases, width], each of length one."""
        passages = [next(iter(self._base.vocabulary.passages(phrase)), []) for phrase in phrases]
        order = np.argsort([sum(len(word.pieces) for word in passage) for passage in passages], kind="stable")
        vectors = np.empty((len(phrases), WIDTH), np.float32)
        for first in range(0, len(order), _BATCH_PHRASES):
            rows = order[first : first + _BATCH_PHRASES]
            batch = self._base.batch([passages[row] for row in rows], torch.device("cpu"))
            words = self._network.read_words(batch, self._layers)
            vectors[rows] = torch.nn.functional.normalize(words.vectors.sum(1)).numpy()
        return vectors
