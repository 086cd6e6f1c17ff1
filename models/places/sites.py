"""Roads, waters and facilities, which the gazetteer lacks. A word in the name says which it is."""

import re
from collections.abc import Iterator
from typing import Literal

from ..reader.reading import Span

SiteKind = Literal["road", "water", "facility"]

# For each kind, the words that end a name, as in English, and those that open one.
_WORDS: dict[SiteKind, tuple[str, str]] = {
    "road": (
        "road|rd|street|st|avenue|ave|boulevard|blvd|drive|lane|highway|hwy|freeway|fwy|parkway|pkwy|tollway"
        "|turnpike|expressway|motorway|causeway|bridge|tunnel|underpass|overpass",
        "highway|hwy|interstate|route|beltway|loop|calle|avenida|carretera|autopista|puente|rua|rodovia|ponte|strada"
        "|autostrada|rue|pont|شارع|طريق|جسر|نفق|دوار|улиц[аеы]|трасс[аеы]|мост",
    ),
    "water": (
        "river|creek|bayou|lake|reservoir|dam|levee|canal|channel|lagoon",
        "river|lake|r[ií]o|lago|presa|represa|embalse|fiume|diga|barrage|نهر|وادي|سد|بحيرة|شعيب|рек[аеи]|озер[оае]",
    ),
    "facility": (
        "airport|hospital|school|university|college|refinery|plant|station|stadium|center|centre|mall|church|mosque"
        "|port|zoo|prison|factory|terminal",
        "port of|university of|aeropuerto|aeroporto|hospital|ospedale|escuela|colegio|scuola|refiner[ií]a|estaci[oó]n"
        "|مطار|مستشفى|مدرسة|جامعة|مرفأ|ميناء|محطة|مصفاة|مجمع|аэропорте?|больниц[аеы]|заводе?",
    ),
}
_NAMES: dict[SiteKind, re.Pattern[str]] = {
    kind: re.compile(rf"[ _](?:{last})s?\.?$|^#?[وبل]?(?:{first})[ _]", re.IGNORECASE)
    for kind, (last, first) in _WORDS.items()
}
_LAST_WORDS = "|".join(last.title() for last, _ in _WORDS.values())
# In lower case, most are as often the sentence's next word: "Houston drive". "St. Louis" is the next name.
_FOLLOWING = re.compile(rf" (?!St\.? [A-Z])(?:{_LAST_WORDS}|river|creek|bayou|reservoir|dam)\b")
_NUMBERED = re.compile(
    r"\b(?:(?i:highway|hwy\.?|interstate|route) ?|I-?|(?:IH|US|SH|SR)-|(?:FM|SH) )\d{1,4}\b(?![.,]\d)"
)
_CODE = re.compile(r"#?[A-Z]{1,2}[- ]?\d{1,4}", re.IGNORECASE)


def site_kind(name: str) -> SiteKind | None:
    if _NUMBERED.search(name) or _CODE.fullmatch(name):
        return "road"
    return next((kind for kind, pattern in _NAMES.items() if pattern.search(name)), None)


def is_site_word(name: str) -> bool:
    return name.title() in _LAST_WORDS.split("|")


def site_end(text: str, end: int) -> int:
    """Where a name ends, with a word such as "River" that follows it."""
    following = _FOLLOWING.match(text, end)
    return following.end() if following else end


def numbered_roads(text: str) -> Iterator[Span]:
    return (road.span() for road in _NUMBERED.finditer(text))


def without_site_word(facility: str) -> str:
    return _NAMES["facility"].sub("", facility)
