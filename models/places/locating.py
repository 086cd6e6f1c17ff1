"""Finds a corpus's region, resolves its names in that light, and gives each post its place."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import numpy as np

from ..reader.reading import Span
from ..tweets.globe import distance_km
from .focus import Focus
from .gazetteer import KINDS, Gazetteer, Place
from .inferring import infer_areas
from .names import Name, NameReader
from .region import Circle, Part, Region
from .resolving import Mention, Resolver, dominant, is_code
from .spelling import name_key

# As evidence for the region, a post counts 1, and so much if it reports an impact.
_IMPACT = 3
_ROLES = {"subject": 1, "tag": 0.5, "aside": 0.2}
# The only place of its name may still be too small to be what is meant.
_SURE_PROMINENCE, _UNSURE = 15_000, 0.2
# Well-wishers and bots post from everywhere, so all geotags together say at most this share of what the names say,
# or as much as a few posts.
_GEOTAG_SHARE, _FEW_POSTS = 0.1, 3
_SPOT_DECIMALS = 2
# Posts compare a disaster with those of such cities, so a name beside the region's says nothing against one.
_FAMOUS = 500_000
_NEXT_DOOR_KM, _RIVAL_SHARE = 50, 0.1


@dataclass(frozen=True)
class Post:
    text: str
    # What the reader takes for places.
    spans: Sequence[Span]
    reports_impact: bool = False
    # Such a post says nothing of where this disaster is.
    is_of_another_storm: bool = False


@dataclass(frozen=True)
class Located:
    region: Region
    # Each post's, in order and not overlapping.
    mentions: list[list[Mention]]


@dataclass(frozen=True)
class Placement:
    """What a post's names say of where it happened."""

    place: Place | None
    site: Mention | None
    # Whether some, and whether all, of its resolved places lie outside the region.
    names_outside: bool
    elsewhere: bool


def locate(
    gazetteer: Gazetteer,
    posts: Sequence[Post],
    storms: Collection[str],
    positions: np.ndarray,
    given: Sequence[Part] = (),
) -> Located:
    """`posts` are a whole corpus's distinct ones. `storms` are the names, in lower case, that mean a storm here.
    `positions` is the [n, 2] latitudes and longitudes of its geotagged posts."""
    reader = NameReader(gazetteer, storms)
    names = [reader.read(post.text, post.spans) for post in posts]
    every = [name for found in names for name in found]
    anchors = _evidence(posts, ([_anchor(reader, name) for name in found] for found in names))
    senders = _senders(gazetteer, positions, sum(anchors.values()))
    focus = Focus(_with_given(gazetteer, _sum(anchors, senders), given))
    if not (parts := given):
        first_look = map(Resolver(gazetteer, reader, every, focus, None).mentions, names)
        evidence = _evidence(posts, ([(m.place, _ROLES[m.role]) for m in found] for found in first_look))
        parts = infer_areas(gazetteer, _sum(evidence, senders))
    region = Region(gazetteer, parts)
    mentions = list(map(Resolver(gazetteer, reader, every, focus, region).mentions, names))
    return Located(region, _without_far_namesakes(gazetteer, mentions, region))


def placement(mentions: Sequence[Mention], region: Region) -> Placement:
    """A hashtag follows a disaster's name around, so it does not bring a post about other places into the region."""
    resolved = [(mention.role, mention.place) for mention in mentions if mention.place]
    outside = [role for role, place in resolved if not region.touches(place)]
    if "subject" in outside:
        resolved = [(role, place) for role, place in resolved if role != "tag"]
    useful = [(role, place) for role, place in resolved if region.is_useful(place)]
    best = min(useful, key=lambda u: (u[1].kind == "country", -_ROLES[u[0]], KINDS.index(u[1].kind)), default=None)
    site = next((mention for mention in mentions if mention.site), None)
    return Placement(best and best[1], site, bool(outside), 0 < len(outside) == len(resolved))


def has_namesake_near(gazetteer: Gazetteer, place: str, position: Sequence[float]) -> bool:
    """Whether another place of its name lies near the position, and is not far less known."""
    candidates = gazetteer.look_up(name_key(place.partition(",")[0]))
    own = max((one.prominence for one in candidates if one.place.name == place), default=0)
    others = [one.place for one in candidates if one.place.name != place and one.prominence >= _RIVAL_SHARE * own]
    points = np.array([(other.latitude, other.longitude) for other in others]).reshape(-1, 2)
    return bool((distance_km(points, np.broadcast_to(position, points.shape)) <= _NEXT_DOOR_KM).any())


def main_time_zone(mentions: Iterable[Iterable[Mention]]) -> ZoneInfo | None:
    """The time zone of most of the towns that a corpus names."""
    zones = Counter(m.place.time_zone for found in mentions for m in found if m.place and m.place.time_zone)
    return ZoneInfo(max(sorted(zones), key=zones.__getitem__)) if zones else None


def _without_far_namesakes(gazetteer: Gazetteer, mentions: list[list[Mention]], region: Region) -> list[list[Mention]]:
    """The gazetteer lacks many villages. A town abroad that is mostly named with the region's places, and never with
    its own state or country, is a village's namesake."""

    def is_doubtful(place: Place) -> bool:
        return (
            place.kind == "town" and place.population < _FAMOUS and not region.touches(gazetteer.place(place.country))
        )

    at_scene: dict[Place, list[bool]] = defaultdict(list)
    confirmed = set()
    for found in mentions:
        places = {mention.place for mention in found if mention.place and mention.role != "aside"}
        for town in filter(is_doubtful, places):
            at_scene[town].append(any(map(region.touches, places)))
            if any(other != town and other.holds(town) for other in places):
                confirmed.add(town)
    namesakes = {town for town, posts in at_scene.items() if sum(posts) >= max(_FEW_POSTS, len(posts) / 2)} - confirmed
    return [[replace(one, place=None) if one.place in namesakes else one for one in found] for found in mentions]


def _anchor(reader: NameReader, name: Name) -> tuple[Place | None, float]:
    """The one place that the name can mean, whatever the region, and how much that says."""
    best = dominant(reader.candidates(name.written, name.area))
    if not best:
        return None, 0
    is_sure = name.area or (best.prominence >= _SURE_PROMINENCE and not is_code(name.written))
    return (None if name.role == "tag" and not is_sure else best.place), _ROLES[name.role] * (1 if is_sure else _UNSURE)


def _evidence(posts: Sequence[Post], named: Iterable[list[tuple[Place | None, float]]]) -> dict[Place, float]:
    """A post's weight is shared among its places, so that a list of towns says no more than one."""
    evidence: dict[Place, float] = defaultdict(float)
    for post, found in zip(posts, named, strict=True):
        places = {place: weight for place, weight in sorted(found, key=lambda pair: pair[1]) if place}
        for place, weight in () if post.is_of_another_storm else places.items():
            evidence[place] += weight * (_IMPACT if post.reports_impact else 1) / len(places)
    return evidence


def _senders(gazetteer: Gazetteer, positions: np.ndarray, named: float) -> dict[Place, float]:
    """Each spot has the same share, however often a bot posts from it."""
    spots = np.unique(positions[np.isfinite(positions).all(axis=1)].round(_SPOT_DECIMALS), axis=0)
    towns = Counter(gazetteer.nearest_towns(spots))
    total = min(len(positions), max(_GEOTAG_SHARE * named, _FEW_POSTS))
    return {town: total * count / len(spots) for town, count in towns.items()}


def _with_given(gazetteer: Gazetteer, weights: dict[Place, float], given: Sequence[Part]) -> dict[Place, float]:
    """A given region says twice as much as the posts do."""
    centres = [
        gazetteer.nearest_towns(np.array([[part.latitude, part.longitude]]))[0] if isinstance(part, Circle) else part
        for part in given
    ]
    return _sum(weights, {centre: 2 * max(sum(weights.values()), 1) / len(centres) for centre in centres})


def _sum(one: dict[Place, float], other: dict[Place, float]) -> dict[Place, float]:
    return {place: one.get(place, 0) + other.get(place, 0) for place in one | other}
