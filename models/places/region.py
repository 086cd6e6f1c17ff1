"""The part of the world that a corpus is about: some areas, or circles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..tweets.globe import EARTH_RADIUS_KM, unit_vectors
from .gazetteer import Gazetteer, Place

# A country says where something happened if the region covers this much of it.
_MUCH_OF_A_COUNTRY = 0.25
_CELL_DEGREES = 0.5


@dataclass(frozen=True)
class Circle:
    name: str
    latitude: float
    longitude: float
    radius_km: float


Part = Place | Circle


class Region:
    def __init__(self, gazetteer: Gazetteer, parts: Sequence[Part]) -> None:
        """With no parts it is unknown, and no place lies outside it."""
        self.parts, self._gazetteer = tuple(parts), gazetteer
        self._towns = np.logical_or.reduce([towns_of(gazetteer, part) for part in parts] or [gazetteer.is_town])
        self._areas = set(np.unique(gazetteer.holders[self._towns]).tolist())
        self._is_covered: dict[Place, bool] = {}

    def touches(self, place: Place) -> bool:
        """Whether the place lies in the region, or holds some of it."""
        return bool(self._towns[place.row]) or place.row in self._areas

    def is_useful(self, place: Place) -> bool:
        """Whether it touches the region and is not a far larger country."""
        if place.kind != "country" or not self.touches(place):
            return self.touches(place)
        if place not in self._is_covered:
            towns = self._gazetteer.towns_in(place)
            self._is_covered[place] = self._cells(towns & self._towns) >= _MUCH_OF_A_COUNTRY * self._cells(towns)
        return self._is_covered[place]

    def _cells(self, towns: np.ndarray) -> int:
        """The gazetteer has no borders, so land is measured by the cells of a grid that have a town."""
        return len(np.unique(np.floor(self._gazetteer.positions[towns] / _CELL_DEGREES) @ [1000, 1]))


def towns_of(gazetteer: Gazetteer, part: Part) -> np.ndarray:
    """As a mask of the gazetteer's rows."""
    if isinstance(part, Place):
        return gazetteer.towns_in(part)
    [centre] = unit_vectors(np.array([[part.latitude, part.longitude]]))
    return gazetteer.is_town & (gazetteer.vectors @ centre >= np.cos(min(part.radius_km / EARTH_RADIUS_KM, np.pi)))
