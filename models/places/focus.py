"""Where a corpus's attention lies, and so which of a name's places it means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from ..tweets.globe import EARTH_RADIUS_KM
from .gazetteer import NO_AREA, Candidate, Place

# A place's pull is its prominence times the sum of these terms, the last three scaled by their share of the focus.
_ANYWHERE = 0.002
_SAME_COUNTRY = 0.015
_SAME_STATE = 0.2
_SAME_SPOT = 1.0
# The last term halves at this distance, and then falls with its square.
_NEAR_KM = 100
# The whole world speaks of such a city, far more than its size alone explains.
_WORLD_CITY, _WORLD_CITY_FAME = 2_000_000, 3
# A town is local from this closeness, which one spot gives to about 300 km.
_LOCAL = 0.1
_MAIN_SHARE = 1 / 3
_MAX_SPOTS = 256


class Focus:
    def __init__(self, weights: Mapping[Place, float]) -> None:
        self.is_known = bool(weights)
        self._countries = _shares((place.country, weight) for place, weight in weights.items())
        within = {place: weight for place, weight in weights.items() if place.kind != "country"}
        # Where mostly countries are named, the odd town is not the centre.
        total = max(sum(within.values()), sum(weights.values()) / 2, 1e-9)
        self._states = _shares(((place.state, weight) for place, weight in within.items()), total)
        spots = sorted(within, key=lambda place: (-weights[place], place.row))[:_MAX_SPOTS]
        self._vectors = np.array([spot.vector for spot in spots]).reshape(-1, 3)
        self._weights = np.array([weights[spot] for spot in spots]) / total
        self._closeness = cache(self._closeness_of)

    def pull(self, candidate: Candidate) -> float:
        place = candidate.place
        return candidate.prominence * (
            _ANYWHERE * (_WORLD_CITY_FAME if is_world_city(place) else 1)
            + _SAME_COUNTRY * self._countries.get(place.country, 0)
            + _SAME_STATE * self._states.get(place.state, 0)
            + _SAME_SPOT * self._closeness(place)
        )

    def is_local(self, place: Place) -> bool:
        return self._closeness(place) >= _LOCAL or self._states.get(place.state, 0) >= _MAIN_SHARE

    def is_in_country(self, place: Place) -> bool:
        return self._countries.get(place.country, 0) >= _MAIN_SHARE

    def _closeness_of(self, place: Place) -> float:
        if place.kind == "country":
            return 0
        kilometres = EARTH_RADIUS_KM * np.linalg.norm(self._vectors - place.vector, axis=1)
        return float(self._weights @ (1 / (1 + (kilometres / _NEAR_KM) ** 2)))


def is_world_city(place: Place) -> bool:
    return place.kind == "town" and place.population >= _WORLD_CITY


def _shares(weights: Iterable[tuple[int, float]], total: float | None = None) -> dict[int, float]:
    sums: dict[int, float] = defaultdict(float)
    for area, weight in weights:
        sums[area] += weight
    total = total or sum(sums.values())
    return {area: weight / total for area, weight in sums.items() if area != NO_AREA}
