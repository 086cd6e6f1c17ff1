"""Which of a post's events a user's words claim, and where they call for a new one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...data_contracts.event_types import GROUP_OF
from ..reader.reading import Event, Span, overlap
from .words import Match

# "Sewage workers killed" must stay in the toll.
TOLLS = ("death", "injury", "missing")
# Their events say that the thing itself went wrong, unlike "sewage plant reopened" or "sewage bills rise".
_FAILURES = ("secondary", "damage", "lifeline", "vague")


@dataclass(frozen=True)
class Claims:
    # The user's type, by the event's position.
    retyped: dict[int, str]
    added: list[Match]


def claims(text: str, events: Sequence[Event], matches: Sequence[Match], groups: Mapping[str, str]) -> Claims:
    """`groups` has the group of each of the user's types."""
    retyped: dict[int, str] = {}
    for match in matches:
        for at, event in enumerate(events):
            if overlap(event.span, match.span):
                retyped.setdefault(at, match.type)
                # A phrase may cover two triggers, and is still one event.
                break
    unclaimed: dict[str, Match] = {}
    for match in matches:
        is_spoken_for = any(overlap(event.span, match.span) for event in events)
        for at, event in enumerate(events):
            group, is_thing = GROUP_OF[event.type], bool(event.thing and overlap(event.thing, match.span))
            is_claimable = group in (*_FAILURES, groups[match.type]) and event.type not in TOLLS
            if is_claimable and (is_thing or _stands_before(text, match.span, event.span)):
                retyped.setdefault(at, match.type)
            # In "sewage plant flooded" the flood stays one, and the plant gets an event.
            is_spoken_for |= is_thing and group != "hazard"
        if not is_spoken_for:
            unclaimed.setdefault(match.type, match)
    return Claims(retyped, [match for name, match in unclaimed.items() if name not in retyped.values()])


def _stands_before(text: str, word: Span, trigger: Span) -> bool:
    """As in "sewage leak", where the reader may name no thing."""
    return 0 <= trigger[0] - word[1] <= 1 and text[word[1] : trigger[0]] in ("", " ", "-")
