"""Finds phone numbers by their shape and by the words before them.

A post seldom says which country's number it gives, and nearly any run of digits is valid in some country's plan.
"""

import re

from .figures import COUNTED, ROUTE, YEAR

PHONE = "[phone]"

_FEWEST_DIGITS = 7
# With fewer, a number has no area code, and looks much like a range or a count.
_DIGITS_WITH_AREA = 9
# With more in one piece, it is an id.
_MOST_DIGITS = 14
_WORDS_BEFORE = 40

_DASH = r"\-‐‑‒–—"
_GAP = rf"(?:[ \xa0]?[{_DASH}][ \xa0]?|[./ \xa0])"
_DATE = rf"(?:[0-3]?\d[-/.][0-3]?\d[-/.]{YEAR}|{YEAR}[-/.][01]?\d[-/.][0-3]?\d)(?!\d)"
_TIME = r"[0-2]?\d:[0-5]\d(?!\d)"
_DECIMAL = r"(?:1[0-8]\d|[1-9]?\d)\.\d++(?![-.]\d)"
_NUMBER = re.compile(
    rf"(?<!\d)(?:(?P<figure>{_DATE}|{_TIME}|\+?{_DECIMAL}|\d{{1,3}}(?:,\d{{3}}(?!\d)){{1,5}}(?![- ]\d{{3}})"
    rf"|[0-3]?\d[-/.][0-3]?\d[-/.]\d\d(?![-/.]?\d)|\d{{1,3}}(?:\.\d{{1,3}}){{2}}\.\d(?![.\d]))"
    rf"|(?P<north_american>(?:\+?1{_GAP}?)?(?:\([2-9]\d\d\){_GAP}?|[2-9]\d\d{_GAP})\d{{3}}{_GAP}\d{{4}}(?!\d)"
    r"|1[-. ]8\d\d[-. ](?:\d{3}[-. ][A-Z]{4}|[A-Z]{3,4}[- ]?[A-Z]{3,5})\b)"
    rf"|(?:\(\+?\d{{1,5}}\){_GAP}?|\+ ?)?\d++"
    rf"(?:(?:{_GAP}?\(\d{{1,5}}\){_GAP}?|{_GAP})(?!{_DATE}|{_TIME}|(?<= )\d{{1,4}} {COUNTED})\d++){{0,7}}+)"
)
_CUE = re.compile(
    r"\b(?:call\w{0,3}|dial|phone|ph|tel\w{0,8}|tlf|cell?\w{0,5}|mobile?|m[oó]vil|fax|te?xt|sms|whatsapp|hotlines?"
    r"|helpline|conta[ct]t?\w{0,4}|ll[aá]m\w{0,5}|chiam\w{0,5}|lig(?:ue|ar)|fone|tél\w{0,8}|appel\w{0,3}"
    r"|n[uú]mero verde|тел\w{0,6})\b\D{0,20}$",
    re.I,
)
_MAKES_A_FIGURE = re.compile(rf"(?:[$€£¥₱₹]|\b(?:usd|eur|php|rs|{ROUTE})\b\.?) ?$", re.I)
_COUNTED = re.compile(rf" ?(?:[%$€£]|{COUNTED})")
_ROUND = re.compile(r"[1-9]\d*000")
_YEAR = re.compile(YEAR)
_PAST_YEAR = re.compile(r"(?:1[89]|20)\d\d")


def without_phone_numbers(text: str) -> str:
    return _NUMBER.sub(lambda number: PHONE if _is_phone(number) else number[0], text)


def _is_phone(number: re.Match[str]) -> bool:
    if number["figure"] or number["north_american"]:
        return not number["figure"]
    if len(number[0]) < _FEWEST_DIGITS:
        return False
    # Arabic and other digits become Western ones.
    groups = ["".join(str(int(digit)) for digit in group) for group in re.findall(r"\d+", number[0])]
    digits = "".join(groups)
    before = number.string[max(0, number.start() - _WORDS_BEFORE) : number.start()]
    if len(digits) < _FEWEST_DIGITS or max(map(len, groups)) > _MOST_DIGITS or _MAKES_A_FIGURE.search(before):
        return False
    if number[0][0] in "+(" and not _ROUND.fullmatch(digits) and not _YEAR.fullmatch(groups[0]):
        return True
    if digits[0] == "0" and len(digits) >= _DIGITS_WITH_AREA:
        return True
    if _COUNTED.match(number.string, number.end()) or all(map(_PAST_YEAR.fullmatch, groups)):
        return False
    if _CUE.search(before):
        return groups[0] != "911" or len(digits) >= _DIGITS_WITH_AREA
    return not _ROUND.fullmatch(digits) and _has_a_phones_shape(number[0], groups)


def _has_a_phones_shape(number: str, groups: list[str]) -> bool:
    sizes = [len(group) for group in groups]
    if any(map(_YEAR.fullmatch, groups)) or 1 in sizes[1:]:
        return False
    if sum(sizes) >= _DIGITS_WITH_AREA:
        return max(sizes) > 3 or ("/" not in number and sizes[-3:] in ([3, 3, 3], [3, 2, 2]))
    is_range = all(group[-1] == "0" for group in groups)
    return len(groups) == 1 or (sizes in ([3, 4], [4, 4]) and "/" not in number and not is_range)
