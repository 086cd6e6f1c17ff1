"""The one training loop (CaST's Algorithm 3): stopped early, calibrated and given its threshold on validation pairs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from sklearn.metrics import average_precision_score, roc_auc_score

from ...data_contracts.errors import InputError
from .classifier import Classifier
from .corpus import Labelled, pair_codes
from .examples import Example
from .metrics import Calibration, best_threshold
from .model import PairModel, warmup_then_decay

Tensors = dict[str, torch.Tensor]
# Tensors and plain values, from which training goes on as if it had never stopped.
Checkpoint = Mapping[str, Any]

_MOST_GRADIENT_NORM = 1.0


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
    # Empty for a model that is fitted in one go.
    curve: tuple[Epoch, ...]
    best_epoch: int
    pairs: int
    links: int
    validation_average_precision: float


@dataclass
class Split:
    """Examples, with their candidates' labels and whether each candidate belongs to the split."""

    is_causal: dict[Example, np.ndarray] = field(default_factory=dict)
    counted: dict[Example, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, model: PairModel[Any], corpora: Sequence[Labelled], name: str) -> "Split":
        split = cls()
        for labelled in corpora:
            among = labelled.splits == name
            # In a window, training and unlabelled tweets are context for validation; never the other way round.
            context = among | np.isin(labelled.splits, ["train", ""]) if model.settings.kind.reads_windows else among
            links = set(pair_codes(labelled.links).tolist())
            for example in model.examples(labelled.corpus, context):
                counted = among[labelled.corpus.event_tweets[example.pairs[0]]]
                if counted.any():
                    split.is_causal[example] = np.array([code in links for code in pair_codes(example.pairs).tolist()])
                    split.counted[example] = counted
        return split

    def labels(self, batch: Sequence[Example]) -> np.ndarray:
        return np.concatenate([self.is_causal[example] for example in batch])

    def own(self, batch: Sequence[Example]) -> np.ndarray:
        return np.concatenate([self.counted[example] for example in batch])

    @torch.no_grad()
    def judged(self, model: PairModel[Any]) -> tuple[torch.Tensor, torch.Tensor]:
        """The labels of the split's own pairs, and the model's logits."""
        model.eval()
        batches = list(model.batches(self.is_causal))
        examples = [example for batch in batches for example in batch]
        counted = self.own(examples)
        logits = torch.cat([model(batch).float().cpu() for batch in batches])
        return torch.from_numpy(self.labels(examples)[counted]), logits[counted]


def train(
    build: Callable[[], PairModel[Any]],
    corpora: Sequence[Labelled],
    seed: int,
    device: torch.device,
    resume: Checkpoint | None = None,
    on_epoch: Callable[[Checkpoint], None] = lambda _: None,
    on_progress: Callable[[float, int], None] = lambda *_: None,
    start: Tensors | None = None,
) -> Training:
    """Training and validation must each hold causal pairs and others. Test tweets play no part."""
    torch.manual_seed(seed)
    model = build()
    model.prepare(corpora)
    if start:
        model.restore(start)
    model.to(device)
    validation = Split.of(model, corpora, "validation")
    counts = np.bincount(np.concatenate([labelled.training_pairs()[1] for labelled in corpora]), minlength=2)

    curve: Sequence[Epoch] = ()
    if optimizer := model.optimizer():
        class_weights = torch.tensor(counts.sum() / (2 * counts), dtype=torch.float32)
        descent = Descent(model, optimizer, Split.of(model, corpora, "train"), validation, class_weights, seed)
        if resume:
            descent.resume(resume)
        model.set_learning(True)
        while len(descent.curve) < descent.last_epoch:
            descent.run_epoch(on_progress)
            on_epoch(descent.checkpoint())
        model.set_learning(False)
        model.restore(descent.best)
        curve, (truth, logits) = descent.curve, descent.best_judged
    else:
        truth, logits = validation.judged(model)

    calibration = Calibration.fit(truth.numpy(), logits.numpy())
    threshold = best_threshold(truth.numpy(), calibration.probabilities(logits.numpy()))
    classifier = Classifier(model, calibration, threshold)
    precision = float(average_precision_score(truth.numpy(), logits.numpy()))
    return Training(classifier, tuple(curve), _best_epoch(curve), int(counts.sum()), int(counts[1]), precision)


@dataclass
class Descent:
    """Gradient descent, an epoch at a time."""

    model: PairModel[Any]
    optimizer: torch.optim.Optimizer
    training: Split
    validation: Split
    class_weights: torch.Tensor
    seed: int
    steps: int = 0
    curve: list[Epoch] = field(default_factory=list)
    best: Tensors = field(default_factory=dict)
    # The validation pairs' labels, and their logits under the best weights.
    best_judged: Sequence[torch.Tensor] = ()

    def __post_init__(self) -> None:
        self._rates = [group["lr"] for group in self.optimizer.param_groups]
        self._weights = [p for p in self.model.parameters() if p.requires_grad]
        self._average = [p.detach().clone() for p in self._weights] if self.model.averaged_steps > 1 else []

    @property
    def last_epoch(self) -> int:
        return min(_best_epoch(self.curve) + self.model.settings.patience, self.model.settings.max_epochs)

    def run_epoch(self, on_progress: Callable[[float, int], None]) -> None:
        number = len(self.curve) + 1
        # Seeded afresh, so that an epoch is the same whether or not the ones before it ran in this process.
        torch.manual_seed(self.seed * 100_003 + number)
        training_loss = self._descend(on_progress)
        self._swap_with_average()
        truth, logits = self.validation.judged(self.model)
        if not logits.isfinite().all():
            raise InputError(f"Training diverged in epoch {number}. Lower the classifier's learning_rate.")
        loss = self.model.loss(self.class_weights)(logits, truth).mean().item()
        ranking = (float(metric(truth.numpy(), logits.numpy())) for metric in (roc_auc_score, average_precision_score))
        self.curve.append(Epoch(number, training_loss, loss, *ranking))
        if _best_epoch(self.curve) == number:
            self.best = {name: value.clone() for name, value in self.model.learned().items()}
            self.best_judged = (truth, logits)
        self._swap_with_average()

    def checkpoint(self) -> Checkpoint:
        return {
            "weights": self.model.learned(),
            "average": self._average,
            "best": self.best,
            "best_judged": self.best_judged,
            "optimizer": self.optimizer.state_dict(),
            "steps": self.steps,
            "curve": [asdict(epoch) for epoch in self.curve],
        }

    def resume(self, checkpoint: Checkpoint) -> None:
        self.model.restore(checkpoint["weights"])
        self.optimizer.load_state_dict(checkpoint["optimizer"])
        self._average = [value.to(self.model.device) for value in checkpoint["average"]]
        self.best, self.best_judged, self.steps = checkpoint["best"], checkpoint["best_judged"], checkpoint["steps"]
        self.curve = [Epoch(**epoch) for epoch in checkpoint["curve"]]

    def _descend(self, on_progress: Callable[[float, int], None]) -> float:
        model, device = self.model.train(), self.model.device
        batches = list(model.batches(self.training.is_causal))
        if most := model.settings.pairs_per_epoch:
            batches = batches[: -(-most // model.settings.batch_size)]
        labels = [torch.from_numpy(self.training.labels(batch)).to(device) for batch in batches]
        owns = [torch.from_numpy(self.training.own(batch)).to(device) for batch in batches]
        pairs, of_logits = int(sum(own.sum() for own in owns)), model.loss(self.class_weights.to(device))
        total = torch.zeros((), device=device)
        for done, (batch, is_causal, own) in enumerate(zip(batches, labels, owns, strict=True), start=1):
            loss = model.losses(batch, is_causal, of_logits)[own].sum()
            self.optimizer.zero_grad()
            # Dividing by the mean batch keeps a pair in a small batch from outweighing one in a large batch.
            (loss * len(batches) / pairs).backward()
            self._step(len(batches) * model.settings.max_epochs)
            total += loss.detach()
            on_progress(len(self.curve) + done / len(batches), self.last_epoch)
        return total.item() / pairs

    @torch.no_grad()
    def _step(self, all_steps: int) -> None:
        for group, rate in zip(self.optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * warmup_then_decay(self.steps, all_steps, self.model.warmup_share)
        torch.nn.utils.clip_grad_norm_(self._weights, _MOST_GRADIENT_NORM)
        self.optimizer.step()
        self.steps += 1
        # The average forgets the first, untrained steps quickly.
        share = max(1 / self.model.averaged_steps, 9 / (8 + self.steps))
        for average, weight in zip(self._average, self._weights, strict=False):
            average.lerp_(weight, share)

    def _swap_with_average(self) -> None:
        for i, average in enumerate(self._average):
            self._average[i], self._weights[i].data = self._weights[i].data, average


def _best_epoch(curve: Sequence[Epoch]) -> int:
    """The paper stops on the loss, which overconfidence raises while the ranking is still improving."""
    return max(curve, key=lambda epoch: epoch.validation_average_precision).epoch if curve else 0
