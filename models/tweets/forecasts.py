"""Tells events that a tweet reports from those that it only expects, fears or supposes, by English cue words."""

import re
from enum import StrEnum

from ..addresses import ANY_ADDRESS


class Status(StrEnum):
    REPORTED = "reported"
    # "Rain could cause *flooding*."
    EXPECTED = "expected"
    # "If the levee *breaks*, the town floods." What follows from it has not happened either.
    SUPPOSED = "supposed"


_CLAUSE_END = re.compile(r"[.!?;|…]+(?=\s|[A-Z][a-z])|\n|\s[-–—]\s|\b(?:but|already|so far)\b")
_NOISE = re.compile(ANY_ADDRESS)
_WORD = re.compile(r"\w+(?:'\w+)?")

_PRODUCE = r"(?:cause|bring|lead|trigger|result|produce|spark|mean|create|dump|unleash)"
_FORESEE = r"(?:expect(?:s|ed|ing)?|forecast(?:s|ed)?|predict(?:s|ed|ing)?|projected|anticipat(?:e|es|ed|ing))"
_EXPECTS = re.compile(
    # "May have flooded" is a guess about the past, and "can" mostly offers help.
    r"\b(?:(?:could|might|would|(?<!\bin )(?<!since )may(?! god| \d| you| all| the| we))(?! have|'ve)"
    rf"|will|\w+'ll|gonna|can(?= {_PRODUCE})|(?<!continue )(?<!continues )to(?= (?:bring|dump|unleash)\b)"
    rf"|(?:going|about|set|poised|bound|threaten(?:s|ing)?) to(?! the\b| #)|{_FORESEE}"
    r"|likely|possible|possibly|potential(?: for)?|potentially|impending|imminent|upcoming"
    r"|(?:risks?|threats?|chances?|possibility|fears?|danger|warns?|warned|warning) (?:of|for)"
    r"|(?:(?:brac|prepar)(?:e|es|ing)|ready) for|ahead of)\b"
)
# A cue reaches further through one of these: "could bring up to two feet of rain".
_CARRIES = re.compile(rf"\b(?:{_PRODUCE}|see|get|face|receive)\b")
_EXPECTED_AFTER = re.compile(
    r"(?: (?:and|or|&)(?: \w+){1,2})?(?: (?:is|are|still|also|now|very|remains?))* "
    r"(?:expected|forecast(?:ed)?|predicted|likely|possible|imminent|risks?|threats?|potential|feared)\b(?! to\b)"
)
_SUPPOSES = re.compile(r"\b(?:(?<!even )(?<!as )if|unless|in case|in the event)\b")
# What follows these is taken for granted, whatever went before: "we will help those hit by the storm".
_PRESUPPOSES = re.compile(
    r"\b(?:those|who|victims?|after|because|due to|from|by|since|despite|amid|following|for"
    r"|donat\w+|help\w*|support\w*|has|had|was|were)\b"
)
# How many words may stand between a cue and its event.
_REACH = 3
_CARRIED_REACH = 10
# How many characters are read on each side.
_CONTEXT = 120


def status_of(text: str, start: int, end: int) -> Status:
    """The status of the event whose trigger is `text[start:end]`."""
    clause = _CLAUSE_END.split(_NOISE.sub(" ", text[max(0, start - _CONTEXT) : start]))[-1]
    before = clause.replace("’", "'").lower()
    if _governs(_SUPPOSES, before):
        return Status.SUPPOSED
    if _governs(_EXPECTS, before) or _EXPECTED_AFTER.match(text[end : end + _CONTEXT].lower()):
        return Status.EXPECTED
    return Status.REPORTED


def _governs(cues: re.Pattern[str], before: str) -> bool:
    ends = [cue.end() for cue in cues.finditer(before)]
    if not ends:
        return False
    between = before[ends[-1] :]
    reach = _CARRIED_REACH if _CARRIES.search(between) else _REACH
    return len(_WORD.findall(between)) <= reach and not _PRESUPPOSES.search(between)
