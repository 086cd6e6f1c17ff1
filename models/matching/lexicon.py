"""General English and science that an encoder is too coarse for. Nothing here names one reference's events."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _by_member(groups: dict[str, str]) -> dict[str, str]:
    return {member.strip(): name for name, members in groups.items() for member in members.split(",")}


PHRASES = {
    r"\blarge[- ]scale\b": "extensive",
    r"\bcarbon(?= emission)": "co2",
    r"\b(slow|cut|fall|drop|cool)(\w*) down\b": r"\1\2",
}

# Abbreviations with one usual reading, and spellings. Each is replaced before anything else is read.
LONG_FORMS = _by_member(
    {
        "carbon dioxide": "co2",
        "methane": "ch4",
        "nitrous oxide": "n2o",
        "nitrogen dioxide": "no2",
        "nitrogen oxides": "nox",
        "sulfur dioxide": "so2",
        "ammonia": "nh3",
        "oxygen": "o2",
        "ozone": "o3",
        "water": "h2o",
        "greenhouse gas": "ghg, ghgs",
        "chlorofluorocarbons": "cfc, cfcs",
        "hydrofluorocarbons": "hfc, hfcs",
        "volatile organic compounds": "voc, vocs",
        "ultraviolet": "uv",
        "gross domestic product": "gdp",
        "consumer price index": "cpi",
        "body mass index": "bmi",
        "cardiovascular disease": "cvd",
        "gas": "gases, gasses",
        "sulfur": "sulphur",
        "vapor": "vapour",
        "labor": "labour",
        "behavior": "behaviour",
    }
)

# Beyond those of `wording.direction_of`.
MORE = _words(
    "growth growing grow grows grew rose risen surge surges surging spike spikes soaring boost boosts boosted up "
    "expansion expanded expanding expands heightened stronger strengthened strengthening intense heavier larger "
    "bigger faster improve improves improved improving improvement improvements better excess excessive gain gains"
)
LESS = _words(
    "fell shrank smaller dwindling destruction destroyed destroying destroys collapse collapses collapsing "
    "elimination eliminated eliminating removal removals deficit deficiency alleviated alleviation alleviating "
    "eased easing restricted restriction restrictions limitation stabilized stabilised stabilization stabilisation "
    "addressed resolved overcome"
)
# Less of a good, and more of anything else.
WORSE = _words("worse worsen worsens worsened worsening deteriorating deteriorated deterioration aggravated")
GOODS = _words("health quality security safety nutrition sleep fertility productivity stability wellbeing performance")
# Before another noun these give no direction: "growth hormone", "loss aversion".
DIRECTION_NOUNS = _words(
    "growth loss losses drop lack shortage scarcity failure ban end gain surge deficit removal cut cooling"
)

# Words that hold a variable and its direction in one.
SIGNED = {
    **dict.fromkeys(("warming", "warmer", "hotter"), ("temperature", 1)),
    **dict.fromkeys(("cooling", "cooler", "colder"), ("temperature", -1)),
    "insecurity": ("security", -1),
    "instability": ("stability", -1),
    "inequality": ("equality", -1),
    "inactivity": ("activity", -1),
    "inefficiency": ("efficiency", -1),
    "infertility": ("fertility", -1),
    "unemployment": ("employment", -1),
}

SYNONYMS = _by_member(
    {
        "change": "changes, changed, changing, altered, alteration, alterations, alters, shift, shifts, shifting",
        "impact": "impacts, impacted, disruption, disruptions, disrupted, disturbance, disturbances",
        "damage": "damages, damaged, harm, harms",
        "emissions": "emission, emitted, emitting, emits, release, releases, released, releasing",
        "use": "usage, uses, using, consumption, utilization, utilisation, intake, reliance, dependence",
        "production": "generation, formation, output",
        "combustion": "burning",
        "temperature": "heat",
        "mortality": "death, deaths, fatalities",
        "precipitation": "rain, rains, rainfall",
        "ocean": "oceans, oceanic, sea, seas, marine",
        "agriculture": "agricultural, farming",
        "anthropogenic": "manmade",
        "disease": "illness, illnesses",
        "transport": "transportation",
        "global": "worldwide",
    }
)

# What is measured of a thing. The thing alone may stand for any of them, but none stands for another.
ASPECTS = _by_member(
    {
        "stock": "level, levels, concentration, concentrations, accumulation, accumulates, buildup, content, mass",
        "emissions": "emissions",
        "use": "use",
        "production": "production",
        "activity": "activity, activities",
        "frequency": "frequency, frequent, likelihood, probability, incidence, prevalence",
        "intensity": "intensity, severity, magnitude",
    }
)

# These make another thing of a noun, often one with the opposite effects, and no narrower case of it.
OTHER_KINDS = _words(
    "sustainable unsustainable renewable nonrenewable clean cleaner green alternative efficient inefficient healthy "
    "unhealthy artificial synthetic false fake perceived expected former negative against cold cooling"
)

# Words that leave an event as it is.
EMPTY = _words(
    "a an the its their our s is are be being been was were has have very more most much some such significant "
    "significantly substantial considerable major overall total net average mean rapid rapidly gradual potential "
    "eventual eventually ultimately further amount amounts quantity number rate rates size extent degree scale "
    "severe prolonged persistent sustained widespread extensive "
    "event events occurrence occurrences occur occurs occurring happens condition conditions pattern patterns "
    "practice practices quantities numbers sizes"
)
# "Contributes to flooding", as a step of a chain, is flooding.
LEAD_INS = _words(
    "this which it leads leading lead results resulting contributes contributing contribution causes causing "
    "drives driving triggers triggering produces producing creates creating to in"
)
# A word of direction after one of these is about something else: "migration due to lower yields".
NEW_PHRASE = _words("from due by with for to through via because that which as and or but under during after than")
PREPOSITIONS = NEW_PHRASE | _words("of in on at into over across among within between")
