"""Trains the reader's network, an epoch at a time."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from ...data_contracts.errors import InputError
from ..hardware import fast_dtype
from .base import Base
from .network import LAYERS, Network
from .reading import Example
from .targets import Lesson, lesson, loss
from .variation import blurred, with_other_storms

_BATCH_PIECES = 1024
_WARMUP_SHARE = 0.06
# Each layer learns this much as fast as the one above it, and the new heads several times as fast as the top one.
_LAYER_DECAY, _HEAD_BOOST = 0.93, 4
# A type that this share of the posts have is seen once an epoch.
_USUAL_SHARE = 0.02
_BARE, _WITH_LINKS, _MOST_REPEATS = 0.5, 0.9, 2.0


@dataclass
class Course:
    network: Network
    base: Base
    examples: Sequence[Example]
    epochs: int
    learning_rate: float
    seed: int = 0
    # How often each example is seen in an epoch, on average. With none, once.
    repeats: Sequence[float] = ()
    epochs_done: int = 0

    def __post_init__(self) -> None:
        groups = [
            {"params": [weight], "share": _share_of_rate(name), "weight_decay": 0.05 * (weight.ndim > 1)}
            for name, weight in self.network.named_parameters()
        ]
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def run_epoch(self, on_progress: Callable[[float], None] = lambda _: None) -> float:
        """Returns the mean loss of a post."""
        # Seeded afresh, so that an epoch is the same whether or not the ones before it ran in this process.
        seed = self.seed * 100_003 + self.epochs_done
        torch.manual_seed(seed)
        batches = self._batches(random.Random(seed))
        device = self.network.positions.device
        dtype, total = fast_dtype(device), torch.zeros((), device=device)
        self.network.train()
        for done, lessons in enumerate(batches):
            with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
                words = self.network.read_words(self.base.batch([one.passage for one in lessons], device))
                summed = loss(self.network, words, lessons)
            self._optimizer.zero_grad()
            (summed / _BATCH_PIECES).backward()
            self._step((self.epochs_done + (done + 0.5) / len(batches)) / self.epochs)
            total += summed.detach()
            on_progress(self.epochs_done + (done + 1) / len(batches))
        self.network.eval()
        self.epochs_done += 1
        if not total.isfinite():
            raise InputError(f"Training diverged in epoch {self.epochs_done}. Lower the classifier's learning_rate.")
        return total.item() / sum(map(len, batches))

    def checkpoint(self) -> dict[str, Any]:
        state = {"weights": self.network.state_dict(), "optimizer": self._optimizer.state_dict()}
        return state | {"epochs_done": self.epochs_done}

    def resume(self, checkpoint: Mapping[str, Any]) -> None:
        self.network.load_state_dict(checkpoint["weights"])
        self._optimizer.load_state_dict(checkpoint["optimizer"])
        self.epochs_done = checkpoint["epochs_done"]

    def _step(self, progress: float) -> None:
        rate = self.learning_rate * min(progress / _WARMUP_SHARE, (1 - progress) / (1 - _WARMUP_SHARE))
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group["share"]
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self._optimizer.step()

    def _batches(self, chance: random.Random) -> list[list[Lesson]]:
        vocabulary = self.base.vocabulary
        repeats = [int(times + chance.random()) for times in self.repeats] or [1] * len(self.examples)
        drawn = (example for example, times in zip(self.examples, repeats, strict=True) for _ in range(times))
        varied = (with_other_storms(example, chance) for example in drawn)
        lessons = [
            lesson(example, blurred(passage, vocabulary, chance))
            for example in varied
            for passage in vocabulary.passages(example.reading.text)
        ]
        chance.shuffle(lessons)
        batches = list(_of_like_length(lessons))
        chance.shuffle(batches)
        return batches


def repeats_by_rarity(examples: Sequence[Example]) -> list[float]:
    """Real posts are mostly of a few types. Those with rare ones are seen more often, and bare ones less."""
    posts = Counter(kind for example in examples for kind in {event.type for event in example.reading.events})
    weights = {kind: (_USUAL_SHARE * len(examples) / count) ** 0.5 for kind, count in posts.items()}
    readings = (example.reading for example in examples)
    return [
        min(_MOST_REPEATS, max([_WITH_LINKS if reading.pairs else _BARE, *(weights[e.type] for e in reading.events)]))
        for reading in readings
    ]


def _of_like_length(lessons: list[Lesson]) -> Iterator[list[Lesson]]:
    batch: list[Lesson] = []
    for one in sorted(lessons, key=lambda one: one.pieces):
        if (len(batch) + 1) * one.pieces > _BATCH_PIECES:
            yield batch
            batch = []
        batch.append(one)
    if batch:
        yield batch


def _share_of_rate(name: str) -> float:
    part, _, rest = name.partition(".")
    if part == "layers":
        return _LAYER_DECAY ** (LAYERS - 1 - int(rest.partition(".")[0]))
    return _LAYER_DECAY**LAYERS if part in ("positions", "norm") else _HEAD_BOOST
