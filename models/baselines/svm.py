"""A support vector machine on the two triggers' vectors. scikit-learn fits it, and its support is kept as tensors."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.svm import SVC

from ..classifiers.corpus import Labelled
from ..classifiers.examples import TextExample
from ..classifiers.model import TextModel
from .vectors import pair_vectors, training_vectors

# The kernel of this many pairs takes 3.2 GB.
MOST_PAIRS = 20_000
_GAMMA = 0.01
_PAIRS_PER_BLOCK = 1024


class SupportVectors(TextModel):
    """The logit is the decision function Σ_s w_s·exp(−γ·‖x − s‖²) + b."""

    fitted = ("support", "weights", "intercept")
    support: torch.Tensor  # [support vectors, 2 · width]
    weights: torch.Tensor  # [support vectors]
    intercept: torch.Tensor  # [1]

    def prepare(self, corpora: Sequence[Labelled]) -> None:
        vectors, is_causal = training_vectors(corpora, self.settings, MOST_PAIRS)
        # libsvm would work the kernel out an entry at a time, which is far slower than products of matrices.
        kernel = torch.empty(len(vectors), len(vectors), dtype=torch.float64)
        for rows, block in zip(kernel.split(_PAIRS_PER_BLOCK), vectors.split(_PAIRS_PER_BLOCK), strict=True):
            rows.copy_(_kernel(block, vectors))
        machine = SVC(C=self.settings.penalty, kernel="precomputed").fit(kernel.numpy(), is_causal)
        self.support = vectors[machine.support_]
        self.weights = torch.tensor(np.ravel(machine.dual_coef_), dtype=torch.float32)
        self.intercept = torch.tensor(machine.intercept_, dtype=torch.float32)

    def forward(self, batch: Sequence[TextExample]) -> torch.Tensor:
        blocks = pair_vectors(batch, self.settings).to(self.device).split(_PAIRS_PER_BLOCK)
        return torch.cat([_kernel(block, self.support) @ self.weights for block in blocks]) + self.intercept


def _kernel(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    return torch.cdist(left, right).square_().mul_(-_GAMMA).exp_()
