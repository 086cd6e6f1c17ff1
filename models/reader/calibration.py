"""Turns the network's logits into probabilities that mean what they say."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# Keeps a handful of validation posts from moving a curve far from the one that it replaces.
_PULL = 2.0


@dataclass(frozen=True)
class Curve:
    """A logistic regression on a few logits."""

    weights: tuple[float, ...]
    bias: float = 0.0

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -(logits @ np.array(self.weights) + self.bias)))

    def refitted(self, logits: np.ndarray, is_right: np.ndarray) -> Self:
        from scipy.optimize import minimize

        start = np.array([*self.weights, self.bias])
        signed = np.column_stack([logits, np.ones(len(logits))]) * np.where(is_right, 1, -1)[:, None]
        fitted = minimize(lambda at: np.logaddexp(0, -signed @ at).sum() + _PULL * ((at - start) ** 2).sum(), start).x
        return type(self)(tuple(fitted[:-1].round(4).tolist()), round(float(fitted[-1]), 4))


@dataclass(frozen=True)
class Calibration:
    # On the logit of the trigger, its type and its status together.
    event: Curve = Curve((1.0, 0.0, 0.0))
    # On the logits of the link, and of the less and the more certain of its triggers.
    link: Curve = Curve((1.0, 0.0, 0.0))
    # For triggers that labels give, and that are therefore not in doubt.
    given_link: Curve = Curve((1.0,))
    # The least probability of a link that counts.
    threshold: float = 0.5
