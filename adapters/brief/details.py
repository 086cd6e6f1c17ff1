"""The particulars, things, figures and places in the reports of one type, each with the posts that give it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from ...models.tweets.place_labels import place_label
from . import topics, wording
from .content import Citation
from .evidence import Evidence
from .findings import Post

Key = TypeVar("Key", bound=Hashable)
_DETERMINER = re.compile(r"^(?:(?:the|an?|our|my|your|their|his|her|its|all|some|many|several|more|this) )+", re.I)
# They say nothing of whom or what.
_EMPTY = re.compile(
    r"i|we|us|me|you|they|them|it|he|she|him|her|those|these|people|ppl|folks|\w*(?:one|body|thing)|all|many"
)


@dataclass(frozen=True)
class Detail:
    text: str
    citations: tuple[Citation, ...]
    posts: Sequence[Post]
    is_name: bool = False


def grouped(posts: Iterable[Post], key: Callable[[Post], Key | None]) -> dict[Key, list[Post]]:
    """The largest group first. Posts keep their order."""
    groups = defaultdict(list)
    for post in posts:
        if (found := key(post)) is not None:
            groups[found].append(post)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


class Details:
    """Each kind comes lazily, the most telling first, since a brief takes only a few."""

    def __init__(self, evidence: Evidence, event_type: str) -> None:
        self._evidence, self._type = evidence, event_type
        self._posts = evidence.findings.reported(event_type)

    def particulars(self) -> Iterator[Detail]:
        for name, words in topics.particulars(self._type).items():
            posts = [post for post in self._posts if words.search(post.text)]
            if best := self._best(posts):
                yield Detail(_with_count(name, posts), (self._cite(best, f", involving: {name}"),), posts, True)

    def things(self) -> Iterator[Detail]:
        def key(post: Post) -> str | None:
            thing = _DETERMINER.sub("", post.thing or "").lower()
            return thing if thing and post.figure is None and not _EMPTY.fullmatch(thing) else None

        found = []
        for posts in grouped(self._posts, key).values():
            spelling = Counter(post.thing or "" for post in posts).most_common(1)[0][0]
            found.append((self._evidence.is_name(spelling), spelling, posts))
        for is_name, spelling, posts in sorted(found, key=lambda thing: not thing[0]):
            if (is_name or len(posts) > 1) and (best := self._best(posts, lambda post: post.thing)):
                thing = wording.shortened(self._evidence.shown(_DETERMINER.sub("", spelling)))
                yield Detail(_with_count(thing, posts), (self._cite(best, f", of: {thing}"),), posts, is_name)

    def sites(self) -> Iterator[Detail]:
        """The roads, rivers and facilities that the posts name, where they are not the thing itself."""
        things = {post.thing.lower() for post in self._posts if post.thing}
        for site, posts in grouped(self._posts, lambda post: post.site and post.site.lower()).items():
            if site not in things and (best := self._best(posts, lambda post: post.site)):
                name = wording.shortened(self._evidence.shown(best.site or ""))
                yield Detail(_with_count(name, posts), (self._cite(best, f", at or near {name}"),), posts, True)

    def places(self) -> Iterator[Detail]:
        """Towns and counties that posts name, then states and countries, then where posts were sent from."""
        order = {"town": 0, "county": 0, "state": 1, "country": 2, "sender": 3}
        groups = grouped(self._posts, lambda post: (post.place, post.place_kind or "town") if post.place else None)
        for (place, kind), posts in sorted(groups.items(), key=lambda group: order[group[0][1]]):
            if best := self._best(posts):
                name = wording.shortened(place_label(place))
                name, claim = (f"sent from {name}", "") if kind == "sender" else (name, f", in {name}")
                yield Detail(_with_count(name, posts), (self._cite(best, claim),), posts, order[kind] == 0)

    def figures(self) -> Iterator[Detail]:
        """How the range that posts state moved: on its first day, on the day when it stood highest, and on its last."""
        for unit, posts in self._by_unit().items():
            days = grouped(posts, lambda post: post.posted_at and post.posted_at.date())
            ranges = [found for day in sorted(days) if (found := self._range(days[day], unit))]
            if not ranges and (undated := self._range(posts, unit)):
                ranges = [undated]
            if ranges:
                repeated = [one for one in ranges if one.repeats > 1] or ranges
                highest = max(repeated, key=lambda one: one.most_stated)
                shown = [one for one in ranges if any(one is other for other in (ranges[0], highest, ranges[-1]))]
                yield _moving(shown, unit, posts)

    def changed_figures(self, since: datetime) -> Iterator[Detail]:
        """The range of the last day before `since` against the range after it, where a new figure is stated."""
        for unit, posts in self._by_unit().items():
            earlier = [post for post in posts if post.posted_at and post.posted_at < since]
            later = [post for post in posts if post.posted_at and post.posted_at >= since]
            days = grouped(earlier, lambda post: post.posted_at and post.posted_at.date())
            before, after = self._range(days[max(days)], unit) if days else None, self._range(later, unit)
            if after and not (before and (before.text, before.most_stated) == (after.text, after.most_stated)):
                yield _moving([*filter(None, [before]), after], unit, later)

    def _by_unit(self) -> dict[str, list[Post]]:
        return grouped(self._posts, lambda post: None if post.figure is None else post.unit)

    def _range(self, posts: Sequence[Post], unit: str) -> "_Range | None":
        stated = grouped(posts, lambda post: post.figure)
        best = {value: post for value in stated if (post := self._best(stated[value], lambda post: post.thing, 5))}
        if not best:
            return None
        low, high, most = min(best), max(best), max(best, key=lambda value: (len(stated[value]), value))
        text = wording.figure(low) + f"–{wording.figure(high)}" * (high > low)
        is_usual = high > low and len(stated[most]) > 1
        cited = dict.fromkeys([most, high] if is_usual else [high])
        citations = (
            self._cite(best[value], f", with the figure {_amount(wording.figure(value), unit)}") for value in cited
        )
        return _Range(text, most, is_usual, len(stated[most]), tuple(citations))

    def _best(
        self, posts: Sequence[Post], words: Callable[[Post], str | None] | None = None, among: int | None = None
    ) -> Post | None:
        """`words` gives what is to be shown of a post."""
        evidence = self._evidence
        serious = filter(evidence.is_serious, evidence.ranked(posts[:among]))
        return next((post for post in serious if not words or evidence.may_show(words(post) or "", post)), None)

    def _cite(self, post: Post, particular: str) -> Citation:
        return self._evidence.cite(post, f"Reported: {topics.noun(self._type)}{particular}")


@dataclass(frozen=True)
class _Range:
    text: str
    most_stated: float
    is_usual: bool
    repeats: int
    citations: tuple[Citation, ...]


def _moving(ranges: Sequence[_Range], unit: str, posts: Sequence[Post]) -> Detail:
    parts = [
        (one.text if position else _amount(one.text, unit))
        + f" (mostly {wording.figure(one.most_stated)})" * one.is_usual
        for position, one in enumerate(ranges)
    ]
    return Detail(" → ".join(parts), tuple(citation for one in ranges for citation in one.citations), posts)


def _amount(number: str, unit: str) -> str:
    if unit == "not stated":
        return number
    return f"{number} {'person' if (number, unit) == ('1', 'people') else wording.shortened(unit)}"


def _with_count(name: str, posts: Sequence[Post]) -> str:
    return name + f" ({len(posts):,})" * (len(posts) > 1)
