"""Holes in a collection of posts, and whether a kind of report is growing. Times are in hours."""

from dataclasses import dataclass

import numpy as np

# A silence is a hole if it lasts this long, and the quieter of the days on its two sides would fill it with this many
# posts. A short one needs many more, since a night is quiet by itself.
_HOLES = ((12, 10), (1, 200))
# Whole days come first, so that both spans have the same hours of the day.
_SPANS = (*(24 * 2**doubling for doubling in range(8)), 12, 6, 3, 1)
_LEAST_POSTS, _LEAST_SHARE = 100, 0.05
_LEAST_REPORTS = 10
# A share is steady where the interval rules out a change by this factor.
_STEADY_WITHIN = 2
_Z = 1.96


def holes(times: np.ndarray) -> list[tuple[int, int]]:
    """The positions, in the sorted `times`, of the posts on the two sides of each."""
    lengths = np.diff(times)
    before = np.flatnonzero(lengths >= min(hours for hours, _ in _HOLES))
    earlier = before + 1 - np.searchsorted(times, times[before] - 24)
    later = np.searchsorted(times, times[before + 1] + 24, "right") - before - 1
    expected = np.minimum(earlier, later) / 24 * lengths[before]
    is_hole = np.any([(lengths[before] >= hours) & (expected >= posts) for hours, posts in _HOLES], axis=0)
    return [(at, at + 1) for at in before[is_hole].tolist()]


def without_holes(times: np.ndarray, gaps: list[tuple[float, float]]) -> np.ndarray:
    """On a clock that stands still in each hole. `gaps` are in order."""
    starts, lengths = np.array([(start, end - start) for start, end in gaps]).reshape(-1, 2).T
    return times - np.concatenate([[0], lengths.cumsum()])[np.searchsorted(starts, times)]


@dataclass(frozen=True)
class Trend:
    trend: str = "too few"
    trend_hours: float | None = None
    trend_ratio: float | None = None
    trend_low: float | None = None
    trend_high: float | None = None


class Spans:
    """The end of a collection and the span before it, chosen by the volume of posts alone.

    Shares are compared within each source, since one search finds other posts than the next.
    """

    def __init__(self, times: np.ndarray, sources: np.ndarray) -> None:
        """`sources` numbers each post's source, from 0."""
        self._sources, self._hours = sources, None
        least = max(_LEAST_POSTS, _LEAST_SHARE * len(times))
        for hours in _SPANS if len(times) else ():
            self._span = (times.max() - times) // hours
            later, earlier = (np.bincount(sources, self._span == span) for span in (0, 1))
            self._is_in_both = (later > 0) & (earlier > 0)
            self._later_share = later / np.maximum(later + earlier, 1)
            if min(later[self._is_in_both].sum(), earlier[self._is_in_both].sum()) >= least:
                self._hours = float(hours)
                break

    def trend(self, reports: np.ndarray) -> Trend:
        """`reports` are positions among the posts. With no change, each would fall in the later span with that span's
        share of its source's posts. The interval is Wilson's, for the share that did."""
        if self._hours is None:
            return Trend()
        reports = reports[(self._span[reports] <= 1) & self._is_in_both[self._sources[reports]]]
        if len(reports) < _LEAST_REPORTS:
            return Trend(trend_hours=self._hours)
        later, unchanged = (
            int((self._span[reports] == 0).sum()),
            float(self._later_share[self._sources[reports]].mean()),
        )

        def ratio(share: float) -> float | None:
            return None if share > 1 - 1e-9 else max(share, 0) / (1 - share) * (1 - unchanged) / unchanged

        middle, spread = later + _Z**2 / 2, _Z * (later * (len(reports) - later) / len(reports) + _Z**2 / 4) ** 0.5
        low, high = (ratio((middle + side * spread) / (len(reports) + _Z**2)) for side in (-1, 1))
        return Trend(
            _named(low or 0, np.inf if high is None else high), self._hours, ratio(later / len(reports)), low, high
        )


def _named(low: float, high: float) -> str:
    if low > 1 or high < 1:
        return "growing" if low > 1 else "fading"
    return "steady" if low > 1 / _STEADY_WITHIN and high < _STEADY_WITHIN else "too few"
