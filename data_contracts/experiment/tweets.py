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
    # Of times that name no zone.
    timezone: str = "UTC"
    # Which number of 01/09/2017 comes first, where a file's other dates do not settle it.
    date_order: Literal["day", "month"] | None = None
    sample_every: int = Field(default=1, ge=1)
    sample: Literal["chronological", "hash"] = "hash"
    # The audit refuses to publish a corpus that has lost a larger share of its rows since the last run.
    max_lost_share: float = Field(default=0.2, ge=0, le=1)
    labeller: LabellerSpec | None = None
    corrections: Files = ()
    cascade_hours: float = Field(default=6, ge=0.01, le=24 * 366)
    region: RegionSpec = ()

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
