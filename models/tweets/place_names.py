"""The words of a text that may name places: the model's spans, mended, and the gazetteer's names that it missed."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from ..addresses import ANY_ADDRESS
from ..classifiers.corpus import Span
from .gazetteer import WELL_KNOWN, Candidate, gazetteer, name_key
from .lexicon import LEXICON, PLACE_PREPOSITIONS, STORM_WORDS

_LONGEST_NAME = 4
_WORD = re.compile(rf"{ANY_ADDRESS}|(?P<word>(?:[A-Z]\.){{2,}}|\w[\w\u0300-\u036f]*)")
_INSIDE_NAME = {" ", "-", "'", "’"}
_ABBREVIATIONS = {"st", "ft", "mt"}
_BEFORE_AREA = {" ", ",", ", ", " #", ", #", ",#"}
_PART_OF = re.compile(r"(north|south)?(east|west)?(ern)?|[ns][ew]?|[ew]|central|coastal|downtown|greater|the")
# Last words that make a name a place's, though no gazetteer has it.
_FEATURE = re.compile(
    r"river|creek|bayou|lakes?|reservoir|dam|bay|beach|island|valley|canyon|hills?|mountains?|park|county|parish"
    r"|district|village|road|rd|street|st|avenue|ave|boulevard|blvd|highway|hwy|freeway|bridge|airport|hospital"
    r"|cent(er|re)|stadium|church|temple"
)
# Words far more often than they are places, whatever their capitals.
_EVERYDAY_WORDS = """
a all am an and any are area as at be best but by can come date deal deep do for god goes he help her here him home
hope how i if in is it la man many march may me most much my need new no not now of oh ok on one or our out pray real
rt safe same say see she so the then time to too un up us van was we well who why won you
"""
_EVERYDAY = frozenset(_EVERYDAY_WORDS.split())
# The model's spans often run on into one of these.
_DANGLING = {"area", "of", "the", "and", "in"}
_OPEN_NAMES = {"la", "new", "the", "van"}
# Towns bear these names too.
_INSTITUTIONS = {"redcross", "whitehouse"}
_STATE_CODES_THAT_ARE_WORDS = {"IN", "OR", "ME", "OK", "HI", "OH", "AL", "ID", "MA", "PA", "DE", "MD", "MS", "MT", "CO"}
# "#HoustonFloods" names an event.
_TOPIC_TAG = re.compile(r".+(flood(s|ing)?|quake|fires?|storms?|relief|strong|\d)")
# After a clock time, "CT" and "MT" are time zones.
_CLOCK_WORDS = re.compile(r"\d*[ap]m|\d+")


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
    # "Brazos River".
    is_feature: bool
    # The key of the state or country that follows it and holds a place of its name: "Paris, TX".
    area: str | None = None


@dataclass(frozen=True)
class _Words:
    text: str
    spans: list[Span]
    keys: list[str]
    # What stands between each word and the one before it.
    gaps: list[str]
    # For each word in one of the model's spans, one past that span's last word.
    marks: dict[int, int]

    def written(self, position: int) -> str:
        return self.text[slice(*self.spans[position])]

    def follows(self, position: int, keys: Collection[str]) -> bool:
        return position > 0 and self.keys[position - 1] in keys and self.gaps[position] in (" ", " #")


class NameReader:
    def __init__(self, storms: Collection[str]) -> None:
        self._events = {*LEXICON, *storms, *(f"{word}{name}" for name in storms for word in STORM_WORDS)}
        self._events.update(f"{name}s" for name in storms)
        self._gazetteer = gazetteer()
        self._key = cache(name_key)
        self.candidates = cache(self._candidates)
        self.within = cache(self._within)

    def read(self, text: str, marked: Sequence[Span]) -> list[Name]:
        """The text's names, in order and not overlapping."""
        spans = [word.span() for word in _WORD.finditer(text) if word["word"]]
        gaps = [text[before[1] : span[0]] for before, span in zip([(0, 0), *spans], spans, strict=False)]
        keys = [self._key(text[start:end]) for start, end in spans]
        words = _Words(text, spans, keys, gaps, _marks(spans, keys, marked))
        names: list[Name] = []
        first = 0
        while first < len(spans):
            end, key = self._name_at(words, first)
            if key and key not in _INSTITUTIONS:
                names.append(_name(words, first, end, key))
            first = max(end, first + 1)
        return list(self._with_areas(text, names))

    def _candidates(self, key: str) -> list[Candidate]:
        """A key in capitals is a US state's postal code."""
        if state := self._gazetteer.us_states.get(key):
            others = self._gazetteer.look_up("losangeles")[:1] if key == "LA" else []
            return [Candidate(state, state.population), *others]
        candidates = self._gazetteer.look_up(key)
        if not candidates and key.endswith("s"):  # a possessive without its apostrophe
            return [candidate for candidate in self._gazetteer.look_up(key[:-1]) if candidate.prominence >= WELL_KNOWN]
        return candidates

    def _within(self, key: str, area_key: str) -> list[Candidate]:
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

    def _name_at(self, words: _Words, first: int) -> tuple[int, str]:
        """One past the last word of the name that starts at a word, and its key, which is empty if there is none."""
        end = self._longest_known(words, first)
        if end == first and first not in words.marks and len(words.keys[first]) != 2:
            return first, ""
        if end < words.marks.get(first, 0):
            end = self._mended_end(words, first, end)
        if first in words.marks and first < end < len(words.keys) and _adds_feature(words, end):
            end += 1
        if end <= first + 1:
            word, key = words.written(first), words.keys[first]
            if word.upper() in self._gazetteer.us_states and _is_state_code(words, first):
                return first + 1, word.upper()
            if word not in ("US", "U.S.") and _is_no_name(key):
                return first, ""
            if _TOPIC_TAG.fullmatch(key) and key not in self._gazetteer:
                return first, ""
        # "Hurricane Florence" is no place, even in a corpus of another storm.
        if end == first + 1 and words.follows(first, STORM_WORDS) and words.written(first - 1)[0].isupper():
            return end, ""
        key = "".join(words.keys[first:end])
        # The Camp Fire is named after a creek, and is not in Camp County.
        if end < len(words.keys) and words.written(end) == "Fire" and words.gaps[end] == " ":
            return end, key if self._is_well_known(key) else ""
        return end, key

    def _mended_end(self, words: _Words, first: int, known_end: int) -> int:
        """Where a name ends that the model made longer than any in the gazetteer.

        "Southeast Texas" and "Houston Flood" hold a shorter name, and "Fulton Texas" two; "Brazos River" is whole.
        """
        end = words.marks[first]
        is_prefix = _PART_OF.fullmatch(words.keys[first]) or words.keys[first] in self._events
        if is_prefix and first + 1 < end and self._is_known(words, first + 1, end):
            return first
        if _FEATURE.fullmatch(words.keys[end - 1]):
            return end
        if self._is_well_known("".join(words.keys[first:known_end])):
            return known_end
        for split in range(first + 1, min(end, first + _LONGEST_NAME + 1)):
            if words.keys[split] in self._events or self._is_area(words, split, end):
                return split
        return end

    def _longest_known(self, words: _Words, first: int) -> int:
        """One past the last word of the longest name in the gazetteer that starts here, or else `first`."""
        found, key = first, ""
        for last in range(first, min(first + _LONGEST_NAME, len(words.keys))):
            gap = words.gaps[last]
            if key and gap not in _INSIDE_NAME and not (gap == ". " and words.keys[last - 1] in _ABBREVIATIONS):
                break
            key += words.keys[last]
            if key in self._gazetteer and (last == first or _is_written_as_one(words, first, last + 1)):
                found = last + 1
        return found

    def _is_well_known(self, key: str) -> bool:
        return any(candidate.prominence >= WELL_KNOWN for candidate in self.candidates(key))

    def _is_known(self, words: _Words, first: int, end: int) -> bool:
        return self._longest_known(words, first) >= end or self._is_area(words, first, end)

    def _is_area(self, words: _Words, first: int, end: int) -> bool:
        key = "".join(words.keys[first:end])
        is_code = end == first + 1 and words.written(first) in self._gazetteer.us_states
        return is_code or any(candidate.place.kind in ("state", "country") for candidate in self.candidates(key))

    def _with_areas(self, text: str, names: list[Name]) -> Iterator[Name]:
        """Notes the area that follows a name. Only that makes a storm's name a place: "Harvey, LA"."""
        for name, following in zip(names, [*names[1:], None], strict=False):
            gap = text[name.end : following.start] if following else None
            area = following.key if following and gap in _BEFORE_AREA and self.within(name.key, following.key) else None
            if name.key not in self._events or (area and area.isupper() and gap == ", "):
                yield replace(name, area=area) if area else name


def _name(words: _Words, first: int, end: int, key: str) -> Name:
    if any(position in words.marks for position in range(first, end)):
        form = "marked"
    elif words.gaps[first].endswith("#"):
        form = "tagged"
    else:
        form = "capitalised" if words.written(first)[0].isupper() else "lower case"
    is_cued, is_one_word = words.follows(first, PLACE_PREPOSITIONS), end == first + 1
    is_feature = not is_one_word and bool(_FEATURE.fullmatch(words.keys[end - 1]))
    return Name(words.spans[first][0], words.spans[end - 1][1], key, form, is_cued, is_one_word, is_feature)


def _marks(words: list[Span], keys: list[str], marked: Sequence[Span]) -> dict[int, int]:
    marks: dict[int, int] = {}
    position = 0
    for start, end in sorted(marked):
        while position < len(words) and words[position][1] <= start:
            position += 1
        first = position
        while position < len(words) and words[position][0] < end:
            position += 1
        last = next((last for last in reversed(range(first, position)) if keys[last] not in _DANGLING), first - 1)
        marks |= dict.fromkeys(range(first, last + 1), last + 1)
    return marks


def _is_no_name(key: str) -> bool:
    return key in _EVERYDAY or len(key) < 2 or key.isdigit() or bool(_FEATURE.fullmatch(key) or _PART_OF.fullmatch(key))


def _adds_feature(words: _Words, position: int) -> bool:
    """The model often stops short of the last word of "Brazos River"."""
    is_feature = _FEATURE.fullmatch(words.keys[position]) and words.keys[position] not in _ABBREVIATIONS
    return bool(is_feature) and words.gaps[position] == " " and words.written(position).istitle()


def _is_written_as_one(words: _Words, first: int, end: int) -> bool:
    """Keys have no spaces, so "in a" meets Ina, and "Texas city" Texas City."""
    is_cased_alike = words.written(first)[0].isupper() == words.written(end - 1)[0].isupper()
    if words.written(end - 1) == "CO" and not words.written(first).isupper():  # Colorado, not "County"
        return False
    if first in words.marks or not is_cased_alike:
        return is_cased_alike
    return words.keys[first] not in _EVERYDAY - _OPEN_NAMES and words.keys[end - 1] not in _EVERYDAY


def _is_state_code(words: _Words, position: int) -> bool:
    """Whether two letters are written as a state's code would be: "TX" anywhere, "IN" only as in "Gary, IN"."""
    word = words.written(position)
    if position and _CLOCK_WORDS.fullmatch(words.keys[position - 1]):
        return False
    if word.upper() not in _STATE_CODES_THAT_ARE_WORDS:
        return word.isupper() or word.lower() != "la"
    follows_a_name = position > 0 and words.gaps[position] in (", ", " ") and words.written(position - 1).istitle()
    return word.isupper() and follows_a_name
