"""The particulars, things, figures and places in the reports of one type, each with the posts that give it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TypeVar

from ...data_contracts.event_types import GROUP_OF
from . import topics, wording
from .content import Citation, Phrase
from .evidence import Evidence
from .findings import Post

Key = TypeVar("Key", bound=Hashable)
# One post's figure matters from this size.
_LARGE = 20
_MONEY = ("dollars", "euros", "pounds")
# A post on these names a river, a stadium or a college for some other reason.
_AT_NO_SITE = ("economic_loss", "price_rise", "displacement", "cancellation")
_DETERMINER = re.compile(r"^(?:(?:the|an?|our|my|your|their|his|her|its|all|some|many|several|more|this) )+", re.I)
# They say nothing of whom or what.
_EMPTY = re.compile(
    r"i|we|us|me|you|they|them|it|he|she|him|her|those|these|people|ppl|folks|\w*(?:one|body|thing)|all|many"
)


@dataclass(frozen=True)
class Detail:
    phrases: tuple[Phrase, ...]
    posts: Sequence[Post]
    # A name, a town or a figure, as against "homes" or a whole country.
    is_specific: bool = True


@dataclass(frozen=True)
class _Range:
    low: float
    high: float
    most_stated: float
    # The posts that state that figure, and those that state any.
    repeats: int
    posts: int
    # Such as "on 9 Oct".
    when: str
    citations: tuple[Citation, ...]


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
            if best := next(filter(self._evidence.is_serious, self._evidence.ranked(posts)), None):
                yield self._detail(name, posts, best, f", involving: {name}")

    def things(self) -> Iterator[Detail]:
        """Named ones first. None is given of harm to people: a brief does not name the dead on a post's word."""

        def key(post: Post) -> str | None:
            thing = _DETERMINER.sub("", post.thing or "").lower()
            return thing if thing and post.figure is None and not _EMPTY.fullmatch(thing) else None

        if GROUP_OF.get(self._type) == "people":
            return
        groups = [
            (2 * sum(map(self._evidence.names_its_thing, posts)) > len(posts), thing, posts)
            for thing, posts in grouped(self._posts, key).items()
        ]
        for is_name, thing, posts in sorted(groups, key=lambda group: not group[0]):
            is_told = any(words.fullmatch(thing) for words in topics.particulars(self._type).values())
            if not is_told and (is_name or len(posts) > 1) and (best := self._best(posts, lambda post: post.thing)):
                name = wording.shortened(self._evidence.shown(_DETERMINER.sub("", best.thing or "")))
                yield self._detail(name, posts, best, f", of: {name}", is_name)

    def sites(self) -> Iterator[Detail]:
        """The roads, rivers and facilities that the posts name, where they are not the thing itself."""

        def key(post: Post) -> str | None:
            return post.site.lower() if post.site and post.site.lower() not in (post.thing or "").lower() else None

        if self._type in _AT_NO_SITE:
            return
        for posts in grouped(self._posts, key).values():
            if best := self._best(posts, lambda post: post.site):
                name = wording.shortened(self._evidence.shown(best.site or ""))
                yield self._detail(name, posts, best, f", at or near {name}")

    def places(self) -> Iterator[Detail]:
        """Towns and counties that posts name, then states and countries, then where posts were sent from."""
        order = {"town": 0, "county": 0, "state": 1, "country": 2, "sender": 3}
        groups = grouped(self._posts, lambda post: (post.place, post.place_kind or "town") if post.place else None)
        for (place, kind), posts in sorted(groups.items(), key=lambda group: order[group[0][1]]):
            if best := self._best(posts):
                name = self._evidence.place(place)
                name, where = (f"sent from {name}", "") if kind == "sender" else (name, f", in {name}")
                yield self._detail(name, posts, best, where, order[kind] == 0)

    def figures(self) -> Iterator[Detail]:
        """How the stated range moved: its first day, the day when it stood highest, and its last. Figures that no two
        posts share are likely of different incidents, and get one range."""
        for unit, posts in self._by_unit().items():
            days = _by_day(posts)
            ranges = [found for day in sorted(days) if (found := self._range(days[day], unit))]
            highest = max((one for one in ranges if one.repeats > 1), key=lambda one: one.most_stated, default=None)
            stages = [*dict.fromkeys([ranges[0], highest, ranges[-1]])] if highest else []
            if len({stage.most_stated for stage in stages}) > 1:
                yield Detail(_moving(stages, unit), posts)
            elif whole := self._range(posts, unit):
                yield Detail(_moving([whole], unit), posts, whole.posts > 1 or whole.high >= _LARGE)

    def changed_figures(self, since: datetime) -> Iterator[Detail]:
        """The range of the last day before `since` against the range after it, where they differ."""
        for unit, posts in self._by_unit().items():
            days = _by_day(post for post in posts if post.posted_at and post.posted_at < since)
            later = [post for post in posts if post.posted_at and post.posted_at >= since]
            before, after = self._range(days[max(days)], unit) if days else None, self._range(later, unit)
            if after and not (before and (before.high, before.most_stated) == (after.high, after.most_stated)):
                yield Detail(_moving([before, after] if before else [after], unit), later)

    def _by_unit(self) -> dict[str, list[Post]]:
        def unit(post: Post) -> str | None:
            if post.figure is None or (GROUP_OF.get(self._type) == "people" and post.unit in _MONEY):
                return None
            return post.unit

        return grouped(self._posts, unit)

    def _range(self, posts: Sequence[Post], unit: str) -> _Range | None:
        """It cites the figure that most posts state and the highest, or else its two ends."""
        stated = grouped(posts, lambda post: post.figure)
        best = {value: post for value in stated if (post := self._best(stated[value][:5], lambda post: post.thing))}
        if not best:
            return None
        low, high, most = min(best), max(best), max(best, key=lambda value: (len(stated[value]), value))
        citations = tuple(
            self._cite(best[value], f", with the figure {_amount(wording.figure(value), unit)}")
            for value in dict.fromkeys([most if len(stated[most]) > 1 else low, high])
        )
        shown = [post for value in best for post in stated[value]]
        times = [post.posted_at for post in shown if post.posted_at]
        when = (
            f"{'on' if min(times).date() == max(times).date() else 'by'} {self._evidence.day(max(times))}"
            if times
            else ""
        )
        return _Range(low, high, most, len(stated[most]), len(shown), when, citations)

    def _best(self, posts: Sequence[Post], words: Callable[[Post], str | None] | None = None) -> Post | None:
        """`words` gives what is to be shown of a post."""
        strong = filter(self._evidence.is_strong, self._evidence.ranked(posts))
        return next((post for post in strong if not words or self._evidence.may_show(words(post) or "", post)), None)

    def _detail(self, name: str, posts: Sequence[Post], best: Post, about: str, is_specific: bool = True) -> Detail:
        text = name + f" ({len(posts):,})" * (len(posts) > 1)
        return Detail((Phrase(text, (self._cite(best, about),)),), posts, is_specific)

    def _cite(self, post: Post, about: str) -> Citation:
        return self._evidence.cite(post, f"Reported: {topics.noun(self._type)}{about}")


def _by_day(posts: Iterable[Post]) -> dict[date, list[Post]]:
    return grouped(posts, lambda post: post.posted_at and post.posted_at.date())


def _moving(stages: Sequence[_Range], unit: str) -> tuple[Phrase, ...]:
    def phrase(stage: _Range) -> Phrase:
        text = wording.figure(stage.low) + f"–{wording.figure(stage.high)}" * (stage.high > stage.low)
        text = _amount(text, unit) if stage is stages[0] else text
        text += f" (mostly {wording.figure(stage.most_stated)})" * (stage.high > stage.low and stage.repeats > 1)
        text = f"{text} {stage.when}".rstrip()
        return Phrase(text + " (1 post)" * (len(stages) > 1 and stage.posts == 1), stage.citations)

    return tuple(map(phrase, stages))


def _amount(number: str, unit: str) -> str:
    if unit == "not stated":
        return number
    return f"{number} {'person' if (number, unit) == ('1', 'people') else wording.shortened(unit)}"
