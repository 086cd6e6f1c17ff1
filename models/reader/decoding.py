"""From the network's output for each passage to the reading of a text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import regex
import torch
from torch import Tensor

from ...data_contracts.event_types import STATUSES, TYPES
from .calibration import Calibration
from .network import BEGINS, INSIDE, OUTSIDE
from .reading import Event, EventPair, Reading, Span
from .storms import storm_name

_LONGEST_THING = 10
_KNOTS = (2.0, 3.5)
# On validation posts, names were missed far more often than made up.
LEAST_PLACE = 0.25
_IS_HALF = regex.compile(r"(?:_|\p{Lu}\w+ (?:de|del|di|da|do|of) )[^\W_]\Z|[^\W_]_\Z")
_NAME = regex.compile(r"[^\W_](?:.*(?:[^\W_]|(?<=\.\w)\.))?", regex.DOTALL)
# A passage's first and last word of something, counted from 1.
Run = tuple[int, int]


@dataclass(frozen=True)
class Draft:
    """What the network says of one passage and its E events."""

    words: list[Span]
    # Given triggers are keyed by their number in the text.
    triggers: dict[int, Run]
    is_trigger: np.ndarray  # [E]
    types: np.ndarray  # [E, types]
    statuses: np.ndarray  # [E, statuses]
    things: list[Run]
    links: np.ndarray  # [E, E], logits
    places: list[Run]
    storm_names: list[int]

    def span(self, run: Run) -> Span:
        return self.words[run[0] - 1][0], self.words[run[1] - 1][1]

    def event_logits(self) -> np.ndarray:
        """That the trigger, its type and its status are all right, with two knots at which the curve may bend."""
        joint = _logit(self.is_trigger * self.types.max(-1) * self.statuses.max(-1))
        return np.stack([joint, *(np.maximum(joint - knot, 0) for knot in _KNOTS)], -1)

    def link_logits(self) -> np.ndarray:
        sure = _logit(self.is_trigger)
        return np.stack([self.links, np.minimum.outer(sure, sure), np.maximum.outer(sure, sure)], -1)


def tagged_runs(tags: np.ndarray, words: int, least: float = 0.5) -> list[Run]:
    runs: list[Run] = []
    for at in ((tags[1 : words + 1, OUTSIDE] < 1 - least).nonzero()[0] + 1).tolist():
        if runs and runs[-1][1] == at - 1 and tags[at, INSIDE] > tags[at, BEGINS]:
            runs[-1] = (runs[-1][0], at)
        else:
            runs.append((at, at))
    return runs


def best_things(starts: Tensor, ends: Tensor, firsts: Tensor) -> list[list[Run]]:
    """For each passage and event. (0, 0) is no thing, and none runs across its own trigger."""
    at = torch.arange(starts.shape[-1], device=starts.device)
    lengths = at - at[:, None]
    is_run = (lengths >= 0) & (lengths < _LONGEST_THING) & ((at[:, None] > 0) | (at == 0))
    is_run = is_run & ~((at[:, None] < firsts[..., None, None]) & (firsts[..., None, None] < at))
    best = (starts[..., :, None] + ends[..., None, :]).masked_fill(~is_run, -torch.inf).flatten(-2).argmax(-1)
    return [[divmod(code, len(at)) for code in row] for row in best.tolist()]


def joined(text: str, given: Sequence[Span] | None, drafts: Sequence[Draft], calibration: Calibration) -> Reading:
    # A given trigger that is no word, such as one inside a link, is left as it starts.
    events = {number: Event(span, "other", probability=0.0) for number, span in enumerate(given or ())}
    pairs: dict[tuple[int, int], float] = {}
    for draft in drafts:
        numbers = [number + (len(events) if given is None else 0) for number in draft.triggers]
        for number, event in zip(numbers, _events(text, draft, calibration), strict=True):
            events[number] = event if given is None else replace(event, span=given[number])
        if len(numbers) < 2:
            continue
        if given is None:
            probabilities = calibration.link.probabilities(draft.link_logits())
        else:
            probabilities = calibration.given_link.probabilities(draft.links[..., None])
        linkable = [(at, number) for at, number in enumerate(numbers) if events[number].status != "denied"]
        pairs |= {(a, b): float(probabilities[i, j]) for i, a in linkable for j, b in linkable if a != b}
    return Reading(
        text,
        tuple(events.values()),
        tuple(EventPair(*ends, probability) for ends, probability in pairs.items()),
        whole_names(text, [draft.span(run) for draft in drafts for run in draft.places]),
    )


def whole_names(text: str, spans: Sequence[Span]) -> tuple[Span, ...]:
    """Joins the halves of "Santiago de | Compostela" and "#Port_|Said", and trims the marks at a name's ends."""
    names: list[Span] = []
    for start, end in spans:
        if names and _IS_HALF.search(text, names[-1][0], start + 1):
            start = names.pop()[0]
        names.append((start, end))
    return tuple(name.span() for start, end in names if (name := _NAME.search(text, start, end)))


def _events(text: str, draft: Draft, calibration: Calibration) -> list[Event]:
    if not draft.triggers:
        return []
    probabilities = calibration.event.probabilities(draft.event_logits()).tolist()
    names = {at: text[slice(*draft.words[at - 1])] for at in draft.storm_names}
    events = []
    for at, run in enumerate(draft.triggers.values()):
        kind, status, thing = TYPES[draft.types[at].argmax()], STATUSES[draft.statuses[at].argmax()], draft.things[at]
        thing_span = draft.span(thing) if thing[0] else None
        start, end = draft.span(run)
        name = storm_name(kind, run, names, text[start:end] if text[start - 1 : start] == "#" else "")
        events.append(Event((start, end), kind, status, thing_span, name, probabilities[at]))
    return events


def _logit(probabilities: np.ndarray) -> np.ndarray:
    clipped = probabilities.astype(np.float64).clip(1e-3, 1 - 1e-3)
    return np.log(clipped / (1 - clipped))
