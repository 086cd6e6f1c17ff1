"""A random forest on the two triggers' vectors. scikit-learn fits it, and its trees are kept as tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier

from ..classifiers.corpus import Labelled
from ..classifiers.examples import TextExample
from ..classifiers.model import TextModel
from .vectors import pair_vectors, training_vectors

MOST_PAIRS = 500_000
_TREES = 100
# Keeps the logit of a unanimous forest finite.
_HALF_A_VOTE = 0.5 / _TREES


class RandomForest(TextModel):
    """All trees' nodes lie end to end. A leaf is its own child, so every walk can take the same number of steps."""

    fitted = ("roots", "features", "thresholds", "branches", "shares")
    roots: torch.Tensor  # [trees]
    features: torch.Tensor  # [nodes]
    thresholds: torch.Tensor  # [nodes]
    branches: torch.Tensor  # [nodes, 2]: the child at or below the threshold, and the child above it
    shares: torch.Tensor  # [nodes]: the weighted share of causal pairs

    def prepare(self, corpora: Sequence[Labelled]) -> None:
        vectors, is_causal = training_vectors(corpora, self.settings, MOST_PAIRS)
        forest = RandomForestClassifier(
            _TREES,
            criterion="gini",
            max_depth=self.settings.tree_depth,
            class_weight="balanced",
            n_jobs=torch.get_num_threads(),
            random_state=torch.initial_seed() % 2**32,
        )
        self._keep([estimator.tree_ for estimator in forest.fit(vectors.numpy(), is_causal).estimators_])

    def forward(self, batch: Sequence[TextExample]) -> torch.Tensor:
        votes = self.votes(pair_vectors(batch, self.settings).to(self.device))
        return (votes + _HALF_A_VOTE).log() - (1 - votes + _HALF_A_VOTE).log()

    def votes(self, vectors: torch.Tensor) -> torch.Tensor:
        """scikit-learn's `predict_proba` of the causal class."""
        nodes = self.roots.expand(len(vectors), -1)
        for _ in range(self.settings.tree_depth):
            above = vectors.gather(1, self.features[nodes]) > self.thresholds[nodes]
            nodes = self.branches[nodes, above.long()]
        return self.shares[nodes].mean(dim=1)

    def _keep(self, trees: Sequence[Any]) -> None:
        sizes = np.array([tree.node_count for tree in trees])
        roots = sizes.cumsum() - sizes
        children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        branches = np.where(children < 0, np.arange(len(children))[:, None], children + roots.repeat(sizes)[:, None])
        # Rounded down, a threshold parts single-precision values just as it does in double precision.
        exact = np.concatenate([tree.threshold for tree in trees])
        single = exact.astype(np.float32)
        self.thresholds = torch.from_numpy(np.where(single > exact, np.nextafter(single, np.float32("-inf")), single))
        self.roots, self.branches = torch.from_numpy(roots), torch.from_numpy(branches)
        self.features = torch.from_numpy(np.concatenate([tree.feature for tree in trees])).clamp_min(0)
        self.shares = torch.from_numpy(np.concatenate([tree.value[:, 0, 1] for tree in trees])).float()
