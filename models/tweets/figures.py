"""The figure in what an event happened to: 40000 and "customers", in "nearly 40,000 customers"."""

import re
from dataclasses import dataclass

_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_WORDS = {word: number for number, word in enumerate(_NUMBER_WORDS.split(), 1)} | {"twenty": 20}
_SCALES = {"k": 1e3, "thousand": 1e3, "mil": 1e3, "mila": 1e3, "m": 1e6, "mn": 1e6, "million": 1e6}
_SCALES |= {"millones": 1e6, "milioni": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9, "dozen": 12, "hundred": 100}
_CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds"}
# A figure opens the thing, or follows words that hedge it. In "Highway 6" it is part of a name.
_HEDGE = (
    r"at|least|more|than|over|nearly|almost|about|around|some|up|to|as|many|an?|estimated|approx\w*\.?|roughly|another"
    r"|just|only|under|close|the|al|menos|más|de|casi|almeno|oltre|circa|più|di|mais|pelo"
)
_ANY_WORD, _ANY_SCALE = "|".join(_WORDS), "|".join(_SCALES)
_FIGURE = re.compile(
    rf"""(?:(?:{_HEDGE})\s+)*[~>+]?(?P<quantity>(?P<currency>[$€£])?
    (?P<number>\d{{1,3}}(?:(?P<mark>[,.\ ])\d{{3}})(?:(?P=mark)\d{{3}})*|\d{{1,12}}(?:[.,]\d{{1,2}})?|{_ANY_WORD})
    (?:\s?(?P<scale>{_ANY_SCALE}))?\+?)(?:\s+(?P<subject>.*)|$)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_AFTER_HEAD = re.compile(r"\s(?:of|in|from|and|or|at|on|with|who|that|de|di|en|y|e)\b|[,&(/]", re.IGNORECASE)
_PEOPLE = re.compile(
    r"people|ppl|persons?|lives|life|victims?|residents?|others?|more|dead|persona?[se]|pessoas?|v[ií]c?t+im\w+|folks"
)
_COUNT_PEOPLE = ("death", "injury", "illness", "missing", "stranded", "displacement", "evacuation", "rescue", "shelter")
_AGE = r"\b{0}[- ](?:y(?:ea)?rs?[- ]old|y/?o)\b|[a-z], {0},(?!\d)|\baged? {0}\b"
_PLURALS = ("s", "children", "men", "cattle", "feet", "staff", "personnel")


@dataclass(frozen=True)
class Figure:
    # As they stand in the thing.
    quantity: str
    subject: str | None
    value: float
    # None where the number seems to count nothing, as in "610 loop".
    unit: str | None


def figure_in(thing: str, event_type: str) -> Figure | None:
    if not (found := _FIGURE.fullmatch(thing.strip())):
        return None
    number, scale = found["number"].casefold(), _SCALES.get((found["scale"] or "").casefold(), 1)
    value = _WORDS.get(number) or float(
        number.replace(found["mark"], "") if found["mark"] else number.replace(",", ".")
    )
    unit = _CURRENCIES.get(found["currency"]) or _unit(found["subject"] or "", value * scale, event_type)
    return Figure(found["quantity"], found["subject"] or None, round(value * scale, 2), unit)


def is_age(value: float, text: str) -> bool:
    """As in "Woman, 79, dies"."""
    return value < 120 and bool(re.search(_AGE.format(f"{value:g}"), text, re.IGNORECASE))


def _unit(subject: str, value: float, event_type: str) -> str | None:
    words = re.findall(r"[^\W\d_]+", _AFTER_HEAD.split(subject)[0].lower())
    if not words:
        return "people" if event_type in _COUNT_PEOPLE else "not stated" if value >= 1000 else None
    if _PEOPLE.fullmatch(words[-1]):
        return "people"
    if value == 1 or re.search(r"\b(?:years?|months?)\W+olds?\b", subject, re.IGNORECASE):
        return None
    return words[-1] if words[-1].endswith(_PLURALS) or not words[-1].isascii() else None
