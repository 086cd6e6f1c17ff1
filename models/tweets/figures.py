"""The figure in what an event happened to: 40000 and "customers", in "nearly 40,000 customers"."""

import math
import re
from dataclasses import dataclass

_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen twenty"
)
_WORDS = {word: number for number, word in enumerate(_NUMBER_WORDS.split(), 1)}
_SCALE_WORDS = {
    12: "dozen",
    1e2: "hundred",
    1e3: "k thousand mil mila mille tausend libo тыс тысяч тысячи тысяча ألف الف آلاف الاف",
    1e5: "lakh lakhs lac lacs",
    1e6: "m mn mln mio million millions millionen millón millon millones milione milioni milhão milhões milyon"
    " млн миллион миллиона миллионов مليون ملايين",
    1e7: "crore crores",
    1e9: "b bn bln billion billions millardos miliardo miliardi milliard milliards milliarden bilhão bilhões mrd млрд"
    " مليار",
    1e12: "trillion",
}
_SCALES = {word: scale for scale, words in _SCALE_WORDS.items() for word in words.split()}
_CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds"}
# A figure opens the thing, or follows words that hedge it. In "Highway 6" it is part of a name.
_HEDGE = (
    r"at|least|more|than|over|nearly|almost|about|around|some|up|to|as|many|an?|estimated|approx\w*\.?|roughly|another"
    r"|just|only|under|close|the|al|menos|más|de|casi|almeno|oltre|circa|più|di|mais|pelo"
)
_ANY_WORD, _ANY_SCALE = "|".join(_WORDS), "|".join(_SCALES)
_NUMBER = rf"\d{{1,3}}(?:(?:,\d{{3}})+|(?:\.\d{{3}})+|(?: \d{{3}})+)|\d{{1,12}}(?:[.,]\d{{1,2}})?|{_ANY_WORD}"
# Two, for "hundred thousand" and "mil millones".
_SCALE = rf"(?:\s?(?:{_ANY_SCALE})\b\.?){{0,2}}"
_FIGURE = re.compile(
    rf"(?:(?:{_HEDGE})\s+)*(?P<between>between\s+)?[~>+]?(?P<quantity>(?P<currency>[$€£])?"
    rf"(?P<number>{_NUMBER})(?P<scale>{_SCALE})"
    rf"(?:(?:\s?[-–]\s?|\s(?:to|or|(?(between)and|to))\s)[$€£]?(?P<top>{_NUMBER})(?P<top_scale>{_SCALE}))?\+?)"
    r"(?:\s+(?P<subject>.*)|$)",
    re.IGNORECASE | re.DOTALL,
)
# The number goes on, or is a share: "twenty five", "2 in 3".
_MORE_NUMBER = re.compile(
    rf"(?:(?:in|out of|and) )?(?:{_ANY_WORD}|(?:thir|for|fif|six|seven|eigh|nine)(?:teen|ty))\b|(?:in|out of) \d",
    re.IGNORECASE,
)
_AFTER_HEAD = re.compile(r"\s(?:of|in|from|and|or|at|on|with|who|that|de|di|en|y|e)\b|[,&(/]", re.IGNORECASE)
_PEOPLE = re.compile(
    r"people|ppl|persons?|lives|life|victims?|residents?|others?|more|dead|persona?[se]|pessoas?|v[ií]c?t+im\w+|folks|ones"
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
    """Of a range it gives the lower end, which is what the post is sure of."""
    found = _FIGURE.fullmatch(thing.strip())
    if not found or _MORE_NUMBER.match(found["subject"] or ""):
        return None
    number, scale = _number(found["number"]), _scale(found["scale"])
    if found["top"]:
        top = _number(found["top"])
        if not found["scale"] and number <= top:
            # "17 to 22 billion", and "5 to 10,000".
            scale = _scale(found["top_scale"]) * (1000 if top % 1000 == 0 and number < top / 1000 else 1)
        if number * scale > top * _scale(found["top_scale"]):
            return None
    unit = _CURRENCIES.get(found["currency"]) or _unit(found["subject"] or "", number * scale, event_type)
    return Figure(found["quantity"], found["subject"] or None, round(number * scale, 2), unit)


def is_age(value: float, text: str) -> bool:
    """As in "Woman, 79, dies"."""
    return value < 120 and bool(re.search(_AGE.format(f"{value:g}"), text, re.IGNORECASE))


def _number(written: str) -> float:
    if not written[0].isdigit():
        return _WORDS.get(written.casefold(), 0)
    return float(re.sub(r"[,. ](?=\d{3})", "", written).replace(",", "."))


def _scale(written: str) -> float:
    return math.prod(_SCALES.get(word, 1) for word in written.casefold().replace(".", " ").split())


def _unit(subject: str, value: float, event_type: str) -> str | None:
    words = re.findall(r"[^\W\d_]+", _AFTER_HEAD.split(subject)[0].lower())
    if not words:
        return "people" if event_type in _COUNT_PEOPLE else "not stated" if value >= 1000 else None
    if _PEOPLE.fullmatch(words[-1]):
        return "people"
    if value == 1 or re.search(r"\b(?:years?|months?)\W+olds?\b", subject, re.IGNORECASE):
        return None
    return words[-1] if words[-1].endswith(_PLURALS) or not words[-1].isascii() else None
