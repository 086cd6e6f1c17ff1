"""Reads texts with a trained network, in batches of like length."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .base import Base
from .calibration import Calibration
from .decoding import LEAST_PLACE, Draft, best_things, joined, tagged_runs
from .network import Network
from .reading import Reading, Span
from .targets import words_in
from .words import Passage

_BATCH_PIECES = {"cpu": 256, "cuda": 16_384}
# Bounds the memory of a passage's pairs, whatever the text.
_MOST_EVENTS = 16
_TEXTS_AT_ONCE = 4096

# A text's triggers where labels give them, and None where the reader is to find them.
Given = Sequence[Span] | None


@contextmanager
def a_batch_a_core() -> Iterator[Callable[..., Iterator[Any]]]:
    """The matrices are too small for cores to share one batch well."""
    cores = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield pool.map
    finally:
        torch.set_num_threads(cores)


@dataclass
class Reader:
    network: Network
    base: Base
    calibration: Calibration = field(default_factory=Calibration)
    layers: Callable[[Tensor, Tensor], Tensor] | None = None

    def read(self, texts: Sequence[str], triggers: Sequence[Given] | None = None) -> Iterator[Reading]:
        """One reading a text, in order. With given triggers, it has one event for each of them, in their order."""
        triggers = triggers or [None] * len(texts)
        for text, given, drafts in zip(texts, triggers, self.drafts(texts, triggers), strict=True):
            yield joined(text, given, drafts, self.calibration)

    def drafts(self, texts: Sequence[str], triggers: Sequence[Given]) -> Iterator[list[Draft]]:
        """Those of each text's passages, not yet calibrated."""
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            some = slice(first, first + _TEXTS_AT_ONCE)
            cut = [self.base.vocabulary.passages(text) for text in texts[some]]
            work = [(one, given) for passages, given in zip(cut, triggers[some], strict=True) for one in passages]
            batches = list(self._batches([passage for passage, _ in work]))
            with a_batch_a_core() if self.layers else nullcontext(map) as mapping:
                drafted = list(mapping(self._draft, [[work[at] for at in batch] for batch in batches]))
            done = dict(zip(chain(*batches), chain(*drafted), strict=True))
            in_order = (done[at] for at in range(len(work)))
            yield from ([next(in_order) for _ in passages] for passages in cut)

    def _batches(self, passages: list[Passage]) -> Iterator[list[int]]:
        lengths = [2 + sum(len(word.pieces) for word in passage) for passage in passages]
        most = _BATCH_PIECES[self.network.positions.device.type]
        batch: list[int] = []
        for at in np.argsort(lengths, kind="stable").tolist():
            if (len(batch) + 1) * lengths[at] > most:
                yield batch
                batch = []
            batch.append(at)
        if batch:
            yield batch

    @torch.inference_mode()
    def _draft(self, work: list[tuple[Passage, Given]]) -> list[Draft]:
        device = self.network.positions.device
        words = self.network.read_words(self.base.batch([passage for passage, _ in work], device), self.layers)
        triggers, places, types, statuses = (
            logits.softmax(-1).cpu().numpy() for logits in (words.triggers, words.places, words.types, words.statuses)
        )
        is_name = (words.storm_names > 0).cpu().numpy()

        runs = []
        for row, (passage, given) in enumerate(work):
            if given is None:
                found = sorted(tagged_runs(triggers[row], len(passage)), key=lambda run: triggers[row, run[0], 0])
                runs.append(dict(enumerate(sorted(found[:_MOST_EVENTS]))))
            else:
                covered = {number: words_in(passage, span) for number, span in enumerate(given)}
                runs.append({number: (at[0], at[-1]) for number, at in covered.items() if at})
        firsts = torch.zeros(len(work), max(1, *map(len, runs)), dtype=torch.int64)
        for row, found in enumerate(runs):
            firsts[row, : len(found)] = torch.tensor([first for first, _ in found.values()])
        firsts = firsts.to(device)
        events = self.network.read_events(words, firsts)
        links, things = events.links.cpu().numpy(), best_things(events.thing_starts, events.thing_ends, firsts)

        drafts = []
        for row, ((passage, given), found) in enumerate(zip(work, runs, strict=True)):
            at, count = [first for first, _ in found.values()], len(found)
            drafts.append(
                Draft(
                    words=[word.span for word in passage],
                    triggers=found,
                    is_trigger=1 - triggers[row, at, 0] if given is None else np.ones(count),
                    types=types[row, at],
                    statuses=statuses[row, at],
                    things=things[row][:count],
                    links=links[row, :count, :count],
                    places=tagged_runs(places[row], len(passage), LEAST_PLACE),
                    storm_names=(is_name[row, 1 : len(passage) + 1].nonzero()[0] + 1).tolist(),
                )
            )
        return drafts
