"""Plans the steps that read a corpus's events and places, period by period."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from ...data_contracts.experiment.own_types import TypeSpec
from ...data_contracts.experiment.tweets import CorpusSpec
from ..step import Step
from .events import find_events, number_labelled_events
from .files import Excerpt
from .own_types import OwnTypes
from .periods import Period, Stretch
from .places import places_step
from .reading import StoredReader


@dataclass(frozen=True)
class ReadCorpus:
    name: str
    spec: CorpusSpec
    own_types: Mapping[str, TypeSpec]
    # The labelled tweets by themselves, which are all that training and testing read.
    labelled: Excerpt[Step]
    periods: Sequence[Period[Step]]
    # The same periods, with the steps that publish `tweets` as their days.
    published: Sequence[Period[Step]]
    events: Mapping[Stretch, Step] = field(default_factory=dict)
    places: Mapping[Stretch, Step] = field(default_factory=dict)
    reader: StoredReader[Step] | None = None

    @property
    def stretches(self) -> list[Stretch]:
        return [period.stretch for period in self.periods]

    @property
    def steps(self) -> list[Step]:
        return [*self.events.values(), *self.places.values()]

    def read_by(self, reader: StoredReader[Step]) -> Self:
        events = {period.stretch: _events(self.name, period, reader, self.own_types) for period in self.periods}
        places = {
            period.stretch: places_step(self.name, self.spec, period, period.context.among(events))
            for period in self.periods
        }
        return replace(self, events=events, places=places, reader=reader)

    def excerpt(self, stretch: Stretch) -> Excerpt[Step]:
        days = tuple(day for period in self.periods if stretch.overlaps(period.stretch) for day in period.days)
        return Excerpt(days, stretch.among(self.events), stretch.among(self.places), stretch)


def read_labelled(corpus: str, spec: CorpusSpec, labelled: Step, reader: StoredReader[Step]) -> Excerpt[Step]:
    """With no word from the unlabelled tweets, so that they cannot have a model trained again. Only the places rest on
    the reader."""
    alone, name = Period((labelled,)), f"the labelled tweets of {corpus}"
    arguments, title = (corpus, (labelled,)), f"number the events of {name}"
    events = Step(labelled.lake, "labelled_events", 4, f"corpus {corpus}", {}, number_labelled_events, arguments, title)
    read = replace(_events(corpus, alone, reader, {}), stage="labelled_readings", title=f"read {name}", tables=())
    places = replace(
        places_step(corpus, spec, alone, (read,)), stage="labelled_places", title=f"find places in {name}", tables=()
    )
    return Excerpt((labelled,), (events,), (places,))


def _events(corpus: str, period: Period[Step], reader: StoredReader[Step], types: Mapping[str, TypeSpec]) -> Step:
    lake = period.days[0].lake
    own = OwnTypes.of(lake, types) if types else None
    return Step(
        lake,
        "events",
        version=7,
        subject=f"corpus {corpus}",
        inputs={"reader": reader.identity} | ({"types": own.identity} if own else {}),
        work=partial(find_events, own=own),
        arguments=(corpus, reader, replace(period, earlier=())),
        title=f"find events in {corpus}",
        partition=period.stretch.name,
        tables=("events",),
        constants={"corpus": corpus},
        uses_model=True,
        memos=(reader.memo, own.vectors) if own else (reader.memo,),
    )
