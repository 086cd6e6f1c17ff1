"""The words of a text that may name places: the model's spans, mended, and the gazetteer's names that it missed."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from .gazetteer import Candidate, gazetteer, name_key
from .lexicon import LEXICON
from .markup import LINK_OR_HANDLE

_LONGEST_NAME = 4
_WORD = re.compile(rf"{LINK_OR_HANDLE}|(?P<word>(?:[A-Z]\.){{2,}}|[^\W_]+)")
_INSIDE_NAME = {" ", ". ", "-", "'", "’"}
_BEFORE_AREA = {" ", ",", ", ", " #", ", #", ",#"}
_STORM_WORDS = {"hurricane", "typhoon", "cyclone", "storm", "superstorm", "tropical"}
_CUES = {"in", "near", "at", "outside", "across", "around", "from", "of", "to", "for", "downtown"}
_PART_OF = re.compile(r"(north|south)?(east|west)?(ern)?|[ns][ew]?|[ew]|central|coastal|downtown|greater|the")
# Words far more often than they are places, whatever their capitals.
_ORDINARY = frozenset(
    """a all am an and are as at be best by can come date deal deep do for god goes he help her here him home hope i if
    in is it la man many march may me most much my need no not of oh ok on or our pray real rt safe same say see she so
    the then time to too us van was we well won you""".split()
)
_STATE_CODES_THAT_ARE_WORDS = {"IN", "OR", "ME", "OK", "HI", "OH", "AL", "ID", "MA", "PA", "DE", "MD", "MS", "MT", "CO"}


@dataclass(frozen=True, slots=True)
class Name:
    start: int
    end: int
    key: str
    # What speaks for its being a place: the model, or else how it is written.
    form: Literal["marked", "tagged", "capitalised", "lower case"]
    # After a preposition: "in Katy".
    is_cued: bool
    is_one_word: bool
    # The key of the state or country that follows it and holds a place of its name: "Paris, TX".
    area: str | None = None


class NameReader:
    def __init__(self, storms: Collection[str]) -> None:
        self._storms = storms
        self._gazetteer = gazetteer()
        self.candidates = cache(self._candidates)
        self._key = cache(name_key)

    def read(self, text: str, spans: Sequence[tuple[int, int]]) -> list[Name]:
        """The text's names, in order and not overlapping."""
        words = [word for word in _WORD.finditer(text) if word["word"]]
        keys = [self._key(word[0]) for word in words]
        marks = _marks(words, spans)
        names: list[Name] = []
        first = 0
        while first < len(words):
            name, first = self._name_at(words, keys, marks, first)
            if name:
                names.append(name)
        return list(self._with_areas(text, names))

    def _candidates(self, key: str) -> list[Candidate]:
        """A key in capitals is a US state's postal code."""
        if state := self._gazetteer.us_states.get(key):
            others = self._gazetteer.look_up("losangeles")[:1] if key == "LA" else []
            return [Candidate(state, state.population), *others]
        return self._gazetteer.look_up(key)

    def _name_at(
        self, words: list[re.Match[str]], keys: list[str], marks: dict[int, int], first: int
    ) -> tuple[Name | None, int]:
        """The name that starts at a word, if any, and the next word to look at."""
        word, marked_end = words[first], marks.get(first)
        if first and keys[first - 1] in _STORM_WORDS and _gap(words, first) in (" ", " #") and not marked_end:
            return None, first + 1
        end = self._longest_known(words, keys, first)
        key = "".join(keys[first:end])
        if marked_end and end < marked_end:
            # "Southeast Texas" is in Texas, and "Houston Texas" is two names; "Houston Zoo" is one, of its own.
            is_prefix = _PART_OF.fullmatch(keys[first]) or self._is_event(keys[first])
            if is_prefix and self._longest_known(words, keys, first + 1) == marked_end:
                return None, first + 1
            rest = "".join(keys[end:marked_end])
            if end == first or not (self._is_event(rest) or self._is_area(rest) or self._is_area(rest.upper())):
                end, key = marked_end, "".join(keys[first:marked_end])
        if end == first + 1 or not key:
            if _is_state_code(words, first) and word[0].upper() in self._gazetteer.us_states:
                end, key = first + 1, word[0].upper()
            elif word[0] not in ("US", "U.S.") and (key in _ORDINARY or len(key) < 2 or key.isdigit()):
                return None, first + 1
        if end == first:
            return None, first + 1
        is_cued = first > 0 and keys[first - 1] in _CUES and _gap(words, first) in (" ", " #")
        if any(position in marks for position in range(first, end)):
            form = "marked"
        elif word.string.endswith("#", 0, word.start()):
            form = "tagged"
        else:
            form = "capitalised" if word[0][0].isupper() and words[end - 1][0][0].isupper() else "lower case"
        return Name(word.start(), words[end - 1].end(), key, form, is_cued, end == first + 1), end

    def _longest_known(self, words: list[re.Match[str]], keys: list[str], first: int) -> int:
        """One past the last word of the longest name in the gazetteer that starts here, or else `first`."""
        found, key = first, ""
        for last in range(first, min(first + _LONGEST_NAME, len(words))):
            if last > first and _gap(words, last) not in _INSIDE_NAME:
                break
            key += keys[last]
            if key in self._gazetteer:
                found = last + 1
        return found

    def _is_event(self, key: str) -> bool:
        return key in LEXICON or key in self._storms or any(key == w + s for s in self._storms for w in _STORM_WORDS)

    def _is_area(self, key: str) -> bool:
        return any(candidate.place.kind in ("state", "country") for candidate in self.candidates(key))

    def _with_areas(self, text: str, names: list[Name]) -> Iterator[Name]:
        """Notes the area that follows a name. Only that makes a storm's name a place: "Harvey, LA"."""
        for name, following in zip(names, [*names[1:], None], strict=False):
            gap = text[name.end : following.start] if following else None
            has_area = following and gap in _BEFORE_AREA and self.within(name.key, following.key)
            if self._is_event(name.key) and not (has_area and gap == ", " and name.form != "tagged"):
                continue
            yield replace(name, area=following.key) if following and has_area else name

    def within(self, key: str, area_key: str) -> list[Candidate]:
        """A name's places that lie in a state or country of the other name."""
        areas = [area.place for area in self.candidates(area_key) if area.place.kind in ("state", "country")]
        return [
            candidate
            for area in areas
            for candidate in self.candidates(key)
            if candidate.place.country == area.country
            and area.us_state in (None, candidate.place.us_state)
            and candidate.place.kind not in ("country", area.kind)
        ]


def _marks(words: list[re.Match[str]], spans: Sequence[tuple[int, int]]) -> dict[int, int]:
    """For each word in one of the model's spans, one past that span's last word."""
    marks: dict[int, int] = {}
    position = 0
    for start, end in sorted(spans):
        while position < len(words) and words[position].end() <= start:
            position += 1
        first = position
        while position < len(words) and words[position].start() < end:
            position += 1
        marks |= dict.fromkeys(range(first, position), position)
    return marks


def _gap(words: list[re.Match[str]], position: int) -> str:
    return words[position].string[words[position - 1].end() : words[position].start()]


def _is_state_code(words: list[re.Match[str]], position: int) -> bool:
    """Whether two letters are written as a state's code would be: "TX" anywhere, "IN" only as in "Gary, IN"."""
    word = words[position][0]
    if len(word) != 2:
        return False
    if word.upper() not in _STATE_CODES_THAT_ARE_WORDS:
        return word.isupper() or word.lower() != "la"
    return word.isupper() and position > 0 and _gap(words, position) == ", " and words[position - 1][0].istitle()
