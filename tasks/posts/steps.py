"""Plans the steps that read a corpus's places and events, period by period."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.memo import Memo
from ..step import Step
from .events import find_events
from .files import Excerpt
from .periods import Period, Stretch
from .places import find_places
from .triggers import stored_tagger

_MARKING_VERSION = 1


@dataclass(frozen=True)
class ReadCorpus:
    name: str
    # The labelled tweets by themselves, which are all that training and testing read.
    labelled: Excerpt[Step]
    periods: Sequence[Period[Step]]
    places: Mapping[Stretch, Step]
    events: Mapping[Stretch, Step] = field(default_factory=dict)

    @property
    def stretches(self) -> list[Stretch]:
        return [period.stretch for period in self.periods]

    def with_events(self, tagger: Step | None) -> Self:
        return replace(self, events={period.stretch: _events(self.name, period, tagger) for period in self.periods})

    def excerpt(self, stretch: Stretch) -> Excerpt[Step]:
        days = tuple(day for period in self.periods if stretch.overlaps(period.stretch) for day in period.days)
        return Excerpt(days, stretch.among(self.events), stretch.among(self.places), stretch)


def places_steps(corpus: str, periods: Sequence[Period[Step]], model: Pretrained | None) -> dict[Stretch, Step]:
    return {period.stretch: _places(corpus, period, model) for period in periods}


def read_labelled(corpus: str, labelled: Step, model: Pretrained | None) -> Excerpt[Step]:
    """With no word from the unlabelled tweets or from a tagger, so that neither can have a model trained again."""
    alone, name = Period((labelled,)), f"the labelled tweets of {corpus}"
    events = replace(_events(corpus, alone, None), stage="labelled_events", title=f"number the events of {name}")
    places = replace(_places(corpus, alone, model), stage="labelled_places", title=f"find places in {name}")
    return Excerpt((labelled,), (replace(events, tables=()),), (replace(places, tables=()),))


def _places(corpus: str, period: Period[Step], model: Pretrained | None) -> Step:
    lake, revision = period.days[0].lake, model and model.revision
    memo = Memo.of(lake, "places", _MARKING_VERSION, revision)
    return Step(
        lake,
        "places",
        version=2,
        subject=f"corpus {corpus}",
        inputs={"place model's revision": revision, "storms": period.storms, "days": len(period.days)},
        work=find_places,
        arguments=(model, memo, period),
        title=f"find places in {corpus}",
        partition=period.stretch.name,
        tables=("place_mentions", "time_mentions", "tweet_positions"),
        constants={"corpus": corpus},
        uses_model=model is not None,
        memos=(memo,) if model else (),
    )


def _events(corpus: str, period: Period[Step], tagger: Step | None) -> Step:
    stored = tagger and stored_tagger(tagger)
    return Step(
        period.days[0].lake,
        "events",
        version=3,
        subject=f"corpus {corpus}",
        inputs={"storms": period.storms},
        work=find_events,
        arguments=(corpus, stored, replace(period, earlier=())),
        title=f"find events in {corpus}",
        partition=period.stretch.name,
        tables=("events",),
        constants={"corpus": corpus},
        uses_model=stored is not None,
        memos=(stored.memo,) if stored else (),
    )
