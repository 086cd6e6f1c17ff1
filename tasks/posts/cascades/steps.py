"""Plans the steps that follow a corpus's scoring."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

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
        wordings = [
            self._step("wordings", f"find repeats in {name}", p.stretch, {}, group_wordings, p.days, places)
            for p, places in zip(periods, self.corpus.places.values(), strict=True)
        ]
        matching = self._step("matches", f"find repeats across the days of {name}", None, {}, match_periods, wordings)
        matching = replace(matching, shapes_plan=True)
        matched = match_fingerprints(matching.folder) if matching.done else [None] * len(periods)
        return {
            period.stretch: self._step(
                "event_types",
                f"type the events of {name}",
                period.stretch,
                {"storms": period.storms, "titles": period.titles, "earlier postings": matches},
                type_events,
                *(period, self.corpus.events[period.stretch], wording, Unkeyed(matching)),
                tables=("event_types",),
            )
            for period, wording, matches in zip(periods, wordings, matched, strict=True)
        }

    def cascades(self, sample_every: int, window_hours: float) -> list[Step]:
        return [
            self._step(
                "cascades",
                f"count cascades in {self.corpus.name}",
                stretch,
                {"sample_every": sample_every, "window_hours": float(window_hours), **asdict(stretch)},
                count_cascades,
                self._excerpt(stretch),
                replace(stretch, end=stretch.end + POSTINGS_WITHIN).among(self.event_types),
                *(sample_every, window_hours),
                tables=("cascades",),
            )
            for stretch in in_whole_windows(self.corpus.stretches, window_hours)
        ]

    def strongest(self, cascades: list[Step]) -> Step:
        """Its folder holds `strongest_cascades`: `cause`, `effect`, `tweets` and `examples`, strongest first."""
        title = f"rank the cascades of {self.corpus.name}"
        return self._step("strongest_cascades", title, None, {}, rank_cascades, cascades)

    def cross_tweet_links(self, window_hours: float, radius_km: float) -> list[Step]:
        look_back = max(LEARNING_DAYS * DAY, round(window_hours * 3600))
        return [
            self._step(
                "cross_tweet_links",
                f"link across the tweets of {self.corpus.name}",
                stretch,
                {"window_hours": float(window_hours), "radius_km": float(radius_km), **asdict(stretch)},
                link_across_tweets,
                self._excerpt(replace(stretch, start=stretch.start - look_back)),
                *(stretch, self.training, window_hours, radius_km),
                tables=("cross_tweet_links",),
            )
            for stretch in self.corpus.stretches
        ]

    def _excerpt(self, stretch: Stretch) -> ScoredExcerpt[Step]:
        excerpt = replace(self.corpus.excerpt(stretch), events=())
        return ScoredExcerpt(excerpt, stretch.among(self.event_types), stretch.among(self.links))

    def _step(
        self,
        stage: str,
        title: str,
        stretch: Stretch | None,
        inputs: Mapping[str, Any],
        work: Any,
        *arguments: Any,
        tables: tuple[str, ...] = (),
    ) -> Step:
        scoring = next(iter(self.links.values()))
        of_any_classifier = stage in ("wordings", "matches")
        return Step(
            scoring.lake,
            stage,
            _VERSIONS[stage],
            f"corpus {self.corpus.name}" if of_any_classifier else scoring.subject,
            inputs,
            work,
            arguments,
            title=title,
            partition=stretch.name if stretch else "",
            tables=tables,
            constants=scoring.constants if tables else {},
        )


_VERSIONS = {
    "wordings": 1,
    "matches": 1,
    "event_types": 1,
    "cascades": 3,
    "strongest_cascades": 1,
    "cross_tweet_links": 3,
}
