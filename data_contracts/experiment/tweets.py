"""The `[corpora.NAME]` section."""

from typing import Any, Literal
from zoneinfo import available_timezones

from pydantic import Field, field_validator

from .labels import LabellerSpec
from .section import Files, Section, Source, as_list


class CircleSpec(Section):
    # A place's name, or a latitude and a longitude.
    centre: str | tuple[float, float]
    radius_km: float = Field(gt=0, le=20_000)

    @field_validator("centre", mode="before")
    @classmethod
    def _is_on_earth(cls, centre: Any) -> Any:
        match centre:
            case str():
                return centre
            case [int() | float() as north, int() | float() as east] if abs(north) <= 90 and abs(east) <= 180:
                return centre
        raise ValueError("give a place's name, or [latitude, longitude] in degrees, within 90 and 180")


# With no names, the region is inferred.
RegionSpec = tuple[str, ...] | CircleSpec


class CorpusSpec(Source):
    timezone: str = Field(default="UTC", description="Of times that name no zone, such as `America/Chicago`.")
    date_order: Literal["day", "month"] | None = Field(
        default=None, description="Which comes first in 01/09/2017, where a file's other dates don't settle it."
    )
    sample_every: int = Field(default=1, ge=1, description="50 keeps one post in fifty.")
    sample: Literal["chronological", "hash"] = Field(
        default="hash", description="`hash` keeps its picks as files are added. `chronological` is the CaST paper's."
    )
    max_lost_share: float = Field(
        default=0.2, ge=0, le=1, description="The share of its rows that the corpus may lose from one run to the next."
    )
    labeller: LabellerSpec | None = None
    corrections: Files = Field(default=(), description="Answered sheets of `knockon review`.")
    cascade_hours: float = Field(
        default=6, ge=0.01, le=24 * 366, description="The length of a window in `impacts` and `cascades`."
    )
    region: RegionSpec = Field(
        default=(), description="Where the disaster is: names, or `{ centre, radius_km }`. The default is inferred."
    )

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        if name != "UTC" and ("/" not in name or name not in available_timezones()):
            raise ValueError('give a zone\'s name, such as "America/Chicago"')
        return name

    @field_validator("region", mode="before")
    @classmethod
    def _is_names_or_circle(cls, region: Any) -> Any:
        """Chooses the form here, so that a mistake gets one message and not one for each form."""
        if isinstance(region, dict | CircleSpec):
            return CircleSpec.model_validate(region)
        names = as_list(region)
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) and name.strip() for name in names):
            raise ValueError('give a name, a list of names, or { centre = "Boulder, CO", radius_km = 80 }')
        return names
