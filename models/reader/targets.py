"""Turns labelled posts into what the network should say of each word, event and pair, and measures its loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ...data_contracts.event_types import STATUSES, TYPES
from .network import BEGINS, INSIDE, OUTSIDE, Network, WordLogits
from .reading import Example, Span, overlap
from .words import Passage

_UNKNOWN = -100


@dataclass(frozen=True)
class Lesson:
    """One passage of a labelled post."""

    passage: Passage
    tags: np.ndarray  # [W, 5]: trigger, place, storm's name, type and status
    events: np.ndarray  # [E, 3]: the trigger's first word, and the thing's first and last
    links: list[tuple[int, int]]

    @property
    def pieces(self) -> int:
        return 2 + sum(len(word.pieces) for word in self.passage)


def words_in(passage: Passage, span: Span) -> list[int]:
    return [at for at, word in enumerate(passage, 1) if overlap(word.span, span)]


def lesson(example: Example, passage: Passage) -> Lesson:
    reading = example.reading
    tags = np.full((len(passage) + 1, 5), _UNKNOWN)
    if example.has_places:
        tags[1:, 1] = OUTSIDE
        for place in reading.places:
            _tag(tags[:, 1], words_in(passage, place))
    if example.storm_names is not None:
        tags[1:, 2] = [any(overlap(name, word.span) for name in example.storm_names) for word in passage]
    events, numbers = [], {}
    if example.has_events:
        tags[1:, 0] = OUTSIDE
        for number, event in enumerate(reading.events):
            words = words_in(passage, event.span)
            if not words or tags[words[0], 0] != OUTSIDE:
                continue
            _tag(tags[:, 0], words)
            tags[words, 3:] = TYPES.index(event.type), STATUSES.index(event.status)
            thing = (event.thing and words_in(passage, event.thing)) or [0]
            numbers[number] = len(events)
            events.append((words[0], thing[0], thing[-1]))
    links = [(numbers[p.cause], numbers[p.effect]) for p in reading.pairs if p.cause in numbers and p.effect in numbers]
    return Lesson(passage, tags, np.array(events, dtype=np.int64).reshape(-1, 3), links)


def loss(network: Network, words: WordLogits, lessons: Sequence[Lesson]) -> Tensor:
    """Summed over the batch, so that a batch's share of events does not change the weight of each."""
    device = words.vectors.device
    triggers, places, names, types, statuses = _padded([one.tags for one in lessons], _UNKNOWN, device).unbind(-1)
    total = _choice(words.triggers, triggers) + 0.7 * _choice(words.places, places)
    total += _choice(words.types, types, smoothing=0.02) + 0.7 * _choice(words.statuses, statuses)
    total += 0.3 * _yes_or_no(words.storm_names, names, names != _UNKNOWN)
    if not any(len(one.events) for one in lessons):
        return total

    firsts, starts, ends = _padded([one.events for one in lessons], 0, device).unbind(-1)
    events, is_event = network.read_events(words, firsts), firsts > 0
    for logits, right in ((events.thing_starts, starts), (events.thing_ends, ends)):
        total += 0.25 * _choice(logits, right.masked_fill(~is_event, _UNKNOWN))
    is_link = torch.zeros(events.links.shape)
    for row, one in enumerate(lessons):
        for cause, effect in one.links:
            is_link[row, cause, effect] = 1
    is_pair = is_event[:, :, None] & is_event[:, None] & (firsts[:, :, None] != firsts[:, None])
    return total + 1.5 * _yes_or_no(events.links, is_link.to(device), is_pair)


def _tag(tags: np.ndarray, words: list[int]) -> None:
    tags[words] = INSIDE
    tags[words[:1]] = BEGINS


def _padded(rows: Sequence[np.ndarray], fill: int, device: torch.device) -> Tensor:
    tensors = [torch.from_numpy(row) for row in rows]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=fill).to(device)


def _choice(logits: Tensor, right: Tensor, smoothing: float = 0.0) -> Tensor:
    return cross_entropy(logits.flatten(0, 1), right.flatten(), reduction="sum", label_smoothing=smoothing)


def _yes_or_no(logits: Tensor, right: Tensor, counts: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits[counts], right[counts].float(), reduction="sum")
