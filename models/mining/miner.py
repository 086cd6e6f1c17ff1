"""Finds sentences' statements with a trained network, in batches of like length."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, product
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Encoding

from ..reader.reader import a_batch_a_core
from ..reader.weights import unpacked
from .network import CAUSE_BEGINS, EFFECT_BEGINS, IN_CAUSE, IN_EFFECT, OUTSIDE, TAGS, Base, Network
from .statements import READY_WEIGHTS, SIGNS, STATUSES, Statement

_BATCH_PIECES = {"cpu": 384, "cuda": 16_384}
_LEAST_CUE = 0.2
_MOST_CUES = _MOST_ENDS = 12
# What it costs for one word's tag to follow another's: a span goes on only from its own start.
_STEPS = np.zeros((len(TAGS), len(TAGS)))
_STEPS[[OUTSIDE, EFFECT_BEGINS, IN_EFFECT], IN_CAUSE] = _STEPS[[OUTSIDE, CAUSE_BEGINS, IN_CAUSE], IN_EFFECT] = -np.inf
Work = tuple[str, Encoding]


class Miner:
    def __init__(self, base: Base, network: Network) -> None:
        self._base, self._network, self._device = base, network, network.positions.device
        self._lower = self._upper = None
        if self._device.type == "cpu":
            from ..reader.quantised import QuantisedLayers

            self._lower, self._upper = QuantisedLayers(network.lower), QuantisedLayers(network.upper)

    @classmethod
    def ready(cls, encoder: Path, device: torch.device) -> "Miner":
        return cls(Base(encoder), unpacked(load_file(READY_WEIGHTS), Network()).to(device))

    def mine(self, texts: Sequence[str]) -> list[list[Statement]]:
        """For each plain sentence, its statements of every status."""
        cut = [self._base.passages(text) for text in texts]
        work = [(text, passage) for text, passages in zip(texts, cut, strict=True) for passage in passages]
        batches: list[list[int]] = []
        for at in sorted(range(len(work)), key=lambda at: len(work[at][1])):
            if not batches or (len(batches[-1]) + 1) * len(work[at][1]) > _BATCH_PIECES[self._device.type]:
                batches.append([])
            batches[-1].append(at)
        with a_batch_a_core() if self._lower else nullcontext(map) as mapping:
            mined = list(mapping(self._mine, [[work[at] for at in batch] for batch in batches]))
        done = dict(zip(chain(*batches), chain(*mined), strict=True))
        in_order = (done[at] for at in range(len(work)))
        return [_distinct([one for _ in passages for one in next(in_order)]) for passages in cut]

    @torch.inference_mode()
    def _mine(self, work: list[Work]) -> list[list[Statement]]:
        vectors, lengths = self._base.batch([passage.ids for _, passage in work], self._device)
        states, logits = self._network.read(vectors, lengths, self._lower)
        is_cue, words = logits.sigmoid().cpu().numpy(), [_words(passage) for _, passage in work]
        cues = [
            (row, at)
            for row, spans in enumerate(words)
            for at in sorted((at for at in spans if is_cue[row, at] >= _LEAST_CUE), key=is_cue[row].item)[-_MOST_CUES:]
        ]
        found: list[list[Statement]] = [[] for _ in work]
        if not cues:
            return found
        rows, places = torch.tensor(cues, device=self._device).T
        read = self._network.read_cues(states, lengths, rows, places, self._upper)
        for (row, at), tags, signs, statuses in zip(
            cues, *(one.softmax(-1).cpu().numpy() for one in read), strict=True
        ):
            text, spans = work[row][0], words[row]
            ends = [
                list(_ends(text, [*spans.values()], tags[[*spans]], role)) for role in (CAUSE_BEGINS, EFFECT_BEGINS)
            ]
            kind = SIGNS[signs.argmax()], STATUSES[statuses.argmax()], text[slice(*spans[at])]
            sure = float(is_cue[row, at] * signs.max() * statuses.max())
            found[row] += [
                Statement(cause, effect, *kind, round(sure * is_cause * is_effect, 4))
                for (cause, is_cause), (effect, is_effect) in product(*(some[:_MOST_ENDS] for some in ends))
            ]
        return found


def _words(passage: Encoding) -> dict[int, tuple[int, int]]:
    """Each word's characters, by its first piece."""
    firsts: dict[int, int] = {}
    spans: dict[int, tuple[int, int]] = {}
    for at, (word, (start, end)) in enumerate(zip(passage.word_ids, passage.offsets, strict=True)):
        if word is not None:
            first = firsts.setdefault(word, at)
            spans[first] = (spans.get(first, (start, end))[0], end)
    return spans


def _ends(text: str, words: list[tuple[int, int]], tags: np.ndarray, begins: int) -> Iterator[tuple[str, float]]:
    """Each span of one role, and how sure it is that its words have that role."""
    path = [*_likeliest(np.log(tags + 1e-9)), OUTSIDE]
    for first in (at for at, tag in enumerate(path) if tag == begins):
        after = next(at for at in range(first + 1, len(path)) if path[at] != begins + 1)
        span = text[words[first][0] : words[after - 1][1]].strip(" ,;:.–-")
        if any(map(str.isalpha, span)):
            yield span, float(tags[first:after, begins : begins + 2].sum(-1).mean())


def _likeliest(scores: np.ndarray) -> list[int]:
    best, came_from = _STEPS[OUTSIDE] + scores[0], []
    for score in scores[1:]:
        ways = best[:, None] + _STEPS
        came_from.append(ways.argmax(0))
        best = ways.max(0) + score
    path = [int(best.argmax())]
    for before in reversed(came_from):
        path.append(int(before[path[-1]]))
    return path[::-1]


def _distinct(statements: list[Statement]) -> list[Statement]:
    surest = sorted(statements, key=lambda one: one.probability or 0)
    return list({(one.cause, one.effect): one for one in surest if one.cause != one.effect}.values())[::-1]
