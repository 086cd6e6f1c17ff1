"""Which token of which prefix sits in which slot of the key-value cache."""

from collections import OrderedDict
from collections.abc import Sequence

_ROOT = -1


class PrefixTree:
    """Gives each distinct prefix one slot, so that sequences which begin alike share their first slots.

    A *path* is the list of slots of a sequence's first tokens. It holds them until it is released; after
    that they stay for later sequences, until the room is needed.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._slots: dict[tuple[int, int], int] = {}  # by the slot before it and its token
        self._keys: list[tuple[int, int]] = []
        self._holders: list[int] = []
        # Least recently used first. Paths are released from their ends, so the first is always a leaf.
        self._idle: OrderedDict[int, None] = OrderedDict()

    @property
    def room(self) -> int:
        return self._capacity - len(self._keys) + len(self._idle)

    def follow(self, path: list[int], tokens: Sequence[int]) -> None:
        """Extends `path` along `tokens` as far as they are cached."""
        while len(path) < len(tokens):
            slot = self._slots.get((path[-1] if path else _ROOT, tokens[len(path)]))
            if slot is None:
                return
            self._idle.pop(slot, None)
            self._holders[slot] += 1
            path.append(slot)

    def grow(self, path: list[int], tokens: Sequence[int], count: int) -> None:
        """Extends a followed path by `count` new slots, at most `room`, which the caller has to fill."""
        for token in tokens[len(path) : len(path) + count]:
            key = (path[-1] if path else _ROOT, token)
            if len(self._keys) < self._capacity:
                slot = len(self._keys)
                self._keys.append(key)
                self._holders.append(1)
            else:
                slot, _ = self._idle.popitem(last=False)
                del self._slots[self._keys[slot]]
                self._keys[slot] = key
                self._holders[slot] = 1
            self._slots[key] = slot
            path.append(slot)

    def release(self, path: list[int]) -> None:
        """Empties `path`."""
        while path:
            slot = path.pop()
            self._holders[slot] -= 1
            if not self._holders[slot]:
                self._idle[slot] = None
