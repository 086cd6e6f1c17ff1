"""The types of event, by group. labels/GUIDE.md says what each covers."""

from typing import Literal, get_args

Status = Literal["reported", "expected", "denied"]
STATUSES: tuple[Status, ...] = get_args(Status)

_GROUPS = {
    "hazard": "cyclone tornado storm rain wind flood surge tsunami earthquake eruption landslide wildfire heat cold "
    "drought climate_change fire explosion crash attack",
    "secondary": "smoke spill dam_failure debris",
    "people": "death injury illness distress missing stranded displacement",
    "damage": "building_damage infrastructure_damage damage crop_loss environment_harm",
    "lifeline": "power_outage fuel_shortage water_outage food_shortage comms_outage road_closure transit_disruption "
    "flight_disruption health_disruption school_closure business_closure cancellation",
    "economy": "economic_loss price_rise crime",
    "response": "warning evacuation rescue shelter aid recovery inquiry protest",
    "vague": "impact other",
}
GROUPS = tuple(_GROUPS)
GROUP_OF = {name: group for group, names in _GROUPS.items() for name in names.split()}
# Saved weights depend on this order.
TYPES = tuple(GROUP_OF)
# They say nothing of what happened.
VAGUE = tuple(_GROUPS["vague"].split())
