"""What is read from a post. A labelled post has the same shape, with every probability at 1."""

from dataclasses import dataclass

from ...data_contracts.event_types import Status

# The first character, and the one after the last.
Span = tuple[int, int]


@dataclass(frozen=True)
class Event:
    span: Span
    type: str
    status: Status = "reported"
    thing: Span | None = None
    # Of a named storm.
    name: str | None = None
    # That the text has an event here, of this type and status.
    probability: float = 1.0


@dataclass(frozen=True)
class EventPair:
    """Two events, by their positions in the reading, and the probability that the first brought the second about."""

    cause: int
    effect: int
    probability: float = 1.0


@dataclass(frozen=True)
class Reading:
    text: str
    events: tuple[Event, ...] = ()
    # A pair that is left out has no link.
    pairs: tuple[EventPair, ...] = ()
    places: tuple[Span, ...] = ()

    def at(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def links(self, threshold: float) -> list[EventPair]:
        return [pair for pair in self.pairs if pair.probability >= threshold]


@dataclass(frozen=True)
class Example:
    """A labelled post. Its places may be labelled and not its events, or the other way round."""

    reading: Reading
    has_events: bool = True
    has_places: bool = True
    # Where the names of storms stand, if that is labelled.
    storm_names: tuple[Span, ...] | None = None


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
