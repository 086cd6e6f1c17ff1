"""Finds, for an event, the latest earlier event of a given type nearby, in bounded time."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from .globe import EARTH_RADIUS_KM, points_km

# How many of a neighbourhood's latest events are tried before the search gives up.
LOOK_BACK = 200
# Cells no smaller than this keep a cell's number and a type within 64 bits.
_LEAST_CELL_KM = 2
_CELLS_PER_AXIS = 1 << 13
_CORNERS = np.array(list(product((-1, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class Sightings:
    # Numbered from 0.
    types: np.ndarray
    # Whole numbers, in any one unit.
    times: np.ndarray
    # [sightings, 2]: latitude and longitude.
    positions: np.ndarray


def latest_nearby(known: Sightings, wanted: Sightings, longest_gap: int, radius_km: float) -> np.ndarray:
    """For each of `wanted`, the row in `known` of its type that came last before it within the radius, or -1."""
    found = np.full(len(wanted.types), -1)
    if not len(known.types):
        return found
    known_points, wanted_points = points_km(known.positions), points_km(wanted.positions)
    chord = 2 * EARTH_RADIUS_KM * np.sin(min(radius_km / (2 * EARTH_RADIUS_KM), np.pi / 2))
    side = max(2 * chord, _LEAST_CELL_KM)

    # A sighting is filed in every cell that its radius touches, so that a search reads one cell.
    corners = np.sort([_shelves(known_points + chord * way, known.types, side) for way in _CORNERS], axis=0)
    distinct = np.vstack([np.ones_like(corners[:1], bool), corners[1:] != corners[:-1]])
    shelves, rows = corners[distinct], np.nonzero(distinct)[1]
    names, shelves = np.unique(shelves, return_inverse=True)
    moments = np.unique(known.times)
    keys = shelves * (len(moments) + 1) + np.searchsorted(moments, known.times[rows])
    order = np.lexsort((rows, keys))
    keys, rows = keys[order], rows[order]

    shelf = _shelves(wanted_points, wanted.types, side)
    searching = np.flatnonzero(np.isin(shelf, names))
    base = np.searchsorted(names, shelf) * (len(moments) + 1)
    first, end = (
        np.searchsorted(keys, base + np.searchsorted(moments, time))
        for time in (wanted.times - longest_gap, wanted.times)
    )
    for back in range(1, LOOK_BACK + 1):
        searching = searching[end[searching] - back >= first[searching]]
        tried = rows[end[searching] - back]
        near = np.linalg.norm(known_points[tried] - wanted_points[searching], axis=1) <= chord
        found[searching[near]] = tried[near]
        searching = searching[~near]
    return found


def _shelves(points: np.ndarray, types: np.ndarray, side: float) -> np.ndarray:
    """One number for each type and cell of a grid through the Earth, which has no seam and no poles."""
    x, y, z = (np.floor(points / side).astype(np.int64) + _CELLS_PER_AXIS // 2).T
    return ((types.astype(np.int64) * _CELLS_PER_AXIS + x) * _CELLS_PER_AXIS + y) * _CELLS_PER_AXIS + z
