"""The additive noise model (Hoyer et al. 2008), with the dimensions of two triggers' vectors as its samples."""

import math
from collections.abc import Sequence

import torch

from ..cast.features import Standardising
from ..classifiers.examples import TextExample
from ..classifiers.model import TextModel
from .vectors import pair_vectors

NOISE_VARIANCE = 1.0
_MOST_DEVIATIONS = 5.0
_GRID_STEP = 0.5
_GRID_END = _MOST_DEVIATIONS + 2
_PAIRS_PER_BLOCK = 32


class AdditiveNoise(Standardising[TextExample], TextModel):
    """If x causes y, the residual of y on x is independent of x, and that of x on y depends on y. No label is read."""

    def forward(self, batch: Sequence[TextExample]) -> torch.Tensor:
        vectors = pair_vectors(batch, self.settings).to(self.device).unflatten(1, (2, -1))
        blocks = (block.unbind(1) for block in ((vectors - self.centre) / self.spread).split(_PAIRS_PER_BLOCK))
        return torch.cat([residual_dependence(y, x) - residual_dependence(x, y) for x, y in blocks])


def residual_dependence(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """n·HSIC between x and the residual of a Gaussian-process regression of y on x. Both are [pairs, n]."""
    inputs, y = _kernel_features(_standardised(x)), _standardised(y).unsqueeze(2)
    noise = NOISE_VARIANCE * torch.eye(inputs.shape[2], device=x.device)
    fitted = inputs @ torch.linalg.solve(inputs.mT @ inputs + noise, inputs.mT @ y)
    residuals = _kernel_features(_standardised((y - fitted).squeeze(2)))
    return ((inputs - inputs.mean(dim=1, keepdim=True)).mT @ residuals).square().sum(dim=(1, 2)) / x.shape[1]


def _standardised(samples: torch.Tensor) -> torch.Tensor:
    spread, centre = torch.std_mean(samples, dim=1, keepdim=True, correction=0)
    return ((samples - centre) / spread.clamp_min(1e-6)).clamp(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


def _kernel_features(samples: torch.Tensor) -> torch.Tensor:
    """Bumps on a grid, whose inner product is the kernel exp(−(a − b)² / 2). They spare an n × n matrix."""
    grid = torch.arange(-_GRID_END, _GRID_END + _GRID_STEP, _GRID_STEP, device=samples.device)
    # Further out, a product of two bumps would be a subnormal number, which is slow.
    distances = (samples.unsqueeze(2) - grid).square().clamp_max(30)
    return torch.exp(-distances) * math.sqrt(_GRID_STEP / math.sqrt(math.pi / 2))
