"""Measures readings against labelled posts. Two spans agree where they overlap."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass

from ...data_contracts.event_types import VAGUE
from .reading import Example, Reading, overlap


@dataclass(frozen=True)
class Tally:
    right: int = 0
    found: int = 0
    labelled: int = 0

    @classmethod
    def of(cls, found: AbstractSet[Hashable], labelled: AbstractSet[Hashable]) -> "Tally":
        return cls(len(found & labelled), len(found), len(labelled))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.right + other.right, self.found + other.found, self.labelled + other.labelled)

    @property
    def precision(self) -> float:
        return self.right / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.labelled if self.labelled else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.labelled) if self.right else 0.0


def matches(found: Reading, labelled: Reading) -> dict[int, int]:
    """For each found event that has one, its labelled event. None is matched twice."""
    matched: dict[int, int] = {}
    for at, event in enumerate(found.events):
        for other, right in enumerate(labelled.events):
            if overlap(event.span, right.span) and other not in matched.values():
                matched[at] = other
                break
    return matched


def reported_types(reading: Reading) -> set[str]:
    return {event.type for event in reading.events if event.status == "reported" and event.type not in VAGUE}


def reported_cascades(reading: Reading, threshold: float) -> set[tuple[str, str]]:
    ends = ((reading.events[link.cause], reading.events[link.effect]) for link in reading.links(threshold))
    return {
        (cause.type, effect.type)
        for cause, effect in ends
        if cause.status == effect.status == "reported"
        and cause.type != effect.type
        and cause.type not in VAGUE
        and effect.type not in VAGUE
    }


def tallies(found: Reading, example: Example, threshold: float) -> dict[str, Tally]:
    labelled, counts = example.reading, {}
    if example.has_places:
        names = [Counter(reading.at(span).lower() for span in reading.places) for reading in (found, labelled)]
        counts["places"] = Tally((names[0] & names[1]).total(), len(found.places), len(labelled.places))
    if not example.has_events:
        return counts
    matched = matches(found, labelled)
    both = [(found.events[at], labelled.events[other]) for at, other in matched.items()]
    links = {
        (matched.get(one.cause, ~one.cause), matched.get(one.effect, ~one.effect)) for one in found.links(threshold)
    }
    things = sum(bool(one.thing and other.thing and overlap(one.thing, other.thing)) for one, other in both)
    return counts | {
        "triggers": Tally(len(matched), len(found.events), len(labelled.events)),
        "links": Tally.of(links, {(link.cause, link.effect) for link in labelled.pairs}),
        "types": Tally.of(reported_types(found), reported_types(labelled)),
        "cascades": Tally.of(reported_cascades(found, threshold), reported_cascades(labelled, 0.5)),
        "things": Tally(things, *(sum(bool(one.thing) for one in reading.events) for reading in (found, labelled))),
    }


def measure(readings: Iterable[Reading], examples: Sequence[Example], threshold: float) -> dict[str, Tally]:
    totals: dict[str, Tally] = {}
    for reading, example in zip(readings, examples, strict=True):
        for name, tally in tallies(reading, example, threshold).items():
            totals[name] = totals.get(name, Tally()) + tally
    return totals
