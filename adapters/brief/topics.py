"""Where each type of event stands in a brief, what it is called there, and how much it matters."""

import re

from ...data_contracts.event_types import GROUP_OF

LIFELINES, SECONDARY, HARM, OTHER = "Lifelines", "Secondary hazards", "People and damage", "Evacuations and prices"
_SECTION_OF_GROUP = {"lifeline": LIFELINES, "secondary": SECONDARY, "hazard": SECONDARY, "people": HARM, "damage": HARM}

# The types that get a row, in order: its title, and its weight where room is short.
_ROWS = {
    "power_outage": ("Power out", 1.2),
    "water_outage": ("Water out or unsafe", 1.2),
    "fuel_shortage": ("Fuel short", 1),
    "food_shortage": ("Food or supplies short", 0.9),
    "comms_outage": ("Phones or internet out", 1),
    "health_disruption": ("Health care disrupted", 1.2),
    "road_closure": ("Roads closed", 1.1),
    "transit_disruption": ("Transit or ports halted", 0.8),
    "flight_disruption": ("Flights disrupted", 0.8),
    "school_closure": ("Schools closed", 0.85),
    "business_closure": ("Shops or plants shut", 0.9),
    "cancellation": ("Events cancelled", 0.4),
    "spill": ("Spills, contamination", 1.2),
    "dam_failure": ("Dam release or breach", 1.2),
    "explosion": ("Explosions", 1.1),
    "fire": ("Fires", 0.8),
    "smoke": ("Smoke", 0.35),
    "debris": ("Debris", 0.25),
    "death": ("Deaths", 1),
    "injury": ("Injuries", 0.6),
    "missing": ("Missing", 0.8),
    "stranded": ("Stranded", 0.7),
    "displacement": ("Displaced", 0.5),
    "illness": ("Illness", 0.5),
    "distress": ("Distress", 0.1),
    "building_damage": ("Buildings damaged", 0.65),
    "infrastructure_damage": ("Infrastructure damaged", 0.9),
    "crop_loss": ("Farm losses", 0.3),
    "environment_harm": ("Harm to nature", 0.2),
    "damage": ("Other damage", 0.12),
    "evacuation": ("Evacuations", 0.9),
    "price_rise": ("Prices up", 0.7),
    "economic_loss": ("Economic loss", 0.3),
    "crime": ("Looting or fraud", 0.25),
}
_OWN_TYPE_WEIGHT = 1.2
_NOUNS = {
    "cyclone": "hurricane or cyclone",
    "surge": "storm surge",
    "cold": "snow or cold",
    "dam_failure": "dam release or breach",
    "missing": "people missing",
    "stranded": "people stranded",
    "water_outage": "water out or unsafe",
    "food_shortage": "supply shortage",
    "comms_outage": "phone or internet outage",
    "health_disruption": "health care disruption",
    "business_closure": "shop or plant closure",
    "spill": "spill or contamination",
}

ROW_TYPES = tuple(_ROWS)
LIFELINE_TYPES = tuple(name for name in _ROWS if GROUP_OF[name] == "lifeline")
HAZARDS, RESPONSES = (
    tuple(name for name, its in GROUP_OF.items() if its == group and name not in _ROWS)
    for group in ("hazard", "response")
)
COUNTED_ONLY = (*HAZARDS, *RESPONSES)
# Help that follows a disaster is no failure spreading.
NO_KNOCK_ON = RESPONSES

_PLANT = {
    "refinery": r"refiner(?:y|ies)",
    "chemical plant": r"(?:petro)?chemical (?:plant|facilit|factor)\w*",
    "nuclear plant": r"nuclear (?:power )?(?:plant|station|reactor)s?",
    "pipeline": r"pipelines?",
}
_CARE = {"hospital": r"hospitals?", "care home": r"(?:nursing|care|retirement) homes?|assisted living"}
_WATERWORKS = {"treatment plant": r"(?:treatment|water|sewage|wastewater) (?:plant|facilit)\w*"}
_CUT_ROADS = {"washed out": r"wash(?:ed|es)? ?(?:outs?|away)", "bridge": r"bridges?"}
# Grave particulars, which a count would bury. They are looked for only in the posts that report the type.
_PARTICULARS = {
    "water_outage": {
        "boil notice": r"boil(?:ing)?",
        "E. coli": r"e\.? ?coli",
        **_WATERWORKS,
        "hospital": r"hospitals?",
    },
    "power_outage": {**_CARE, "substation": r"substations?"},
    "health_disruption": {"dialysis": r"dialysis", **_CARE},
    "road_closure": _CUT_ROADS,
    "business_closure": _PLANT,
    "fuel_shortage": {"pipeline": _PLANT["pipeline"]},
    "spill": {
        "sewage": r"sewage|sewers?|waste ?water",
        "oil": r"oil|crude",
        "chemicals": r"(?:petro)?chemicals?|benzene|ammonia|chlorine",
        "gas leak": r"gas leaks?",
        "radiation": r"radiation|radioactive",
    },
    "dam_failure": {"release": r"releas\w+", "breach": r"breach\w*|burst|broken?", "overflow": r"over(?:flow|top)\w*"},
    "explosion": _PLANT,
    "fire": _PLANT,
    "smoke": _PLANT,
    "illness": {"cholera": r"cholera", "carbon monoxide": r"carbon monoxide"},
    "stranded": _CARE,
    "infrastructure_damage": _CUT_ROADS | _WATERWORKS | _PLANT,
    "evacuation": {"mandatory": r"mandatory", **_CARE, "chemical plant": _PLANT["chemical plant"]},
    "price_rise": {"fuel": r"gas|gasoline|petrol|fuel|diesel", "gouging": r"goug\w+"},
}


def title(event_type: str) -> str:
    if event_type in _ROWS:
        return _ROWS[event_type][0]
    name = noun(event_type)
    return name[:1].upper() + name[1:]


def noun(event_type: str) -> str:
    return _NOUNS.get(event_type, event_type.replace("_", " "))


def weight(event_type: str) -> float:
    return _ROWS[event_type][1] if event_type in _ROWS else 0.5 if event_type in GROUP_OF else _OWN_TYPE_WEIGHT


def section(event_type: str, group: str) -> str | None:
    """None for a type whose count alone is shown."""
    return None if event_type in COUNTED_ONLY else _SECTION_OF_GROUP.get(group, OTHER)


def particulars(event_type: str) -> dict[str, re.Pattern[str]]:
    return {name: re.compile(rf"\b(?:{words})\b", re.I) for name, words in _PARTICULARS.get(event_type, {}).items()}
