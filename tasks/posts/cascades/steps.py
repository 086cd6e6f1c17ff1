"""Plans the steps that follow a corpus's scoring."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial

from ...step import Step, Unkeyed
from ..periods import DAY, Stretch, in_whole_windows
from ..steps import ReadCorpus
from .across import LEARNING_DAYS, link_across_tweets
from .counting import POSTINGS_WITHIN, count_cascades, rank_cascades
from .event_types import type_events
from .repeats import group_wordings, match_fingerprints, match_periods
from .statements import ScoredExcerpt


@dataclass(frozen=True)
class ScoredCorpus:
    corpus: ReadCorpus
    # `classifiers`, with the threshold.
    training: Step
    # `causal_links`. Their constants name the classifier and the corpus.
    links: Mapping[Stretch, Step]

    @cached_property
    def event_types(self) -> dict[Stretch, Step]:
        """Each period is keyed on those of its texts that an earlier one had, and not on the earlier ones."""
        name, periods = self.corpus.name, self.corpus.periods
        finding = partial(Step, self.training.lake, version=1, subject=f"corpus {name}", inputs={})
        wordings = [
            finding(
                "wordings",
                work=group_wordings,
                # Not by its stretch: the survey may have ended after the places were planned as one period.
                arguments=(period.days, *period.stretch.among(self.corpus.places)),
                title=f"find repeats in {name}",
                partition=period.stretch.name,
            )
            for period in periods
        ]
        title = f"find repeats across the days of {name}"
        matching = finding("matches", work=match_periods, arguments=(wordings,), title=title, shapes_plan=True)
        matched = match_fingerprints(matching.folder) if matching.done else [None] * len(periods)
        return {
            period.stretch: self._table("event_types", 2, f"type the events of {name}")(
                inputs={"earlier postings": matches},
                work=type_events,
                arguments=(period.days, self.corpus.events[period.stretch], wording, Unkeyed(matching)),
                partition=period.stretch.name,
            )
            for period, wording, matches in zip(periods, wordings, matched, strict=True)
        }

    def cascades(self, sample_every: int, window_hours: float) -> list[Step]:
        def step(stretch: Stretch) -> Step:
            repeating = replace(stretch, end=stretch.end + POSTINGS_WITHIN).among(self.event_types)
            return self._table("cascades", 4, f"count cascades in {self.corpus.name}")(
                inputs={"sample_every": sample_every, "window_hours": float(window_hours), **asdict(stretch)},
                work=count_cascades,
                arguments=(self._excerpt(stretch), repeating, sample_every, window_hours),
                partition=stretch.name,
            )

        return [step(stretch) for stretch in in_whole_windows(self.corpus.stretches, window_hours)]

    def strongest(self, cascades: list[Step]) -> Step:
        """Its folder holds `strongest_cascades`: `cause`, `effect`, `tweets` and `examples`, strongest first."""
        lake, title = self.training.lake, f"rank the cascades of {self.corpus.name}"
        return Step(lake, "strongest_cascades", 1, self._scoring.subject, {}, rank_cascades, (cascades,), title=title)

    def cross_tweet_links(self, window_hours: float, radius_km: float) -> list[Step]:
        def step(stretch: Stretch) -> Step:
            start = stretch.start - max(LEARNING_DAYS * DAY, round(window_hours * 3600))
            return self._table("cross_tweet_links", 4, f"link across the tweets of {self.corpus.name}")(
                inputs={"window_hours": float(window_hours), "radius_km": float(radius_km), **asdict(stretch)},
                work=link_across_tweets,
                arguments=(self._excerpt(Stretch(start, stretch.end)), stretch, self.training, window_hours, radius_km),
                partition=stretch.name,
            )

        return [step(stretch) for stretch in self.corpus.stretches]

    @property
    def _scoring(self) -> Step:
        return next(iter(self.links.values()))

    def _excerpt(self, stretch: Stretch) -> ScoredExcerpt[Step]:
        excerpt = replace(self.corpus.excerpt(stretch), events=())
        return ScoredExcerpt(excerpt, stretch.among(self.event_types), stretch.among(self.links))

    def _table(self, table: str, version: int, title: str) -> Callable[..., Step]:
        """A step that publishes the table of its stage's name, for this classifier and corpus."""
        lake, subject, constants = self._scoring.lake, self._scoring.subject, self._scoring.constants
        return partial(Step, lake, table, version, subject, title=title, tables=(table,), constants=constants)
