"""Cuts a corpus into periods, which are read one by one, so that an added night leaves the earlier ones alone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Generic, TypeVar

import polars as pl
from pydantic import TypeAdapter

from ...adapters.lake.frames import read
from ...models.tweets.triggers import common_storms, storm_mentions, storm_names
from ..step import Step, Unkeyed

# A step where work is planned, and its folder where it is done.
F = TypeVar("F", Step, Path)

DAY = 86_400
# Quiet days are joined until they have this many posts, since each period costs a few steps and files.
PERIOD_POSTS = 1000
# A period learns its region and its main storm from at least this many posts: its own, and the days' before it.
CONTEXT_POSTS = 5000
# Posts with no time count as a day after all others.
_UNDATED = 2_900_000 * DAY
_SECONDS = pl.col("posted_at").dt.epoch("s").fill_null(_UNDATED)


@dataclass(frozen=True)
class Stretch:
    """Of time, in seconds since 1970, without its end."""

    start: int
    end: int

    @property
    def name(self) -> str:
        if not -700_000 * DAY < self.start < _UNDATED:
            return "undated" if self.start > 0 else ""
        return (datetime(1970, 1, 1) + timedelta(seconds=self.start)).isoformat(" ").removesuffix(" 00:00:00")

    @property
    def holds_post(self) -> pl.Expr:
        return _SECONDS.is_between(self.start, self.end, closed="left")

    def overlaps(self, other: "Stretch") -> bool:
        return self.start < other.end and other.start < self.end

    def among(self, steps: Mapping["Stretch", Step]) -> tuple[Step, ...]:
        return tuple(step for stretch, step in steps.items() if self.overlaps(stretch))


ALWAYS = Stretch(-_UNDATED, 2 * _UNDATED)


@dataclass(frozen=True)
class Period(Generic[F]):
    # Each has `tweets`, `labelled_events` and `labelled_links`.
    days: tuple[F, ...]
    # The days before it that it also learns from.
    earlier: tuple[F, ...] = ()
    stretch: Stretch = ALWAYS
    # The names that mean a storm, by the corpus up to here. None leaves it to the period's own texts.
    storms: tuple[str, ...] | None = None
    # What the whole corpus mostly calls each storm that the period names.
    titles: Mapping[str, str] = field(default_factory=dict)
    # Never read: it has the survey run before any step that takes the period.
    survey: Unkeyed | Path | None = None

    def storms_of(self, texts: Sequence[str]) -> frozenset[str]:
        return storm_names(texts) if self.storms is None else frozenset(self.storms)


def in_whole_windows(stretches: Sequence[Stretch], hours: float) -> list[Stretch]:
    """Moves the borders to those of windows, which count from 1970. A window goes to the first stretch in it."""
    length, moved = round(hours * 3600), list[Stretch]()
    for stretch in stretches:
        start, end = stretch.start // length * length, -(-stretch.end // length) * length
        if (start := max([start, *(last.end for last in moved[-1:])])) < end:
            moved.append(Stretch(start, end))
    return moved


@dataclass(frozen=True)
class _Census:
    """One day's counts, which add up."""

    start: int
    posts: int
    texts: int
    # The texts that give each name to a storm, and how often each name has each title.
    named: dict[str, int]
    titled: list[tuple[str, str, int]]


@dataclass(frozen=True)
class _Surveyed:
    """A period, with its days as numbers: those from `context` are earlier, and those from `first` its own."""

    context: int
    first: int
    end: int
    stretch: Stretch
    storms: tuple[str, ...]
    titles: dict[str, str]


_CENSUS, _SURVEY = TypeAdapter(_Census), TypeAdapter(list[_Surveyed])


def survey_step(corpus: str, days: Mapping[str, Step]) -> Step:
    lake, subject, title = next(iter(days.values())).lake, f"corpus {corpus}", f"count the posts of {corpus}"
    censuses = [
        Step(lake, "censuses", 1, subject, {}, take_census, (day,), title=title, partition=name)
        for name, day in days.items()
    ]
    title = f"find the periods and storms of {corpus}"
    return Step(lake, "surveys", 1, subject, {}, survey, (censuses,), title=title, shapes_plan=True)


def periods_of(surveying: Step, days: Mapping[str, Step]) -> list[Period[Step]]:
    """Until the survey is done, one period stands for them all."""
    steps, after = tuple(days.values()), Unkeyed(surveying)
    if not surveying.done:
        return [Period(steps, survey=after)]
    return [
        Period(steps[p.first : p.end], steps[p.context : p.first], p.stretch, p.storms, p.titles, after)
        for p in _SURVEY.validate_json((surveying.folder / "periods.json").read_bytes())
    ]


def take_census(day: Path, folder: Path) -> None:
    from ...models.tweets.event_types import titled_storms

    tweets = read(day, "tweets", "text", "posted_at")
    texts = tweets["text"].unique(maintain_order=True).to_list()
    start = tweets.select((_SECONDS.min() // DAY * DAY).fill_null(_UNDATED)).item()
    titled = [(*storm, count) for storm, count in titled_storms(texts).items()]
    census = _Census(start, len(tweets), len(texts), storm_mentions(texts), titled)
    (folder / "census.json").write_bytes(_CENSUS.dump_json(census))


def survey(censuses: Sequence[Path], folder: Path) -> None:
    from ...models.tweets.event_types import commonest_titles, may_name_a_storm

    days = [_CENSUS.validate_json((census / "census.json").read_bytes()) for census in censuses]
    titled = Counter[tuple[str, str]]()
    for day in days:
        titled.update({(name, title): count for name, title, count in day.titled})
    titles, named, texts, periods = commonest_titles(titled), Counter[str](), 0, []
    for context, first, end in _cuts([day.posts for day in days]):
        for day in days[first:end]:
            named.update(day.named)
            texts += day.texts
        storms = common_storms(named, texts)
        names = storms | {name for day in days[context:end] for name, _, _ in day.titled if may_name_a_storm(name)}
        stretch = Stretch(days[first].start, days[end - 1].start + DAY)
        known = {name: titles[name] for name in sorted(names) if name in titles}
        periods.append(_Surveyed(context, first, end, stretch, tuple(sorted(storms)), known))
    (folder / "periods.json").write_bytes(_SURVEY.dump_json(periods))


def _cuts(posts: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Each period's first day of context, its first day, and one past its last."""
    first = own = 0
    for end, count in enumerate(posts, 1):
        own += count
        if own >= PERIOD_POSTS or end == len(posts):
            context = first
            while context and own < CONTEXT_POSTS:
                context -= 1
                own += posts[context]
            yield context, first, end
            first, own = end, 0
