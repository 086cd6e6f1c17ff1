"""Notices when a reply has begun to say the same thing over and over."""

from collections import defaultdict

MIN_REPEATS = 3
MIN_TOKENS = 64


class LoopWatch:
    def __init__(self) -> None:
        self._length = 0
        self._places: defaultdict[int, list[int]] = defaultdict(list)
        # For each period, how many of the last tokens equal the token one period before them.
        self._echoes: dict[int, int] = {}

    def loops_after(self, token: int) -> bool:
        """Whether the reply now ends in one passage said MIN_REPEATS times, over MIN_TOKENS or more."""
        periods = (self._length - place for place in self._places[token])
        self._echoes = {period: self._echoes.get(period, 0) + 1 for period in periods}
        self._places[token].append(self._length)
        self._length += 1
        return any(period + echoes >= max(MIN_TOKENS, MIN_REPEATS * period) for period, echoes in self._echoes.items())
