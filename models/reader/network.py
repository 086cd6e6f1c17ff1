"""The reader's network: a BERT encoder over pieces, with heads over words, events and pairs of events.

Shapes: B passages, T pieces, W words (the first stands for "none"), E events, H the encoder's width.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ...data_contracts.event_types import STATUSES, TYPES
from .words import PASSAGE_PIECES, Passage, Shape, Vocabulary

WIDTH, LAYERS, HEADS, INNER_WIDTH, EPSILON = 384, 12, 12, 1536, 1e-12
OUTSIDE, BEGINS, INSIDE = range(3)
_PAIR_WIDTH = 192
_FARTHEST = 24
_NEVER = -1e4


@dataclass(frozen=True)
class Batch:
    vectors: Tensor  # [B, T, H], the base encoder's own embeddings
    shapes: Tensor  # [B, T]
    word_of: Tensor  # [B, T], or -1 for the closing piece and for padding
    lengths: Tensor  # [B]

    @classmethod
    def of(
        cls, passages: Sequence[Passage], vocabulary: Vocabulary, embeddings: Tensor, device: torch.device
    ) -> "Batch":
        lengths = [2 + sum(len(word.pieces) for word in passage) for passage in passages]
        pieces, shapes, word_of = (np.full((len(passages), max(lengths)), fill) for fill in (vocabulary.end, 0, -1))
        for row, (passage, length) in enumerate(zip(passages, lengths, strict=True)):
            pieces[row, : length - 1] = [vocabulary.start, *(piece for word in passage for piece in word.pieces)]
            shapes[row, 1 : length - 1] = [word.shape for word in passage for _ in word.pieces]
            word_of[row, : length - 1] = [0, *(at for at, word in enumerate(passage, 1) for _ in word.pieces)]
        tensors = embeddings[torch.from_numpy(pieces)], *(torch.as_tensor(part) for part in (shapes, word_of, lengths))
        return cls(*(tensor.to(device) for tensor in tensors))


class WordLogits(NamedTuple):
    vectors: Tensor  # [B, W, H]
    is_word: Tensor  # [B, W]
    triggers: Tensor  # [B, W, 3]
    places: Tensor  # [B, W, 3]
    storm_names: Tensor  # [B, W]
    types: Tensor  # [B, W, types]
    statuses: Tensor  # [B, W, statuses]


class EventLogits(NamedTuple):
    links: Tensor  # [B, E, E], the cause first
    thing_starts: Tensor  # [B, E, W]
    thing_ends: Tensor  # [B, E, W]


class Layer(nn.Module):
    """BERT's. Torch's own trains at half the speed on a CPU, where its attention is slow in bf16."""

    def __init__(self) -> None:
        super().__init__()
        self.attend, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, INNER_WIDTH), nn.Linear(INNER_WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH, EPSILON), nn.LayerNorm(WIDTH, EPSILON)

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        """`states` has B × T rows, and perhaps some to spare. `padding` [B, T] is added to the attention scores."""
        parts = self.attend(states)[: padding.numel()].view(*padding.shape, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        query, key, value = parts.contiguous().unbind()
        weights = (query @ key.mT / query.shape[-1] ** 0.5 + padding[:, None, None]).softmax(-1)
        attended = _filled((weights @ value).transpose(1, 2).reshape(-1, WIDTH))
        states = self.first_norm(states + self.mix(attended))
        return self.second_norm(states + self.narrow(nn.functional.gelu(self.widen(states))))


class Layers(nn.ModuleList):
    def __init__(self, count: int = LAYERS) -> None:
        super().__init__(Layer() for _ in range(count))

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        device = states.device
        dtype = torch.get_autocast_dtype(device.type) if torch.is_autocast_enabled(device.type) else states.dtype
        padding = (_NEVER * (torch.arange(states.shape[1], device=device) >= lengths[:, None])).to(dtype)
        rows = _filled(states.flatten(0, 1).to(dtype))
        for layer in self:
            rows = layer(rows, padding)
        return rows[: padding.numel()].view(states.shape)


def _filled(rows: Tensor) -> Tensor:
    """To a round number of rows, since a CPU's kernels are compiled anew for each shape."""
    return nn.functional.pad(rows, (0, 0, 0, -len(rows) % 64))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.zeros(PASSAGE_PIECES + 2, WIDTH))
        self.shapes = nn.Parameter(torch.zeros(len(Shape), WIDTH))
        self.norm = nn.LayerNorm(WIDTH, EPSILON)
        self.layers = Layers()
        self.word_head = nn.Sequential(
            nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 7 + len(TYPES) + len(STATUSES))
        )
        self.event_head = _EventHead()

    def read_words(self, batch: Batch, layers: Callable[[Tensor, Tensor], Tensor] | None = None) -> WordLogits:
        """`layers` stands in for the network's own, such as a quantised copy of them."""
        states = self.norm(batch.vectors + self.positions[: batch.vectors.shape[1]] + self.shapes[batch.shapes])
        states = (layers or self.layers)(states, batch.lengths)
        words = torch.arange(int(batch.word_of.max()) + 1, device=states.device)
        members = (batch.word_of[:, None, :] == words[:, None]).to(states.dtype)
        sizes = members.sum(-1, keepdim=True)
        vectors = nn.functional.dropout(members / sizes.clamp(min=1) @ states, 0.1, self.training)
        triggers, places, names, *rest = self.word_head(vectors).float().split([3, 3, 1, len(TYPES), len(STATUSES)], -1)
        return WordLogits(vectors, sizes[..., 0] > 0, triggers, places, names[..., 0], *rest)

    def read_events(self, words: WordLogits, firsts: Tensor) -> EventLogits:
        """`firsts` [B, E] holds the first word of each trigger, and 0 for padding."""
        return self.event_head(words, firsts)


class _EventHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        width = _PAIR_WIDTH
        self.event = nn.Linear(WIDTH + len(TYPES) + len(STATUSES), 6 * width)
        self.word = nn.Linear(WIDTH, 3 * width)
        self.pair_distances = nn.Embedding(2 * _FARTHEST + 1, width)
        self.thing_distances = nn.Embedding(2 * _FARTHEST + 2, 2)
        self.alone = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, width), nn.LayerNorm(width))
        self.among_others = nn.Sequential(nn.Linear(5 * width, width), nn.GELU(), nn.Linear(width, 1))
        nn.init.normal_(self.pair_distances.weight, std=0.1)
        nn.init.zeros_(self.thing_distances.weight)

    def forward(self, words: WordLogits, firsts: Tensor) -> EventLogits:
        rows = torch.arange(len(firsts), device=firsts.device)[:, None]
        kinds = [4 * logits[rows, firsts].detach().softmax(-1) for logits in (words.types, words.statuses)]
        *roles, start, end = self.event(torch.cat([words.vectors[rows, firsts], *kinds], -1)).chunk(6, -1)
        context, as_start, as_end = self.word(words.vectors).chunk(3, -1)

        offsets = torch.arange(context.shape[1], device=firsts.device) - firsts[..., None]
        distances = offsets.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        distances[..., 0] = 2 * _FARTHEST + 1
        things = torch.stack([start @ as_start.mT, end @ as_end.mT], -1).float() / _PAIR_WIDTH**0.5
        things = (things + 4 * self.thing_distances(distances)).masked_fill(~words.is_word[:, None, :, None], _NEVER)
        return EventLogits(self._links(roles, context, firsts), *things.unbind(-1))

    def _links(self, roles: Sequence[Tensor], context: Tensor, firsts: Tensor) -> Tensor:
        """A pair is read from its two ends and the words between them, and then beside the pairs that share an end,
        since only direct links count."""
        cause, effect, as_cause, as_effect = roles
        one, other = firsts[:, :, None], firsts[:, None, :]
        at = torch.arange(context.shape[1], device=firsts.device)
        is_between = (at > torch.minimum(one, other)[..., None]) & (at < torch.maximum(one, other)[..., None])
        between = is_between / is_between.sum(-1, keepdim=True).clamp(min=1) @ context[:, None]
        ends = (
            cause[:, :, None]
            + effect[:, None]
            + self.pair_distances((other - one).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)
        )
        pairs = self.alone(
            torch.cat([nn.functional.gelu(ends), as_cause[:, :, None] * as_effect[:, None], between], -1)
        )

        real = pairs.relu() * ((one > 0) & (other > 0) & (one != other))[..., None]
        of_cause, of_effect = (real.amax(axis, keepdim=True).expand_as(real) for axis in (2, 1))
        through_another = torch.einsum("bikh,bkjh->bijh", real, real) / 4
        views = [pairs, pairs.transpose(1, 2), of_cause, of_effect, through_another]
        return self.among_others(torch.cat(views, -1))[..., 0].float()
