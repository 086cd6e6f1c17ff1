"""The edges between a window's events (section III-D), each kind as [2, edges] of source and target.

Events are numbered in order of time, and `tweets` gives each one's tweet. An event receives at most
`neighbours` edges of each kind from other tweets, so edges grow in step with events.
"""

import numpy as np
import torch

from ..classifiers.corpus import pairs_within
from ..tweets.globe import EARTH_RADIUS_KM, points_km

# Far below any real distance: it only decides among events at one spot, for the nearest in time.
_TIE_BREAK_KM = 1e-6


def semantic_edges(tweets: np.ndarray, vectors: torch.Tensor, neighbours: int, min_similarity: float) -> np.ndarray:
    """From the events with the highest cosine similarity."""
    unit = torch.nn.functional.normalize(vectors, dim=1)
    return _best(tweets, unit @ unit.T, neighbours, min_similarity)


def spatial_edges(tweets: np.ndarray, positions: np.ndarray, neighbours: int, radius_km: float) -> np.ndarray:
    """From the nearest events on the globe. `positions` [events, 2] is NaN where there is none."""
    located = np.flatnonzero(~np.isnan(positions[:, 0]))
    points = torch.from_numpy(np.column_stack([points_km(positions[located]), _TIE_BREAK_KM * np.arange(len(located))]))
    chords = torch.cdist(points, points, compute_mode="donot_use_mm_for_euclid_dist")
    longest = 2 * EARTH_RADIUS_KM * np.sin(radius_km / (2 * EARTH_RADIUS_KM))
    return located[_best(tweets[located], -chords, neighbours, -longest - _TIE_BREAK_KM * len(located))]


def temporal_edges(times: np.ndarray, neighbours: int) -> np.ndarray:
    """From the latest events that were posted strictly earlier: nothing flows back in time."""
    dated = np.flatnonzero(~np.isnat(times))
    earlier = np.searchsorted(times[dated], times[dated], side="left")
    sources = (earlier[:, None] - np.arange(1, neighbours + 1)).ravel()
    targets = np.repeat(np.arange(len(dated)), neighbours)
    return dated[np.stack([sources, targets])[:, sources >= 0]]


def _best(tweets: np.ndarray, scores: torch.Tensor, neighbours: int, floor: float) -> np.ndarray:
    scores.fill_diagonal_(-torch.inf)
    scores[tuple(torch.from_numpy(pairs_within(tweets)))] = -torch.inf
    best, sources = scores.topk(min(neighbours, len(tweets)), dim=1)
    targets, ranks = np.nonzero(best.numpy() >= floor)
    return np.stack([sources.numpy()[targets, ranks], targets])
