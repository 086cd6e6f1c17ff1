"""From the spans that the reader takes for places to names, each with what its context says of it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from ..reader.reading import Span, overlap
from .gazetteer import Candidate, Gazetteer
from .sites import SiteKind, numbered_roads, site_end, site_kind, without_site_word
from .spelling import likely_keys, name_key

# A place of this prominence is known to people far from it.
_WELL_KNOWN = 250_000
# A province that shares its name with a town of this prominence in it means the town.
_NAMESAKE_TOWN = 10_000
_BEFORE_AREA = re.compile(r",? ?#?")
_SPACE = re.compile(r",? +#?|, ?")
_COUNTY = re.compile(r" (?:(?i:county|parish)|Co)\b")
_FIRM_WORDS = (
    "Post|Times|Chronicle|Tribune|Herald|Gazette|Journal|Globe|Sun|Telegraph|Observer|Daily|Morning News|Magazine"
    "|News-[A-Z][a-z]+|Inc|Corp|Corporation|Company|LLC|Ltd|Petroleum|Energy|Airlines|Airways|Insurance|Roadhouse"
    "|FC|United"
)
_FIRM = re.compile(rf" (?:{_FIRM_WORDS})\b(?! (?:Office|Square|Way))")
_SOURCE = re.compile(r"\bvia (?:the )?$", re.IGNORECASE)
_HELP = (
    r"crews?|teams?|troops|firefighters|volunteers|rescuers|help|aid|support|donations?|supplies|love|prayers|thoughts"
)
_HELP_FROM = re.compile(rf"\b(?:{_HELP})\b(?: \w+){{0,2}} from (?:the )?#?$", re.IGNORECASE)
_SENDS = re.compile(
    r"(?:, \w+)?(?: [\w-]+){0,3}? (?:sends?|sending|donat(?:es?|ed|ing)|pledges?|offers?|head(?:s|ed|ing)? to)\b", re.I
)
_OPENING = re.compile(r"(?:RT @\w+: )?\W*")
_AGENCY = re.compile(r"(?:, [\w. ]{2,20}?)? ?\([A-Z][\w ]{1,15}\) ?[-–—:]")
_DASH = re.compile(r"(?:, [\w.]{2,12})? ?(?:[–—]|--| - )")
_HAZARD_TAG = re.compile(
    r"#([^\W\d]{2,30}?)_?(?:flood(?:s|ing)?|(?:wild|bush)?fires?|(?:earth)?quake|storm)\d*\b", re.I
)
_CONTEXT = 60

# A name is an aside where it is a dateline or the origin of help, and a tag where it is part of one: #TownFlood.
Role = Literal["subject", "aside", "tag"]


@dataclass(frozen=True, slots=True)
class Name:
    start: int
    end: int
    # In the post's words.
    written: str
    role: Role = "subject"
    # The area that follows it and holds a place of its name: "Paris, TX".
    area: str | None = None
    # What it is, unless it proves to be a town's name, as "Lake Charles" does.
    site: SiteKind | None = None


class NameReader:
    def __init__(self, gazetteer: Gazetteer, storms: Collection[str] = ()) -> None:
        self._storms = {*storms, *(f"{name}s" for name in storms)}
        self._gazetteer = gazetteer
        self.namesakes = cache(self._namesakes)
        self.candidates = cache(self._candidates)

    def read(self, text: str, marked: Sequence[Span]) -> list[Name]:
        """The text's names, in order and apart. Only an area after it makes a storm's name a place."""
        found = [name for span in _spans(text, marked) for name in self._names(text, *span)]
        tags = (
            Name(*tag.span(1), tag[1], "tag")
            for tag in _HAZARD_TAG.finditer(text)
            if self.candidates(tag[1], None) and not any(overlap(tag.span(), (n.start, n.end)) for n in found)
        )
        found = sorted([*found, *tags], key=lambda name: name.start)
        names: list[Name] = []
        for name, following in zip(found, [*found[1:], None], strict=False):
            if names and names[-1].area and names[-1].role == "aside":
                name = replace(name, role="aside")
            is_next = following and _BEFORE_AREA.fullmatch(text, name.end, following.start)
            if following and is_next and self.candidates(name.written, following.written):
                names.append(replace(name, area=following.written))
            elif name_key(name.written) not in self._storms:
                names.append(name)
        return names

    def namesake_towns(self, facility: str) -> list[Candidate]:
        """Of "Beirut port", those called Beirut."""
        return [c for c in self.candidates(without_site_word(facility), None) if c.place.kind == "town"]

    def _names(self, text: str, start: int, end: int) -> Iterator[Name]:
        """None for a firm or a newspaper, and two for "Rockport Texas"."""
        written, before = text[start:end], text[max(0, start - _CONTEXT) : start]
        is_known = bool(self.candidates(written, None))
        is_firm = _FIRM.match(text, end) or (not is_known and _FIRM.search(written))
        if is_firm or _SOURCE.search(before) or before.endswith("@") or not name_key(written):
            return
        if not is_known and (tag := _HAZARD_TAG.fullmatch(f"#{written.lstrip('#')}")):
            start += len(written) - len(written.lstrip("#"))
            yield Name(start, start + len(tag[1]), tag[1], "tag")
            return
        role = (
            "aside"
            if _HELP_FROM.search(before) or _SENDS.match(text, end) or _is_dateline(text, start, end)
            else "subject"
        )
        for space in () if is_known else _SPACE.finditer(text, start, end):
            first, area = text[start : space.start()], text[space.end() : end]
            if self.candidates(first, area):
                yield from (Name(start, space.start(), first, role), Name(space.end(), end, area, role))
                return
        yield Name(start, end, written, role, site=site_kind(written))

    def _candidates(self, written: str, area: str | None) -> list[Candidate]:
        """The places that a post can mean by the name, in an area of the other name if there is one."""
        found = self.namesakes(written)
        if area:
            areas = [c.place for c in self.namesakes(area) if c.place.kind != "town"]
            found = [c for c in found if any(a != c.place and a.holds(c.place) for a in areas)]
        return [candidate for candidate in found if not any(_hides(other, candidate) for other in found)]

    def _namesakes(self, written: str) -> list[Candidate]:
        for key in likely_keys(written):
            codes = self._gazetteer.look_up(key.upper()) if len(key) <= 3 and key.upper() != key else []
            if found := [*codes, *self._gazetteer.look_up(key)]:
                return found
        # A possessive that has lost its apostrophe.
        key = name_key(written)
        return [c for c in self._gazetteer.look_up(key[:-1]) if c.prominence >= _WELL_KNOWN] if key[-1:] == "s" else []


def _spans(text: str, marked: Sequence[Span]) -> Iterator[Span]:
    """In order and apart, each with a word such as "County" or "River" that follows it."""
    reached = 0
    for start, end in sorted([*marked, *numbered_roads(text)], key=lambda span: (span[0], -span[1])):
        if reached <= start < (end := min(end, len(text))):
            county = _COUNTY.match(text, end)
            reached = county.end() if county else site_end(text, end)
            yield start, reached


def _is_dateline(text: str, start: int, end: int) -> bool:
    opens = _OPENING.fullmatch(text, 0, start) and text[start:end].isupper()
    return bool(_AGENCY.match(text, end) or (opens and _DASH.match(text, end)))


def _hides(one: Candidate, other: Candidate) -> bool:
    """Of two places with one name, one within the other, whether people mean the first by it."""
    if one.place == other.place:
        return False
    if one.place.holds(other.place):
        return one.place.kind == "country"
    if not (other.place.holds(one.place) and one.place.kind == "town"):
        return False
    is_main_town = one.prominence >= max(_NAMESAKE_TOWN, other.prominence / 4)
    return other.place.kind == "county" or (other.place.kind == "state" and is_main_town)
