"""Pairs as the frozen encoder's stored vectors."""

from collections.abc import Sequence

import numpy as np
import torch

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.classifiers import Settings
from ..cast.features import event_vectors
from ..classifiers.corpus import Corpus, Labelled
from ..classifiers.examples import TextExample

_PAIRS_PER_BLOCK = 8192


def pair_vectors(batch: Sequence[TextExample], settings: Settings) -> torch.Tensor:
    """[pairs, 2 · width]: the cause's vector and then the effect's."""
    return torch.cat([_side_by_side(example.corpus, example.pairs, settings) for example in batch])


def training_vectors(corpora: Sequence[Labelled], settings: Settings, most: int) -> tuple[torch.Tensor, np.ndarray]:
    """The training split's `pair_vectors` and labels, for a model that must hold them all at once."""
    splits = [labelled.training_pairs() for labelled in corpora]
    is_causal = np.concatenate([labels for _, labels in splits])
    if len(is_causal) > most:
        raise InputError(
            f"{settings.model} trains on at most {most:,} pairs, and the training split has {len(is_causal):,}. "
            'Train it on fewer tweets, or choose a model that learns in batches, such as "no_graph".'
        )
    vectors, done = torch.empty(len(is_causal), 2 * corpora[0].corpus.embeddings.width), 0
    for labelled, (pairs, _) in zip(corpora, splits, strict=True):
        for start in range(0, pairs.shape[1], _PAIRS_PER_BLOCK):
            block = _side_by_side(labelled.corpus, pairs[:, start : start + _PAIRS_PER_BLOCK], settings)
            vectors[done : done + len(block)] = block
            done += len(block)
    return vectors, is_causal


def _side_by_side(corpus: Corpus, pairs: np.ndarray, settings: Settings) -> torch.Tensor:
    return event_vectors(corpus.embeddings, pairs.T.ravel(), settings.trigger_weight).reshape(pairs.shape[1], -1)
