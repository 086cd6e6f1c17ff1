"""Plans the steps from a corpus's events to its impacts. No classifier's links play a part."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial

from ....data_contracts.tables.impacts import COLLECTION_GAPS, COLLECTION_WINDOWS, IMPACT_POSTS, IMPACT_SUMMARY, IMPACTS
from ...step import Step, Unkeyed
from ..files import Excerpt
from ..periods import Stretch, in_whole_windows
from ..steps import ReadCorpus
from ..storms import find_main_storm, main_storm
from .counting import POSTINGS_WITHIN, count_impacts
from .event_types import type_events
from .repeats import group_wordings, match_fingerprints, match_periods
from .summary import sum_up_impacts


@dataclass(frozen=True)
class CorpusImpacts:
    corpus: ReadCorpus

    @cached_property
    def event_types(self) -> dict[Stretch, Step]:
        """Each period is keyed on those of its texts that an earlier one had, and not on the earlier ones."""
        name, periods = self.corpus.name, self.corpus.periods
        wordings = [
            self._step(
                "wordings",
                version=2,
                work=group_wordings,
                # Not by its stretch: the survey may have ended after the places were planned as one period.
                arguments=(period.days, *period.stretch.among(self.corpus.places)),
                title=f"find repeats in {name}",
                partition=period.stretch.name,
            )
            for period in periods
        ]
        title = f"find repeats across the days of {name}"
        matching = self._step("matches", work=match_periods, arguments=(wordings,), title=title, shapes_plan=True)
        matched = match_fingerprints(matching.folder) if matching.done else [None] * len(periods)
        return {
            period.stretch: self._step(
                "event_types",
                version=2,
                inputs={"earlier postings": matches},
                work=type_events,
                arguments=(period.days, self.corpus.events[period.stretch], wording, Unkeyed(matching)),
                title=f"type the events of {name}",
                partition=period.stretch.name,
            )
            for period, wording, matches in zip(periods, wordings, matched, strict=True)
        }

    @cached_property
    def counts(self) -> dict[Stretch, Step]:
        """Each of whole windows."""
        corpus, hours = self.corpus, float(self.corpus.spec.cascade_hours)
        events, title = list(corpus.events.values()), f"find the main storm of {corpus.name}"
        naming = self._step("main_storm", work=find_main_storm, arguments=(events,), title=title, shapes_plan=True)
        storm = main_storm(naming.folder) if naming.done else ""

        def step(stretch: Stretch) -> Step:
            days = tuple(day for period in corpus.published if stretch.overlaps(period.stretch) for day in period.days)
            repeating = replace(stretch, end=stretch.end + POSTINGS_WITHIN).among(self.event_types)
            return self._step(
                IMPACTS.name,
                version=2,
                inputs={"window_hours": hours, "main storm": storm, **asdict(stretch)},
                work=count_impacts,
                arguments=(Excerpt(days, (), stretch.among(corpus.places), stretch), repeating, Unkeyed(naming), hours),
                title=f"count impacts in {corpus.name}",
                partition=stretch.name,
                tables=(IMPACT_POSTS.name, IMPACTS.name, COLLECTION_WINDOWS.name),
            )

        return {stretch: step(stretch) for stretch in in_whole_windows(corpus.stretches, hours)}

    @property
    def steps(self) -> list[Step]:
        counts = list(self.counts.values())
        summary = self._step(
            IMPACT_SUMMARY.name,
            work=sum_up_impacts,
            arguments=(counts,),
            title=f"sum up the impacts in {self.corpus.name}",
            tables=(IMPACT_SUMMARY.name, COLLECTION_GAPS.name),
        )
        return [*counts, summary]

    @property
    def _step(self) -> partial[Step]:
        name, lake = self.corpus.name, self.corpus.periods[0].days[0].lake
        return partial(Step, lake, version=1, subject=f"corpus {name}", inputs={}, constants={"corpus": name})
