"""The region that a user gives. Nothing is guessed: a name must mean one place."""

import polars as pl
from rapidfuzz import fuzz, process, utils

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.tweets import CircleSpec, RegionSpec
from .gazetteer import Gazetteer, Place
from .names import NameReader
from .region import Circle, Part, towns_of
from .resolving import dominant

TOWN_RADIUS_KM = 50
_SUGGESTIONS = 5
_SUGGESTED_POPULATION = 5_000


def given_parts(gazetteer: Gazetteer, spec: RegionSpec) -> tuple[Part, ...]:
    if isinstance(spec, CircleSpec):
        return (_circle(gazetteer, spec),)
    places = dict.fromkeys(_named(gazetteer, name) for name in spec)
    return tuple(Circle(p.name, p.latitude, p.longitude, TOWN_RADIUS_KM) if p.kind == "town" else p for p in places)


def _circle(gazetteer: Gazetteer, spec: CircleSpec) -> Circle:
    if isinstance(spec.centre, str):
        centre = _named(gazetteer, spec.centre, prefers_town=True)
        circle = Circle(centre.name, centre.latitude, centre.longitude, spec.radius_km)
    else:
        circle = Circle("{}, {}".format(*spec.centre), *spec.centre, spec.radius_km)
    if not towns_of(gazetteer, circle).any():
        raise InputError(
            f"no town lies within {spec.radius_km:g} km of {circle.name}. Put the latitude first, or raise radius_km."
        )
    return circle


def _named(gazetteer: Gazetteer, written: str, prefers_town: bool = False) -> Place:
    reader = NameReader(gazetteer)
    name, *areas = (part.strip() for part in written.split(","))
    found = reader.candidates(name, None) if prefers_town else reader.namesakes(name)
    for area in areas:
        found = [c for c in found if any(holder.place.holds(c.place) for holder in reader.namesakes(area))]
    # Of a province and its capital, the wider is the region.
    wider = [c for c in found if c.place.kind in ("state", "country")]
    found = [c for c in found if not any(w.place != c.place and w.place.holds(c.place) for w in wider)]
    exact = gazetteer.places["name"].index_of(written.strip())
    if exact is not None and (areas or not found):
        return gazetteer.place(exact)
    if best := dominant(found):
        return best.place
    if exact is not None:
        return gazetteer.place(exact)
    if found:
        likeliest = sorted(found, key=lambda candidate: -candidate.prominence)[:_SUGGESTIONS]
        raise InputError(f'"{written}" can mean several places. Write {_listed([c.place.name for c in likeliest])}.')
    similar = _similar(gazetteer, written)
    remedy = f"Did you mean {_listed(similar)}? Otherwise name" if similar else "Name"
    raise InputError(
        f'no place is called "{written}". {remedy} a state, county or country, or give a centre and radius_km.'
    )


def _similar(gazetteer: Gazetteer, written: str) -> list[str]:
    known = gazetteer.places.filter(pl.col("population") >= _SUGGESTED_POPULATION)
    names = known.sort("population", descending=True, maintain_order=True)["name"]
    bare, first = names.str.split(",").list.first().to_list(), written.partition(",")[0]
    matches = process.extract(
        first, bare, scorer=fuzz.ratio, processor=utils.default_process, limit=_SUGGESTIONS, score_cutoff=75
    )
    return [names[row] for _, _, row in matches]


def _listed(names: list[str]) -> str:
    return " or ".join(f'"{name}"' for name in names)
