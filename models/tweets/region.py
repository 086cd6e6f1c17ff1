"""Where a corpus is about, and so which of a name's places it means."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from .gazetteer import Candidate, Place, gazetteer
from .globe import EARTH_RADIUS_KM, unit_vectors

# A place's pull is its prominence times the sum of these terms, the last three scaled by their share of the region.
_ANYWHERE = 0.002
_SAME_COUNTRY = 0.015
_SAME_US_STATE = 0.2
_SAME_SPOT = 1.0
# The last term halves at this distance, and then falls with its square.
_NEAR_KM = 100
# The whole world speaks of such a city, far more than its size alone explains.
_WORLD_CITY, _WORLD_CITY_FAME = 2_000_000, 3
# A town is local from this closeness, which one spot gives to about 400 km.
_LOCAL = 0.05
# Geotags together say as much as all the mentions do, or half as much if there are only so many.
_FEW_GEOTAGS = 20
_CELL_DEGREES = 0.5
_MAX_CELLS = 256


class Region:
    def __init__(self, mentioned: Mapping[Place, int], positions: np.ndarray) -> None:
        """`mentioned` counts the mentions that can mean one place only; `positions` is the [n, 2] geotags."""
        mentions = sum(mentioned.values())
        weights = {place: count / mentions for place, count in mentioned.items()}
        for town, count in _geotagged_towns(positions).items():
            weights[town] = weights.get(town, 0) + count / (len(positions) + _FEW_GEOTAGS)
        self.is_known = bool(weights)
        self._countries = _shares([(place.country, weight) for place, weight in weights.items()])
        self._us_states = _shares([(p.us_state or p.country, w) for p, w in weights.items() if p.kind != "country"])
        towns = sorted((place for place in weights if place.kind == "town"), key=lambda p: (-weights[p], p.name))
        towns = towns[:_MAX_CELLS]
        self._vectors = _vectors(towns)
        self._weights = np.array([weights[town] for town in towns], dtype=float)
        # Where mostly states and countries are named, the odd town is not the region's centre.
        self._weights /= max(self._weights.sum(), sum(weights.values()) / 2, 1e-9)

    def likeliest(self, candidates: Sequence[Candidate]) -> Candidate:
        return max(candidates, key=self._pull)

    def is_local(self, place: Place) -> bool:
        return self._closeness(place) >= _LOCAL or self._us_state_share(place) >= 1 / 3

    def is_in_country(self, place: Place) -> bool:
        return self._countries.get(place.country, 0) >= 1 / 3

    def _pull(self, candidate: Candidate) -> float:
        place = candidate.place
        is_world_city = place.kind == "town" and place.population >= _WORLD_CITY
        return candidate.prominence * (
            _ANYWHERE * (_WORLD_CITY_FAME if is_world_city else 1)
            + _SAME_COUNTRY * self._countries.get(place.country, 0)
            + _SAME_US_STATE * self._us_state_share(place)
            + _SAME_SPOT * self._closeness(place)
        )

    def _us_state_share(self, place: Place) -> float:
        return self._us_states.get(place.us_state, 0) if place.us_state else 0

    def _closeness(self, place: Place) -> float:
        if place.kind != "town":
            return 0
        kilometres = EARTH_RADIUS_KM * np.linalg.norm(self._vectors - _vectors([place]), axis=1)
        return float(self._weights @ (1 / (1 + (kilometres / _NEAR_KM) ** 2)))


def _geotagged_towns(positions: np.ndarray) -> Counter[Place]:
    """The town nearest to each of the busiest cells of the map, and the cell's geotags."""
    positions = np.asarray(positions, dtype=float).reshape(-1, 2)
    positions = positions[np.isfinite(positions).all(axis=1)]
    cells, counts = np.unique(np.round(positions / _CELL_DEGREES), axis=0, return_counts=True)
    busiest = np.argsort(-counts, kind="stable")[:_MAX_CELLS]
    towns: Counter[Place] = Counter()
    for vector, count in zip(unit_vectors(cells[busiest] * _CELL_DEGREES), counts[busiest].tolist(), strict=True):
        towns[gazetteer().nearest_town(vector)] += count
    return towns


def _vectors(towns: Sequence[Place]) -> np.ndarray:
    return unit_vectors(np.array([(town.latitude, town.longitude) for town in towns], dtype=float).reshape(-1, 2))


def _shares(weights: Sequence[tuple[str, float]]) -> dict[str, float]:
    total = sum(weight for _, weight in weights)
    shares: dict[str, float] = {}
    for name, weight in weights:
        shares[name] = shares.get(name, 0) + weight / total
    return shares
