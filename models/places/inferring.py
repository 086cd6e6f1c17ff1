"""Infers a corpus's region: the area with the most evidence, and those around it that have a fair share."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ..tweets.globe import EARTH_RADIUS_KM
from .gazetteer import NO_AREA, Gazetteer, Place

# A country up to this size is taken whole, and so is any whose parts have less than this share of its evidence.
_SMALL_COUNTRY_KM2, _PARTS_SHARE = 100_000, 0.2
# Such a country is named for its government and its people, more than as the scene.
_VAST_COUNTRY_KM2, _VAST_COUNTRY_WEIGHT = 3_000_000, 0.25
# An area joins with this share of the first one's evidence, if it lies within so many kilometres of the region.
_NEIGHBOUR, _ISLAND, _SECOND_SCENE = (0.025, 100), (0.04, 2000), (0.25, 1500)
# Across a border, most mentions are of help.
_FOREIGN_NEIGHBOUR = (0.1, 100)
# More than one report of an impact.
_LEAST_EVIDENCE = 3.5
# Where provinces are small, one mention is enough for those this near to the first.
_NEXT_DOOR_KM = 150
# A corpus whose best region has less of the evidence than this is about no one part of the world.
_LEAST_SHARE = 0.3
_OUTLINE_TOWNS = 600


def infer_areas(gazetteer: Gazetteer, evidence: Mapping[Place, float]) -> list[Place]:
    """States and whole countries, the best attested first. `evidence` counts in posts."""
    weights = {
        place: weight * (_VAST_COUNTRY_WEIGHT if place.square_km >= _VAST_COUNTRY_KM2 else 1)
        for place, weight in evidence.items()
    }
    countries, areas = _by_area(gazetteer, weights)
    if not areas:
        return []
    ranked = sorted(areas, key=lambda area: (-areas[area], area.row))
    first = max(ranked, key=lambda area: countries[area.country])
    region = _grown(gazetteer, first, {area: areas[area] for area in ranked})
    held = sum(w for place, w in weights.items() if any(a.holds(place) or place.holds(a) for a in region))
    return region if held >= _LEAST_SHARE * sum(weights.values()) else []


def _by_area(gazetteer: Gazetteer, weights: Mapping[Place, float]) -> tuple[dict[int, float], dict[Place, float]]:
    """The evidence for each country, and for each area that can be part of a region."""
    countries, in_parts, areas = defaultdict[int, float](float), defaultdict[int, float](float), defaultdict(float)
    for place, weight in weights.items():
        countries[place.country] += weight
        in_parts[place.country] += weight * (place.state != NO_AREA)
    for place, weight in weights.items():
        country = gazetteer.place(place.country)
        if country.square_km <= _SMALL_COUNTRY_KM2 or in_parts[country.row] < _PARTS_SHARE * countries[country.row]:
            areas[country] += weight
        elif place.state != NO_AREA:
            areas[gazetteer.place(place.state)] += weight
    return countries, areas


def _grown(gazetteer: Gazetteer, first: Place, areas: Mapping[Place, float]) -> list[Place]:
    next_door = [a for a in areas if a.country == first.country and _km(a.vector, first.vector) <= _NEXT_DOOR_KM]
    region = list(dict.fromkeys([first, *next_door]))
    least = max(_LEAST_EVIDENCE, _NEIGHBOUR[0] * areas[first])
    waiting = [area for area in areas if area not in region and areas[area] >= least]
    outlines = {area: _outline(gazetteer, area) for area in (*region, *waiting)}

    def joins(area: Place) -> bool:
        gap = min(_km(outlines[area], outlines[part].T) for part in region)
        is_home = any(area.country == part.country for part in region)
        rules = [_NEIGHBOUR if is_home else _FOREIGN_NEIGHBOUR, _SECOND_SCENE, *[_ISLAND] * _is_small_island(area)]
        return any(areas[area] >= share * areas[first] and gap <= km for share, km in rules)

    while joined := next(filter(joins, waiting), None):
        region.append(joined)
        waiting.remove(joined)
    return sorted(region, key=lambda area: (-areas[area], area.row))


def _is_small_island(area: Place) -> bool:
    return area.is_island and area.square_km <= _SMALL_COUNTRY_KM2


def _outline(gazetteer: Gazetteer, area: Place) -> np.ndarray:
    towns = gazetteer.vectors[gazetteer.towns_in(area)]
    return towns[:: -(-len(towns) // _OUTLINE_TOWNS)]


def _km(vectors: np.ndarray, others: np.ndarray) -> float:
    """The least distance between them."""
    return float(EARTH_RADIUS_KM * np.arccos(min(np.max(vectors @ others), 1)))
