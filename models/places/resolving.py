"""Which place a name means in a corpus, if any."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from .focus import Focus, is_world_city
from .gazetteer import NO_AREA, Candidate, Gazetteer, Place
from .names import Name, NameReader, Role
from .region import Region
from .sites import SiteKind, is_site_word
from .spelling import is_generic, name_key

# A name is unambiguous where one place has this share of its places' prominence.
_UNAMBIGUOUS = 0.8
# A bare name of this prominence keeps its meaning, however often a local namesake is spelt out.
_NEVER_OUTWEIGHED = 500_000
# Far from the region, a smaller town's name more likely belongs to a firm, a street or a suburb.
_KNOWN_IN_COUNTRY, _KNOWN_ABROAD = 50_000, 100_000
# In a country up to this size, no town is that far.
_COMPACT_COUNTRY_KM2 = 1_000_000
# How much likelier a place is for lying in the region. That does not count against a world city.
_IN_REGION = 5


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    # None where the gazetteer has no likely place of that name. For a facility, the town in its name.
    place: Place | None
    site: SiteKind | None = None
    role: Role = "subject"


def dominant(candidates: Sequence[Candidate]) -> Candidate | None:
    total = sum(candidate.prominence for candidate in candidates)
    return next((candidate for candidate in candidates if candidate.prominence >= _UNAMBIGUOUS * total), None)


def is_code(written: str) -> bool:
    """Outside the United States, "TN" is not Tennessee."""
    return len(name_key(written)) <= 2


def _is_common_word(written: str) -> bool:
    """There are towns called North and University, but it takes "North, SC" to mean one."""
    return len(key := name_key(written)) > 2 and (is_generic(key) or is_site_word(key))


class Resolver:
    def __init__(
        self, gazetteer: Gazetteer, reader: NameReader, names: Iterable[Name], focus: Focus, region: Region | None
    ) -> None:
        """`names` are all the corpus's."""
        self._gazetteer, self._reader, self._focus = gazetteer, reader, focus
        self._region = region if region and region.parts else None
        qualified = {(name.written, name.area) for name in names if name.area}
        self._spelt_out: Collection[Place] = {self._best(reader.candidates(*name)).place for name in qualified}
        self._resolve = cache(self._likeliest)

    def mentions(self, names: Sequence[Name]) -> list[Mention]:
        mentions = []
        held: Place | None = None
        for name in names:
            place = self._resolve(name.written, name.area, held, bool(name.site))
            held = place if name.area else None
            site = None if place else name.site
            if site == "facility" and (towns := self._reader.namesake_towns(name.written)):
                town = self._best(towns)
                place = town.place if town.prominence >= _KNOWN_IN_COUNTRY and self._is_local(town.place) else None
            # A tag can open with any word, so only the region's own places are believed.
            if name.role != "tag" or (place and self._is_local(place)):
                mentions.append(Mention(name.start, name.end, place, site, name.role))
        if len(mentions) < 2:
            return mentions
        bare = {name.start: name.written for name in names if not name.area and not name.site}
        return [self._beside(one, bare[one.start], mentions) if one.start in bare else one for one in mentions]

    def _beside(self, mention: Mention, written: str, mentions: Sequence[Mention]) -> Mention:
        """A small town gives way to its namesake in the state of the post's other places."""
        place = mention.place
        if not place or place.kind not in ("town", "county") or place.population >= _KNOWN_IN_COUNTRY:
            return mention
        others = (one.place for one in mentions if one is not mention and one.role == "subject")
        states = {other.state for other in others if other and self._is_inside(other)} - {NO_AREA}
        near = [candidate for candidate in self._reader.candidates(written, None) if candidate.place.state in states]
        return replace(mention, place=self._best(near).place) if near and place.state not in states else mention

    def _is_inside(self, place: Place) -> bool:
        return bool(self._region and self._region.touches(place))

    def _is_local(self, place: Place) -> bool:
        is_home = place.kind == "country" and self._focus.is_in_country(place)
        return is_home or self._is_inside(place) or self._focus.is_local(place)

    def _best(self, candidates: Sequence[Candidate]) -> Candidate:
        def pull(candidate: Candidate) -> float:
            is_at_hand = self._is_inside(candidate.place) or (self._region and is_world_city(candidate.place))
            return self._focus.pull(candidate) * (_IN_REGION if is_at_hand else 1)

        return max(candidates, key=pull)

    def _likeliest(self, written: str, area: str | None, held: Place | None, is_site: bool) -> Place | None:
        """`held` is the place before this name, where this name is its area: "Tbilisi, Georgia"."""
        candidates = self._reader.candidates(written, area)
        if held:
            candidates = [c for c in self._reader.namesakes(written) if c.place != held and c.place.holds(held)]
        if is_site:
            # "East River" is a river, though some town was once called so.
            candidates = [c for c in candidates if c.prominence >= c.place.population / 2]
        if not candidates:
            return None
        if not area and not held and (_is_common_word(written) or self._is_half_a_state(written, candidates)):
            return None
        best = self._best(candidates)
        if area or held or not self._focus.is_known or self._is_local(best.place):
            return best.place
        # Where some write "Paradise, CA", the others' "Paradise" is that one too.
        local = [c for c in candidates if self._is_local(c.place)]
        if (spelt_out := [c for c in local if c.place in self._spelt_out]) and best.prominence < _NEVER_OUTWEIGHED:
            return self._best(spelt_out).place
        if self._is_known_from_afar(best, written):
            return best.place
        others = local or [c for c in candidates if c.place.kind == "country"]
        return self._best(others).place if others else None

    def _is_half_a_state(self, written: str, candidates: Sequence[Candidate]) -> bool:
        """Near North and South Dakota, a bare "Dakota" is neither, nor a town of that name."""
        if any(candidate.place.kind in ("state", "country") for candidate in candidates):
            return False
        key = name_key(written).removesuffix("s")
        north, south = (
            [one.place for one in self._gazetteer.look_up(side + key) if one.place.kind == "state"]
            for side in ("north", "south")
        )
        return bool(north and south) and any(map(self._focus.is_local, (*north, *south)))

    def _is_known_from_afar(self, candidate: Candidate, written: str) -> bool:
        place = candidate.place
        if place.kind == "country":
            return True
        if not self._focus.is_in_country(place):
            return candidate.prominence >= _KNOWN_ABROAD and not is_code(written)
        is_compact = self._gazetteer.place(place.country).square_km <= _COMPACT_COUNTRY_KM2
        return candidate.prominence >= _KNOWN_IN_COUNTRY or (is_compact and candidate.prominence >= place.population)
