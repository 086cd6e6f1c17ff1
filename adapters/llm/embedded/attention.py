"""Attention for many sequences packed end to end, over one pool of cached keys and values.

The model sees a batch of one, with no padding. Each token attends to the slots of its own path, so a prefix
that many sequences share is stored once.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

ATTENTION = "knockon_packed"

# On a processor, fetching a slot takes about as long as letting this many more tokens attend to it.
_FETCH_COST = 8


@dataclass(frozen=True)
class Span:
    """The tokens that one sequence adds in a step. They fill the last slots of its path."""

    tokens: Sequence[int]
    path: Sequence[int]

    @property
    def positions(self) -> range:
        return range(len(self.path) - len(self.tokens), len(self.path))


class Pool:
    """Each layer's keys and values, shaped [1, heads, slots, head size] and made on first use."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.layers: list[tuple[Tensor, Tensor]] = []
        self.windows: set[int | None] = set()  # the sliding windows that layers have asked for

    def layer(self, index: int, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        if index == len(self.layers):
            keys, values = (new.new_empty(*new.shape[:2], self.capacity, new.shape[3]) for new in (key, value))
            self.layers.append((keys, values))
        return self.layers[index]

    @property
    def bytes_per_slot(self) -> int:
        return sum(keys.nbytes + values.nbytes for keys, values in self.layers) // self.capacity


class _Group:
    """Spans that attend together, over the union of their paths."""

    def __init__(self, spans: Sequence[Span], device: torch.device) -> None:
        paths = [np.asarray(span.path) for span in spans]
        slots, columns = np.unique(np.concatenate(paths), return_inverse=True)
        depths = np.concatenate([np.arange(len(path)) for path in paths])
        owners = np.repeat(np.arange(len(spans)), [len(path) for path in paths])
        # A slot off a span's path counts as lying in its far future.
        depth = np.full((len(spans), len(slots)), np.iinfo(np.int32).max, dtype=np.int32)
        depth[owners, columns] = depths
        owner = [index for index, span in enumerate(spans) for _ in span.tokens]
        position = [position for span in spans for position in span.positions]

        self.size = len(position)
        self.slots = torch.from_numpy(slots).to(device)
        self._position = torch.tensor(position, dtype=torch.int32, device=device)[:, None]
        self._depth = torch.from_numpy(depth).to(device)[owner]
        self._masks: dict[int | None, Tensor] = {}

    def mask(self, window: int | None, dtype: torch.dtype) -> Tensor:
        """[tokens, slots]: 0 where a token may attend, else minus infinity."""
        if window not in self._masks:
            hidden = self._depth > self._position
            if window:
                hidden |= self._depth <= self._position - window
            self._masks[window] = torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, -torch.inf)
        return self._masks[window]


class Pack:
    """One forward pass over some spans. It is quickest where they are sorted by path."""

    def __init__(self, spans: Sequence[Span], pool: Pool, device: torch.device) -> None:
        self._pool = pool
        self._slots = torch.tensor(
            [slot for span in spans for slot in span.path[span.positions.start :]], device=device
        )
        # A GPU spends longer on starting a kernel than on masked entries.
        groups = _neighbours(spans) if device.type == "cpu" else [spans]
        self._groups = [_Group(group, device) for group in groups]
        self._layer = 0

    def attend(self, query: Tensor, key: Tensor, value: Tensor, scale: float | None, window: int | None) -> Tensor:
        """Runs the next layer: [1, heads, tokens, head size] in, [1, tokens, heads, head size] out."""
        keys, values = self._pool.layer(self._layer, key, value)
        self._pool.windows.add(window)
        self._layer += 1
        # Written before any is read, so a span can build on slots that another fills in this same pass.
        keys[:, :, self._slots] = key
        values[:, :, self._slots] = value
        queries = query.split([group.size for group in self._groups], dim=2)
        outputs = [
            scaled_dot_product_attention(
                part,
                keys[0].index_select(1, group.slots)[None],
                values[0].index_select(1, group.slots)[None],
                attn_mask=group.mask(window, query.dtype),
                scale=scale,
                enable_gqa=query.shape[1] != key.shape[1],
            ).transpose(1, 2)
            for group, part in zip(self._groups, queries, strict=True)
        ]
        return torch.cat(outputs, dim=1)


def _neighbours(spans: Sequence[Span]) -> list[list[Span]]:
    """Groups spans while fetching their shared slots once saves more than the masked entries cost."""
    groups: list[list[Span]] = []
    tokens = slots = 0
    for span in spans:
        shared = _shared_length(groups[-1][-1].path, span.path) if groups else 0
        masked = len(span.tokens) * (slots - shared) + tokens * (len(span.path) - shared)
        if masked >= _FETCH_COST * shared:
            groups.append([])
            tokens = slots = shared = 0
        groups[-1].append(span)
        tokens += len(span.tokens)
        slots += len(span.path) - shared
    return groups


def _shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """Paths in a tree never meet again once they have parted."""
    return bisect_left(range(min(len(first), len(second))), True, key=lambda at: first[at] != second[at])


def _packed_attention(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    pack: Pack,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    extras = (attention_mask, *(options.get(name) for name in ("softcap", "s_aux", "position_bias")))
    if any(extra is not None for extra in extras) or not getattr(module, "is_causal", True):
        raise NotImplementedError("its attention is not plain causal attention")
    return pack.attend(query, key, value, scaling, sliding_window), None


AttentionInterface.register(ATTENTION, _packed_attention)
