"""From the spans that the reader takes for places to names that the gazetteer can look up."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ..classifiers.corpus import Span
from .gazetteer import WELL_KNOWN, Candidate, gazetteer, name_key

_BEFORE_AREA = re.compile(r",? ?#?")
_SPACE = re.compile(r",? +#?")


@dataclass(frozen=True, slots=True)
class Name:
    start: int
    end: int
    key: str
    # The key of the state or country that follows it and holds a place of its name: "Paris, TX".
    area: str | None = None


class NameReader:
    def __init__(self, storms: Collection[str]) -> None:
        self._storms = {*storms, *(f"{name}s" for name in storms)}
        self._gazetteer = gazetteer()
        self.candidates = cache(self._candidates)
        self.within = cache(self._within)

    def read(self, text: str, marked: Sequence[Span]) -> list[Name]:
        """The text's names, in order. Only an area after it makes a storm's name a place: "Harvey, LA"."""
        found = [name for span in sorted(marked) for name in self._names(text, *span) if name.key]
        names = []
        for name, following in zip(found, [*found[1:], None], strict=False):
            is_next = following and _BEFORE_AREA.fullmatch(text, name.end, following.start)
            if following and is_next and self.within(name.key, following.key):
                names.append(replace(name, area=following.key))
            elif name.key not in self._storms:
                names.append(name)
        return names

    def _names(self, text: str, start: int, end: int) -> Iterator[Name]:
        """ "Rockport Texas" is two."""
        whole = self._name(text, start, end)
        for space in () if self.candidates(whole.key) else _SPACE.finditer(text, start, end):
            first, area = self._name(text, start, space.start()), self._name(text, space.end(), end)
            if self.within(first.key, area.key):
                yield from (first, area)
                return
        yield whole

    def _name(self, text: str, start: int, end: int) -> Name:
        """A key in capitals is a US state's postal code."""
        key = name_key(text[start:end])
        return Name(start, end, key.upper() if key.upper() in self._gazetteer.us_states else key)

    def _candidates(self, key: str) -> list[Candidate]:
        if state := self._gazetteer.us_states.get(key):
            others = self._gazetteer.look_up("losangeles")[:1] if key == "LA" else []
            return [Candidate(state, state.population), *others]
        candidates = self._gazetteer.look_up(key)
        if not candidates and key.endswith("s"):  # a possessive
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
