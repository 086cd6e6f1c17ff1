"""Which of the posts' event types a reference's event is, by its words."""

import re
from functools import lru_cache

_STORM = r"(?:extra|sub)[- ]?tropical cyclone"
# For each type: what names more of it, and what names a good of which it is less.
_TYPES = {
    "cyclone": (r"(tropical )?cyclone|hurricane|typhoon|tropical storm|\btc", None),
    "tornado": (r"tornado", None),
    "storm": (rf"{_STORM}|(thunder|hail|wind|convective |severe |coastal )?storm|hail|lightning|squall|derecho", None),
    "rain": (r"(?<!acid )rain(fall)?|precipitation|downpour", None),
    "wind": (r"wind|wind speed|gale|downburst", None),
    "flood": (r"flood(ing|water)?|inundation", None),
    "surge": (r"storm (surge|tide)|extreme sea level|high wave|rogue wave", None),
    "tsunami": (r"tsunami", None),
    "earthquake": (r"earthquake|ground shaking|liquefaction", None),
    "eruption": (r"eruption|volcanic activity|lava flow.*|ash/tephra fall|pyroclastic.*", None),
    "landslide": (r"(land|mud|rock) ?slide|avalanche|debris flow|lahar|mass movement|rock, debris and earth.*", None),
    "wildfire": (r"(wild|bush|forest |peat |wildland )fire", None),
    "heat": (r"(?<!marine )heat ?wave|extreme heat|(heat|hot) extreme|heat stress|(high|extreme) temperature", None),
    "cold": (r"cold (wave|spell)|blizzard|snow( ?storm|fall)|frost|freez(e|ing rain)|ice storm|icing", None),
    "drought": (r"drought|dry spell", None),
    "climate_change": (r"climate change|(global|climate) warming", None),
    "fire": (r"fire", None),
    "explosion": (r"explosion", None),
    "crash": (r"(traffic|rail|road|transportation|maritime) accident|crash|derailment", None),
    "attack": (r"armed conflict|terrorism", None),
    "smoke": (r"smoke|haze|air pollution", r"air quality"),
    "spill": (r"spill|leak|contamination|(water|soil) pollution|^pollution|toxic gas|sewage overflow", None),
    "dam_failure": (r"(dam|levee|dike) (failure|breach)|reservoir flooding", None),
    "debris": (r"(?<!space )debris|disaster and conflict waste", None),
    "death": (
        r"(^|human |excess |premature |related |increased |higher )(death|mortality)|fatalit(y|ie)",
        r"li(fe|ve)",
    ),
    "injury": (r"injur(y|ie)|casualt(y|ie)", None),
    "illness": (r"(?<!plant )(?<!animal )disease|illness|morbidity|cholera|malaria|dengue|epidemic|outbreak", None),
    "distress": (r"anxiety|trauma|distress|ptsd|mental (health problem|illness|disorder)", r"mental health"),
    "displacement": (r"displacement|homelessness|forced migration|displaced people", None),
    "building_damage": (
        r"building collapse|(property|building|housing) damage",
        r"home|house|housing|building|property",
    ),
    "infrastructure_damage": (
        r"(bridge|structural|tunnel|infrastructure) (failure|damage)",
        r"infrastructure|road|bridge",
    ),
    "crop_loss": (r"crop (failure|damage)", r"crop|yield|harvest|livestock|(crop|agricultural|food) producti(on|vity)"),
    "environment_harm": (
        r"biodiversity loss|coral bleaching|wetland loss.*|loss of mangrove",
        r"biodiversity|ecosystem|habitat",
    ),
    "power_outage": (
        r"(power|electricity) (outage|failure|cut)|blackout",
        r"(electricity|power) (supply|grid)|electricity",
    ),
    "fuel_shortage": (r"fuel shortage", r"fuel suppl(y|ie)"),
    "water_outage": (
        r"water (supply failure|shortage|scarcity|insecurity)",
        r"water (suppl(y|ie)|quality|security)|drinking water",
    ),
    "food_shortage": (
        r"food (shortage|insecurity)|famine|hunger|supply chain failure",
        r"food (security|suppl(y|ie)|availability)",
    ),
    "comms_outage": (r"telecommunications? failure", r"(tele)?communication"),
    "road_closure": (r"road closure", r"road (access|traffic)"),
    "transit_disruption": (
        r"(transport|rail|port) (disruption|closure)",
        r"transport(ation)?( system| network)?|shipping",
    ),
    "flight_disruption": (r"airport closure|flight (delay|cancellation)", r"flight|air traffic"),
    "health_disruption": (r"hospital closure", r"health( ?care)? (service|system|facilit(y|ie))|health ?care"),
    "school_closure": (r"school closure", r"schooling|school attendance"),
    "business_closure": (r"business (closure|interruption|disruption)", None),
    "economic_loss": (r"(economic|financial) (loss|damage|cost|shock)", r"gdp|income|livelihood|economic growth"),
    "price_rise": (r"(food|energy|fuel|electricity) price( spike| rise)?|inflation", None),
    "crime": (r"crime|looting", None),
    "evacuation": (r"evacuation", None),
    "protest": (r"civil unrest|protest|riot", None),
}
_TAIL = r"(e?s)?( (event|risk|hazard|frequency|intensity|severity|extreme|episode|rate|occurrence)s?)?$"
_MORE_OF, _LESS_OF = (
    {name: re.compile(rf"(?:^|(?<=[ /-]))(?:{both[at]}){_TAIL}") for name, both in _TYPES.items() if both[at]}
    for at in (0, 1)
)
_ELSE = re.compile(r" (in|from|by|due|for|on|at|over|across|during|with|under|through|that|which|to|including) .*")
_HARM = re.compile(
    r"^(\w+ )?(loss(es)?|damages?|destruction|disruptions?|declines?|reductions?|decreases?) (of|to|in) "
)
_FALL = re.compile(r"\b(reduced|lower|less|fewer|decreas\w+|declining|low|lack of|damaged|disrupted|poor|avoided)\b")
_MEASURE = re.compile(r"^.*\b(increases?|rise|risks?|frequency|intensity|severity|likelihood|incidence) (in|of) ")
_MOST_WORDS = 5


@lru_cache(maxsize=1 << 16)
def event_type(event: str, sign: int = 1) -> str | None:
    """`sign` is -1 where a statement's verb lowers the event. Less of a harm is no type."""
    text = re.sub(r"\s*\(.*?\)", "", event.lower())
    text, harms = _HARM.subn("", text)
    text = _ELSE.sub("", _MEASURE.sub(lambda measure: "less " * bool(_FALL.search(measure[0])), text))
    as_named = _longest(_MORE_OF, text)
    if not as_named:
        text, losses = re.subn(r" (loss|decline|reduction|disruption)(e?s)?$", "", text)
        harms += losses
    if len(text.split()) > _MOST_WORDS and not text.startswith(("rock,", "radio")):
        return None
    is_more = sign * (-1) ** (harms + len(_FALL.findall(text))) > 0
    return as_named if is_more else None if as_named else _longest(_LESS_OF, text)


def _longest(patterns: dict[str, re.Pattern[str]], text: str) -> str | None:
    found = [(match.start(), name) for name, pattern in patterns.items() if (match := pattern.search(text))]
    return min(found)[1] if found else None
