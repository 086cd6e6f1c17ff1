"""The short phrase by which an event is compared with a user's examples."""

from collections.abc import Sequence

import regex

from ...data_contracts.event_types import GROUP_OF
from ..reader.reading import Event, Span, overlap

_WORD = regex.compile(r"[\p{L}\p{M}]+")


def phrase_of(text: str, event: Event) -> str:
    """Its thing and its trigger. Without figures or letter case, far fewer phrases are distinct."""
    return _phrase(text, event.thing, event.span)


def example_phrase(
    text: str, marked: Span | None, events: Sequence[Event], group: str
) -> tuple[str, Event | None] | None:
    """The phrase of the event that an example is about, with the reader's event if it found that one."""
    if marked:
        holding = [event for event in events if overlap(event.span, marked)]
        holding += [event for event in events if event.thing and overlap(event.thing, marked)]
        if not holding:
            return _phrase(text, marked), None
        return _phrase(text, holding[0].thing, marked, holding[0].span), holding[0]
    # An example often names its cause. Taken for its subject, that would claim every flood.
    fitting = [
        event
        for event in events
        if (GROUP_OF[event.type] != "hazard" or group == "hazard") and (GROUP_OF[event.type] != "vague" or event.thing)
    ]
    best = max(fitting, key=lambda e: (GROUP_OF[e.type] == group, bool(e.thing), e.probability), default=None)
    return best and (phrase_of(text, best), best)


def _phrase(text: str, *spans: Span | None) -> str:
    words = (word for span in spans if span for word in _WORD.findall(text[span[0] : span[1]].lower()))
    return " ".join(dict.fromkeys(words))
