"""The interface of every classifier of event pairs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ...data_contracts.experiment.classifiers import Settings
from .corpus import Corpus, Labelled
from .examples import Example, TextExample, blocks, like_length_batches, tweet_examples
from .tokens import visible_length

E = TypeVar("E", bound=Example)
# From logits, and whether their pairs are causal, to each pair's loss.
Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]

_SCORING_BATCH = 32


class Learner(nn.Module):
    """A network that may hold a pretrained encoder, of which only the trained part is saved."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("_whereabouts", torch.empty(0), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.get_buffer("_whereabouts").device

    def set_learning(self, is_learning: bool) -> None:
        for module in self.modules():
            if hasattr(module, "is_learning"):
                module.is_learning = is_learning  # pyright: ignore[reportArgumentType]

    def learned(self) -> dict[str, torch.Tensor]:
        """Every persistent buffer, and every parameter that is not frozen."""
        frozen = {name for name, p in self.named_parameters(remove_duplicate=False) if not p.requires_grad}
        return {name: value for name, value in self.state_dict().items() if name not in frozen}

    def restore(self, tensors: Mapping[str, torch.Tensor]) -> None:
        """Buffers take the stored shapes, since a fitted forest or word list has no size known in advance."""
        if wrong := tensors.keys() ^ self.learned().keys():
            raise ValueError(f"its weights do not match its settings, at {min(wrong)}")
        for name, _ in list(self.named_buffers()):
            if name in tensors:
                owner, _, attribute = name.rpartition(".")
                setattr(self.get_submodule(owner), attribute, torch.empty_like(tensors[name], device=self.device))
        self.load_state_dict(tensors, strict=False)


class PairModel(Learner, Generic[E]):
    """Gives one logit for each ordered pair of events in a tweet. Training calibrates it afterwards."""

    # Validation uses a moving average of the weights over about this many steps.
    averaged_steps = 1
    # The learning rate rises over this share of all steps and then falls to zero; at 0 it is constant.
    warmup_share = 0.0
    # The names of the buffers that `prepare` fills.
    fitted: tuple[str, ...] = ()
    # Scoring holds one block of examples at a time, or else sorts them all by size.
    scores_in_blocks = True

    def __init__(self, settings: Settings, encoder: Path | None) -> None:
        """`encoder` is the folder of the encoder's files, for a model whose settings name one."""
        super().__init__()
        self.settings = settings
        for name in self.fitted:
            self.register_buffer(name, torch.empty(0))

    def prepare(self, corpora: Sequence[Labelled]) -> None:
        """Learns, from the training split alone, what needs no gradient. It is kept in buffers."""

    def examples(self, corpus: Corpus, among: np.ndarray) -> Iterable[E]:
        """Covers each candidate of the marked tweets once, and reads no other tweet."""
        raise NotImplementedError

    def size_of(self, example: E) -> int:
        """The length to which it would have the others of its batch padded."""
        raise NotImplementedError

    def batches(self, examples: Iterable[E]) -> Iterable[Sequence[E]]:
        """Of like size. Shuffled, by torch's generator, where the model is in training mode."""
        if self.training:
            return like_length_batches(examples, self.size_of, self.settings.batch_size, shuffle=True)
        in_turn = blocks(examples) if self.scores_in_blocks else [examples]
        return (batch for block in in_turn for batch in like_length_batches(block, self.size_of, _SCORING_BATCH))

    def forward(self, batch: Sequence[E]) -> torch.Tensor:
        """Logits [pairs], in the order of the examples and of their `pairs`."""
        raise NotImplementedError

    def loss(self, class_weights: torch.Tensor) -> Loss:
        gamma = self.settings.focal_gamma if "focal_gamma" in self.settings.kind.keys else 0
        return partial(focal_loss, class_weights=class_weights, gamma=gamma)

    def losses(self, batch: Sequence[E], is_causal: torch.Tensor, loss: Loss) -> torch.Tensor:
        """The training loss of each pair. Override it for a loss that needs more than the logits."""
        return loss(self(batch), is_causal)

    def optimizer(self) -> torch.optim.Optimizer | None:
        """None for a model that `prepare` fits whole."""
        trained = [p for p in self.parameters() if p.requires_grad]
        return torch.optim.Adam(trained, self.settings.learning_rate, fused=True) if trained else None


class TextModel(PairModel[TextExample]):
    """A model that reads each tweet by itself."""

    scores_in_blocks = False

    def examples(self, corpus: Corpus, among: np.ndarray) -> Iterable[TextExample]:
        return tweet_examples(corpus, among)

    def size_of(self, example: TextExample) -> int:
        return visible_length(example.text)


def focal_loss(
    logits: torch.Tensor, is_causal: torch.Tensor, class_weights: torch.Tensor, gamma: float
) -> torch.Tensor:
    """CaST's Equation 8, for each pair: −α_t·(1 − p_t)^γ·log p_t."""
    surprise = functional.binary_cross_entropy_with_logits(logits, is_causal.float(), reduction="none")
    # For γ below 1 the power has no gradient at 0.
    doubt = (-torch.expm1(-surprise)).clamp_min(1e-12)
    return class_weights[is_causal.long()] * doubt**gamma * surprise


def warmup_then_decay(step: int, steps: int, warmup_share: float) -> float:
    """The share of the full learning rate at a step."""
    if not warmup_share:
        return 1.0
    rising = max(1.0, warmup_share * steps)
    return max(0.0, min((step + 1) / rising, (steps - step) / max(1.0, steps - rising)))
