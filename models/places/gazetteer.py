"""The places that a name can mean, and the areas that hold each."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from ..tweets.globe import unit_vectors

if TYPE_CHECKING:
    from scipy.spatial import KDTree

Kind = Literal["town", "county", "state", "country"]
# From the most specific.
KINDS: tuple[Kind, ...] = ("town", "county", "state", "country")
NO_AREA = -1


@dataclass(frozen=True)
class Place:
    row: int
    # No other place has it.
    name: str = field(compare=False)
    kind: Kind = field(compare=False)
    # An area's point is the middle of its towns.
    latitude: float = field(compare=False)
    longitude: float = field(compare=False)
    # The rows of the areas that hold it. An area holds itself.
    county: int = field(compare=False)
    state: int = field(compare=False)
    country: int = field(compare=False)
    # Of a county or a state, that of its towns. It is 0 where it is not known.
    population: int = field(compare=False)
    time_zone: str | None = field(compare=False)
    # Of countries alone.
    square_km: int = field(compare=False)
    is_island: bool = field(compare=False)

    def holds(self, other: "Place") -> bool:
        return self.row in (other.row, other.county, other.state, other.country)

    @property
    def vector(self) -> np.ndarray:
        return unit_vectors(np.array([[self.latitude, self.longitude]]))[0]


@dataclass(frozen=True)
class Candidate:
    place: Place
    # The population, discounted where the name is not the place's usual one.
    prominence: float


class Gazetteer:
    """Held in columns: as objects, the places would take ten times the memory and seconds to load."""

    def __init__(self, places: pl.DataFrame, names: pl.DataFrame) -> None:
        """`places` has the fields of `Place` after `row`. `names` has a key, a row and a prominence, sorted by key.
        A key in capitals is a state's postal code."""
        self.places, self._names = places, names
        self._keys = names["key"].rechunk().set_sorted()
        self.is_town = (places["kind"] == "town").to_numpy()
        self.holders = places.select("county", "state", "country").to_numpy()
        self.positions = places.select("latitude", "longitude").to_numpy()
        self.place = cache(self._place)

    @cached_property
    def vectors(self) -> np.ndarray:
        return unit_vectors(self.positions)

    def look_up(self, key: str) -> list[Candidate]:
        """The most prominent first."""
        first, end = (self._keys.search_sorted(key, side) for side in ("left", "right"))
        found = (Candidate(self.place(row), prominence) for _, row, prominence in self._names[first:end].iter_rows())
        return sorted(found, key=lambda candidate: (-candidate.prominence, candidate.place.row))

    def towns_in(self, area: Place) -> np.ndarray:
        """As a mask of the rows."""
        return self.is_town & (self.holders[:, KINDS.index(area.kind) - 1] == area.row)

    def nearest_towns(self, positions: np.ndarray) -> list[Place]:
        """To each of [n, 2] latitudes and longitudes."""
        if not len(positions):
            return []
        rows, tree = self._tree
        return [self.place(row) for row in rows[tree.query(unit_vectors(positions))[1]].tolist()]

    @cached_property
    def _tree(self) -> tuple[np.ndarray, "KDTree"]:
        from scipy.spatial import KDTree

        # A town of unknown size may be no more than a post office.
        rows = np.flatnonzero(self.is_town & (self.places["population"] > 0).to_numpy())
        return rows, KDTree(self.vectors[rows], balanced_tree=False)

    def _place(self, row: int) -> Place:
        return Place(row, **self.places.row(row, named=True))
