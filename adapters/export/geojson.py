"""Rows as GeoJSON points."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from ...data_contracts.errors import InputError
from .text_rows import json_text

# In GeoJSON's order, with the most degrees that each can have.
_AXES = {"longitude": 180, "latitude": 90}


def write_geojson(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    names = [column.lower() for column in columns]
    if not _AXES.keys() <= set(names):
        raise InputError(
            f"GeoJSON needs columns named latitude and longitude, and these rows have {', '.join(columns)}."
            " Export a table that has them, such as impacts, or end the file's name in .csv or .parquet."
        )
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two columns are named {repeated[0]}, and GeoJSON keeps only one. Rename one with AS.")
    places = [names.index(axis) for axis in _AXES]
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": [')
        for number, row in enumerate(rows):
            point = [_degrees(axis, row[place]) for axis, place in zip(_AXES, places, strict=True)]
            feature = {
                "type": "Feature",
                "geometry": None if None in point else {"type": "Point", "coordinates": point},
                "properties": {column: row[place] for place, column in enumerate(columns) if place not in places},
            }
            file.write(f"{',' * bool(number)}\n{json_text(feature)}")
        file.write("\n]}\n")


def _degrees(axis: str, value: Any) -> float | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if not isinstance(value, int | float | Decimal) or abs(value) > _AXES[axis]:
        raise InputError(f"A row's {axis} is {value!r}. Give a number of degrees from -{_AXES[axis]} to {_AXES[axis]}.")
    return float(value)
