"""A trained classifier: scoring a corpus with it, saving it and loading it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ...data_contracts.errors import InputError
from .corpus import Corpus, pair_codes
from .examples import Example
from .metrics import Calibration
from .model import PairModel
from .saved import WEIGHTS_FILE, SavedClassifier


@dataclass(frozen=True)
class Classifier:
    model: PairModel[Any]
    calibration: Calibration
    threshold: float

    def predict(self, corpus: Corpus, among: np.ndarray) -> np.ndarray:
        """The probability of each of `candidates(corpus, among)`. No other tweet is read."""
        pairs, logits = pair_logits(self.model, self.model.examples(corpus, among))
        return self.calibration.probabilities(logits.numpy())[np.argsort(pair_codes(pairs))]

    def save_weights(self, folder: Path) -> None:
        save_file({name: value.contiguous() for name, value in self.model.learned().items()}, folder / WEIGHTS_FILE)

    @classmethod
    def load(cls, folder: Path, model: PairModel[Any], device: torch.device) -> Self:
        """`model` is an untrained one of the same settings."""
        saved = SavedClassifier.read(folder)
        try:
            model.restore(load_file(folder / WEIGHTS_FILE))
        except (SafetensorError, ValueError, RuntimeError) as error:
            raise InputError(f"The classifier in {folder} is damaged: {error}. Export it again.") from None
        return cls(model.to(device), Calibration(*saved.calibration), saved.threshold)


@torch.no_grad()
def pair_logits(model: PairModel[Any], examples: Iterable[Example]) -> tuple[np.ndarray, torch.Tensor]:
    """The examples' pairs [2, pairs] and their logits, without dropout, in the order of the model's batches."""
    model.eval()
    pairs, logits = [np.empty((2, 0), np.int64)], [torch.empty(0)]
    for batch in model.batches(examples):
        pairs.extend(example.pairs for example in batch)
        logits.append(model(batch).float().cpu())
    return np.hstack(pairs), torch.cat(logits)
