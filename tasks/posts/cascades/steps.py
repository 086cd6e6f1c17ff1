"""Plans the steps that follow a corpus's scoring."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial

from ....data_contracts.tables.cascades import (
    CASCADE_CHAIN_STEPS,
    CASCADE_CHAINS,
    CASCADE_POSTS,
    CASCADES,
    CROSS_TWEET_LINKS,
    EVENT_TYPES,
)
from ...step import Step
from ..impacts.steps import CorpusImpacts
from ..periods import DAY, Stretch
from .chains import find_chains
from .counting import Counting, Stated, count_cascades, rank_cascades
from .statements import list_stated_links
from .unstated import LEARNING_DAYS


@dataclass(frozen=True)
class ScoredCorpus:
    impacts: CorpusImpacts
    # `causal_links`. Their constants name the classifier and the corpus.
    links: Mapping[Stretch, Step]
    radius_km: float
    publishes_cross_tweet_links: bool

    @property
    def steps(self) -> list[Step]:
        stated, scoring = [one.links for one in self._stated.values()], self._scoring
        types = (
            replace(step, subject=scoring.subject, tables=(EVENT_TYPES.name,), constants=scoring.constants)
            for step in self.impacts.event_types.values()
        )
        chains = self._step(
            CASCADE_CHAINS.name,
            work=find_chains,
            arguments=(stated,),
            title=f"find chains in {self._name}",
            tables=(CASCADE_CHAINS.name, CASCADE_CHAIN_STEPS.name),
        )
        return [*self.links.values(), *types, *stated, *self.cascades, chains]

    @cached_property
    def cascades(self) -> list[Step]:
        corpus = self.impacts.corpus
        how = Counting(corpus.spec.sample_every, float(corpus.spec.cascade_hours), float(self.radius_km))

        def step(stretch: Stretch) -> Step:
            learning = replace(stretch, start=stretch.start - max(LEARNING_DAYS * DAY, round(how.window_hours * 3600)))
            known = [one for other, one in self._stated.items() if learning.overlaps(other)]
            return self._step(
                CASCADES.name,
                version=5,
                inputs=asdict(how),
                work=count_cascades,
                arguments=(known, corpus.excerpt(stretch).tweets, how),
                title=f"count cascades in {self._name}",
                partition=stretch.name,
                tables=(
                    CASCADES.name,
                    CASCADE_POSTS.name,
                    *[CROSS_TWEET_LINKS.name] * self.publishes_cross_tweet_links,
                ),
            )

        return [step(stretch) for stretch in self._stated]

    @property
    def strongest(self) -> Step:
        """Its folder holds `strongest_cascades`: `cause`, `effect`, `tweets` and `examples`, strongest first."""
        title = f"rank the cascades of {self._name}"
        return self._step("strongest_cascades", work=rank_cascades, arguments=(self.cascades,), title=title)

    @cached_property
    def _stated(self) -> dict[Stretch, Stated[Step]]:
        return {
            stretch: Stated(
                counts,
                self._step(
                    "stated_links",
                    work=list_stated_links,
                    arguments=(counts, stretch.among(self.links)),
                    title=f"list the stated links of {self._name}",
                    partition=stretch.name,
                    tables=(CASCADE_POSTS.name,),
                ),
            )
            for stretch, counts in self.impacts.counts.items()
        }

    @property
    def _name(self) -> str:
        return self.impacts.corpus.name

    @property
    def _scoring(self) -> Step:
        return next(iter(self.links.values()))

    @property
    def _step(self) -> partial[Step]:
        scoring = self._scoring
        return partial(Step, scoring.lake, version=1, subject=scoring.subject, inputs={}, constants=scoring.constants)
