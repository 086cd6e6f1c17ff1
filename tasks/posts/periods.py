"""Cuts a corpus into periods, which are read one by one, so that an added night leaves the earlier ones alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Generic, TypeVar

import polars as pl
from pydantic import TypeAdapter

from ...adapters.lake.frames import read
from ..step import Step, Unkeyed

# A step where work is planned, and its folder where it is done.
F = TypeVar("F", Step, Path)

DAY = 86_400
# Quiet days are joined until they have this many posts, since each period costs a few steps and files.
PERIOD_POSTS = 1000
# A period learns its region from at least this many posts: its own, and the days' before it.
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
    # Of those days and its own.
    context: Stretch = ALWAYS
    # Never read: it has the survey run before any step that takes the period.
    survey: Unkeyed | Path | None = None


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
    start: int
    posts: int


@dataclass(frozen=True)
class _Surveyed:
    """A period, with its days as numbers: those from `context` are earlier, and those from `first` its own."""

    context: int
    first: int
    end: int
    stretch: Stretch
    context_stretch: Stretch


_CENSUS, _SURVEY = TypeAdapter(_Census), TypeAdapter(list[_Surveyed])


def survey_step(corpus: str, days: Mapping[str, Step]) -> Step:
    lake, subject, title = next(iter(days.values())).lake, f"corpus {corpus}", f"count the posts of {corpus}"
    censuses = [
        Step(lake, "censuses", 2, subject, {}, take_census, (day,), title=title, partition=name)
        for name, day in days.items()
    ]
    title = f"find the periods of {corpus}"
    return Step(lake, "surveys", 2, subject, {}, survey, (censuses,), title=title, shapes_plan=True)


def periods_of(surveying: Step, days: Mapping[str, Step]) -> list[Period[Step]]:
    """Until the survey is done, one period stands for them all."""
    steps, after = tuple(days.values()), Unkeyed(surveying)
    if not surveying.done:
        return [Period(steps, survey=after)]
    return [
        Period(steps[p.first : p.end], steps[p.context : p.first], p.stretch, p.context_stretch, after)
        for p in _SURVEY.validate_json((surveying.folder / "periods.json").read_bytes())
    ]


def take_census(day: Path, folder: Path) -> None:
    tweets = read(day, "tweets", "posted_at")
    start = tweets.select((_SECONDS.min() // DAY * DAY).fill_null(_UNDATED)).item()
    (folder / "census.json").write_bytes(_CENSUS.dump_json(_Census(start, len(tweets))))


def survey(censuses: Sequence[Path], folder: Path) -> None:
    days = [_CENSUS.validate_json((census / "census.json").read_bytes()) for census in censuses]
    periods = [
        _Surveyed(context, first, end, *(Stretch(days[at].start, days[end - 1].start + DAY) for at in (first, context)))
        for context, first, end in _cuts([day.posts for day in days])
    ]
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
