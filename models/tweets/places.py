"""Place mentions, resolved offline. The corpus's own region settles which of a name's places is meant."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np

from ..classifiers.corpus import Span
from .gazetteer import Candidate, Place
from .place_names import Name, NameReader
from .region import Region

# A name is unambiguous where one place has this share of its places' prominence.
_UNAMBIGUOUS = 0.8
# A bare name of this prominence keeps its meaning, however often a local namesake is spelt out.
_NEVER_OUTWEIGHED = 1_000_000
_SMALLEST_ANCHOR = 15_000
# Far from the region, a smaller town's name more likely belongs to a street or a suburb that the gazetteer lacks.
_KNOWN_IN_COUNTRY, _KNOWN_ABROAD = 50_000, 100_000


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    # None where the gazetteer has no likely place of that name.
    place: Place | None


def locate(
    texts: Sequence[str], spans: Sequence[Sequence[Span]], storms: Collection[str], positions: np.ndarray
) -> list[list[Mention]]:
    """Each text's mentions, in order and not overlapping.

    `texts` are a whole corpus's, and `spans` the reader's for them. `storms` are the names, in lower case, that
    mean a storm here. `positions` is the [n, 2] latitudes and longitudes of the corpus's geotagged tweets.
    """
    reader = NameReader(storms)
    names = [reader.read(text, marked) for text, marked in zip(texts, spans, strict=True)]
    resolver = _Resolver(reader, [name for found in names for name in found], positions)
    return [resolver.mentions(found) for found in names]


def main_time_zone(mentions: Iterable[Iterable[Mention]]) -> ZoneInfo | None:
    """The time zone of most of the towns that a corpus names."""
    zones = Counter(m.place.time_zone for found in mentions for m in found if m.place and m.place.time_zone)
    return ZoneInfo(max(sorted(zones), key=zones.__getitem__)) if zones else None


class _Resolver:
    def __init__(self, reader: NameReader, names: Sequence[Name], positions: np.ndarray) -> None:
        self._reader = reader
        self._region = Region(self._anchors(names), positions)
        qualified = {(name.key, name.area) for name in names if name.area}
        self._spelt_out = {self._region.likeliest(reader.within(key, area)).place for key, area in qualified}
        self._resolve = cache(self._likeliest)
        self._is_local = cache(self._region.is_local)

    def mentions(self, names: Sequence[Name]) -> list[Mention]:
        mentions = []
        holder: Place | None = None
        for name in names:
            candidate = self._resolve(name.key, name.area, holder)
            place = candidate.place if candidate else None
            mentions.append(Mention(name.start, name.end, place))
            holder = place if name.area else None
        return mentions

    def _anchors(self, names: Sequence[Name]) -> Counter[Place]:
        """The mentions that can mean one place only, whatever the region."""
        anchors: Counter[Place] = Counter()
        for (key, area), count in Counter((name.key, name.area) for name in names).items():
            best = _dominant(self._candidates(key, area))
            if best and (area or best.prominence >= _SMALLEST_ANCHOR):
                anchors[best.place] += count
        return anchors

    def _candidates(self, key: str, area: str | None) -> list[Candidate]:
        return self._reader.within(key, area) if area else self._reader.candidates(key)

    def _likeliest(self, key: str, area: str | None, held: Place | None) -> Candidate | None:
        """`held` is the place before this name, where this name is its area: "Tbilisi, Georgia"."""
        candidates = self._candidates(key, area)
        if held:
            candidates = [c for c in candidates if c.place.kind != "town" and c.place.country == held.country]
        if not candidates:
            return None
        best = self._region.likeliest(candidates)
        if area or held or not self._region.is_known or self._is_local(best.place):
            return best
        # Where some write "Paradise, CA", the others' "Paradise" is that one too.
        spelt_out = [c for c in candidates if c.place in self._spelt_out and self._is_local(c.place)]
        if spelt_out and best.prominence < _NEVER_OUTWEIGHED:
            return self._region.likeliest(spelt_out)
        if not self._region.is_in_country(best.place):
            # Outside the United States, "TN" is not Tennessee.
            is_known_abroad = best.prominence >= _KNOWN_ABROAD or best.place.kind == "country"
            return best if is_known_abroad and not key.isupper() else None
        is_own_name = best.prominence >= best.place.population
        is_only_one = best == _dominant(candidates) and is_own_name
        return best if is_only_one or best.prominence >= _KNOWN_IN_COUNTRY else None


def _dominant(candidates: Sequence[Candidate]) -> Candidate | None:
    total = sum(candidate.prominence for candidate in candidates)
    return next((candidate for candidate in candidates if candidate.prominence >= _UNAMBIGUOUS * total), None)
