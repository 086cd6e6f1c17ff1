"""Trains the miner's network."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from tokenizers import Encoding
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ..hardware import fast_dtype
from .network import CAUSE_BEGINS, EFFECT_BEGINS, OUTSIDE, Base, Network
from .statements import SIGNS, STATUSES, Sign, Status

Span = tuple[int, int]
_BATCH_PIECES = 768
_RATE, _HEAD_RATE, _WARMUP_SHARE = 2.5e-4, 1e-3, 0.06
_MASKED_SHARE = 0.08
_IGNORED = -100


@dataclass(frozen=True)
class Marked:
    """One cue's statement, in characters of its sentence."""

    cue: Span
    causes: Sequence[Span]
    effects: Sequence[Span]
    # None where the labels do not say.
    sign: Sign | None
    status: Status | None


@dataclass(frozen=True)
class Example:
    text: str
    marked: Sequence[Marked]


@dataclass(frozen=True)
class _Lesson:
    pieces: list[int]
    # By the cue's first piece: each piece's tag, the sign and the status.
    cues: dict[int, tuple[list[int], int, int]]


def train(network: Network, base: Base, epochs: Sequence[Sequence[Example]], seed: int = 0) -> Iterator[float]:
    """Gives each epoch's loss as it ends."""
    chance, device = random.Random(seed), network.positions.device
    torch.manual_seed(seed)
    groups = [
        {"params": [weight], "rate": _rate(name), "weight_decay": 0.05 * (weight.ndim > 1)}
        for name, weight in network.named_parameters()
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    for epoch, examples in enumerate(epochs):
        batches, total = _batches([_lesson(one, base.passages(one.text)[0]) for one in examples], chance), 0.0
        network.train()
        for done, lessons in enumerate(batches):
            with torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16):
                loss = _loss(network, base, lessons, chance)
            optimizer.zero_grad()
            loss.backward()
            progress = (epoch + (done + 0.5) / len(batches)) / len(epochs)
            for group in optimizer.param_groups:
                group["lr"] = group["rate"] * min(progress / _WARMUP_SHARE, (1 - progress) / (1 - _WARMUP_SHARE))
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            total += loss.item() / len(batches)
        network.eval()
        yield total


def _rate(name: str) -> float:
    part = name.partition(".")[0]
    return {"positions": _RATE / 2, "norm": _RATE / 2, "lower": 0.8 * _RATE, "upper": 1.4 * _RATE}.get(part, _HEAD_RATE)


def _lesson(example: Example, passage: Encoding) -> _Lesson:
    def within(span: Span) -> list[int]:
        return [at for at, (start, end) in enumerate(passage.offsets) if start < span[1] and end > span[0]]

    cues = {}
    for marked in example.marked:
        tags = [OUTSIDE] * len(passage.ids)
        for spans, begins in ((marked.causes, CAUSE_BEGINS), (marked.effects, EFFECT_BEGINS)):
            for span in spans:
                for number, at in enumerate(within(span)):
                    tags[at] = begins + (number > 0)
        sign = SIGNS.index(marked.sign) if marked.sign else _IGNORED
        for at in within(marked.cue)[:1]:
            cues.setdefault(at, (tags, sign, STATUSES.index(marked.status) if marked.status else _IGNORED))
    return _Lesson(passage.ids, cues)


def _batches(lessons: list[_Lesson], chance: random.Random) -> list[list[_Lesson]]:
    batches: list[list[_Lesson]] = [[]]
    for lesson in sorted(lessons, key=lambda one: len(one.pieces) + 3 * chance.random()):
        if (len(batches[-1]) + 1) * len(lesson.pieces) > _BATCH_PIECES:
            batches.append([])
        batches[-1].append(lesson)
    return chance.sample(batches, len(batches))


def _loss(network: Network, base: Base, lessons: Sequence[_Lesson], chance: random.Random) -> torch.Tensor:
    device, mask = network.positions.device, base.tokenizer.token_to_id("[MASK]") or 0
    blurred = [
        [
            mask if at not in one.cues and chance.random() < _MASKED_SHARE else piece
            for at, piece in enumerate(one.pieces)
        ]
        for one in lessons
    ]
    vectors, lengths = base.batch(blurred, device)
    states, cue_logits = network.read(vectors, lengths)
    cues = [(row, at, *labels) for row, one in enumerate(lessons) for at, labels in one.cues.items()]
    is_cue, is_piece = torch.zeros_like(cue_logits), torch.arange(states.shape[1], device=device) < lengths[:, None]
    loss = 0 * cue_logits.sum()
    if cues:
        padded = [(row, at, tags + [_IGNORED] * (states.shape[1] - len(tags)), *rest) for row, at, tags, *rest in cues]
        rows, at, tags, signs, statuses = (torch.tensor(part, device=device) for part in zip(*padded, strict=True))
        is_cue[rows, at] = 1
        logits = network.read_cues(states, lengths, rows, at)
        loss = 0.5 * cross_entropy(logits.tags.flatten(0, 1), tags.flatten(), reduction="sum")
        loss += cross_entropy(logits.signs, signs, reduction="sum")
        loss += cross_entropy(logits.statuses, statuses, reduction="sum")
    loss += 2 * binary_cross_entropy_with_logits(cue_logits[is_piece], is_cue[is_piece], reduction="sum")
    return loss / _BATCH_PIECES
