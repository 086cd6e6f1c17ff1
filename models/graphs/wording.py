"""Whether two wordings name the same event. Character similarity alone would join opposites."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from .graph import Pair

FUNCTION_WORDS = frozenset(
    re.findall(r"\w+", "a an the of in on at to for from by with and or as into is are that this its their s")
)
# Words that a restatement adds without changing the event.
_FILLER = re.compile(r"occur\w*|happen\w*|contribut\w+|levels?|amounts?|overall|eventual\w*|ultimate\w*")
_MORE = re.compile(
    r"increas\w+|ris(?:e|es|ing)|rais(?:e|es|ed|ing)|high(?:er)?|more|greater|elevat(?:e|es|ed)|enhanc\w+"
    r"|accelerat\w+|intensif\w+|amplif\w+|exacerbat\w+|additional|further|continued"
)
_LESS = re.compile(
    r"decreas\w+|reduc\w+|declin\w+|low(?:er(?:s|ed|ing)?)?|less(?:en\w*|er)?|fewer|fall(?:s|ing)?|down"
    r"|drop(?:s|ped|ping)?|loss(?:es)?|lost|diminish\w*|deplet\w+|weak\w*|slow\w*|shrink\w*|decelerat\w+"
    r"|mitigat\w+|limit(?:s|ed|ing)?|cuts?|curb\w*|suppress\w*|inhibit\w*|impair\w*|shortages?|scarcity"
)
_NONE = re.compile(
    r"not?|non|never|without|anti|free|zero|lack\w*|absen\w+|prevent\w*|avoid\w*|stop\w*|halt\w*|ban(?:s|ned)?"
    r"|end|cessation|revers\w+|fail\w*|insufficient|inadequate|poor\w*|cannot|\w+n't"
)
_WORD = re.compile(r"(?<!\w)[-−]?\d+(?:[.,]\d+)*|\w+(?:'t)?|[<>]")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ating|ing|ated|ates?|ed|ies|es|(?<!s)s|e|y)$")
_RESTATES_FROM = 85


@lru_cache(maxsize=1 << 16)
def event_key(event: str) -> str:
    """The same for wordings that differ only in case, spacing, hyphens, apostrophes or a leading article."""
    text = re.sub(r"^\s*(?:the|an?)\s+", "", _fold(event))
    return re.sub(r"[\s_']|(?<=[^\W\d])[-‐–]|(?<=\d)[-‐–](?=[^\W\d])", "", text).rstrip(".")


def _fold(event: str) -> str:
    return unicodedata.normalize("NFKC", event).casefold().replace("’", "'")


@dataclass(frozen=True)
class Meaning:
    """The stems of what an event is about, and its words of direction in order: +, - or 0 for a negation."""

    topic: frozenset[str]
    direction: str


@lru_cache(maxsize=1 << 14)
def meaning(event: str) -> Meaning:
    topic, direction = set(), ""
    for word in _WORD.findall(_fold(event).replace("_", " ")):
        if _MORE.fullmatch(word):
            direction += "+"
        elif _LESS.fullmatch(word):
            direction += "-"
        elif _NONE.fullmatch(word):
            direction += "0"
        elif word not in FUNCTION_WORDS and not _FILLER.fullmatch(word):
            topic.add(_ENDING.sub("", word))
    return Meaning(frozenset(topic), direction)


def same_direction(first: str, second: str) -> bool:
    """True of "warming" and "more warming", and false of either with "less warming"."""
    one, other = meaning(first).direction, meaning(second).direction
    return one == other or not (one + other).strip("+")


def contrasts(first: str, second: str) -> bool:
    """Whether two wordings differ in direction, or one has a word or number in place of the other's."""
    if event_key(first) == event_key(second):
        return False
    one, other = meaning(first).topic, meaning(second).topic
    return not same_direction(first, second) or (_has_own_word(one, other) and _has_own_word(other, one))


def _has_own_word(words: frozenset[str], others: frozenset[str]) -> bool:
    return any(not any(_is_misspelling(word, other) for other in others) for word in words - others)


def _is_misspelling(word: str, other: str) -> bool:
    # Opposites differ at the front (biotic and abiotic, micro and macro), and slips mostly further on.
    return word.isalpha() and len(word) > 4 and word[:3] == other[:3] and OSA.distance(word, other) == 1


def is_opposite(first: str, second: str) -> bool:
    """Whether one says more of the very thing that the other says less of."""
    one, other = meaning(first), meaning(second)
    return one.topic == other.topic and {one.direction, other.direction} in ({"+", "-"}, {"+", "0"})


def restates(event: str, endpoint: str) -> bool:
    """Whether `event` is the given cause or effect in other words."""
    if event_key(event) == event_key(endpoint):
        return True
    if contrasts(event, endpoint):
        return False
    if fuzz.ratio(event_key(event), event_key(endpoint)) >= _RESTATES_FROM:
        return True
    said, given = meaning(event).topic, meaning(endpoint).topic
    # An added word changes an event more often ("climate change denial") than an omitted one does.
    shared = len(said & given)
    return shared > 0 and 3 * shared >= 2 * len(given) and 5 * shared >= 4 * len(said)


def spell_endpoint(event: str, pair: Pair) -> str:
    """The pair's own wording, where `event` is one of its ends or the prompt's name for one."""
    key = event_key(event)
    if key in (event_key(pair.cause), "initialcause"):
        return pair.cause
    return pair.effect if key in (event_key(pair.effect), "finaleffect") else event


def direction_of(word: str) -> int:
    """1 for a lower-case word that says more, -1 for one that says less or none, and 0 for any other."""
    if _MORE.fullmatch(word):
        return 1
    return -1 if _LESS.fullmatch(word) or _NONE.fullmatch(word) else 0
