"""Fits a reader's calibration and its threshold to validation posts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .calibration import Calibration
from .decoding import joined
from .reader import Reader
from .reading import Example, Reading
from .scores import matches, measure

# A false claim costs an analyst more than a missed post: a miss weighs half as much as a false link.
_MISS_WEIGHT = 0.5
_THRESHOLDS = np.arange(0.5, 0.8, 0.05).round(2).tolist()
# With fewer, the best threshold is mostly chance.
_LEAST_LINKS_FOR_THRESHOLD = 200


def fitted(reader: Reader, examples: Sequence[Example]) -> Calibration:
    examples = [example for example in examples if example.has_events]
    labelled, start = [example.reading for example in examples], reader.calibration
    texts = [reading.text for reading in labelled]
    drafts = list(reader.drafts(texts, [None] * len(texts)))
    events, links = _Outcomes(3), _Outcomes(3)
    for right, passages in zip(labelled, drafts, strict=True):
        for draft in (draft for draft in passages if draft.triggers):
            found = joined(right.text, None, [draft], start)
            matched, link_logits = matches(found, right), draft.link_logits()
            for at, (event, logits) in enumerate(zip(found.events, draft.event_logits(), strict=True)):
                other = right.events[matched[at]] if at in matched else None
                events.add(logits, other is not None and (other.type, other.status) == (event.type, event.status))
            for pair in found.pairs:
                ends = matched.get(pair.cause), matched.get(pair.effect)
                links.add(link_logits[pair.cause, pair.effect], ends in _links(right))

    given = _Outcomes(1)
    triggers = [[event.span for event in reading.events] for reading in labelled]
    for right, passages in zip(labelled, reader.drafts(texts, triggers), strict=True):
        for draft in passages:
            numbers = list(enumerate(draft.triggers))
            for (i, cause), (j, effect) in ((a, b) for a in numbers for b in numbers if a != b):
                given.add(draft.links[i, j, None], (cause, effect) in _links(right))

    calibration = Calibration(
        start.event.refitted(*events.arrays()),
        start.link.refitted(*links.arrays()),
        start.given_link.refitted(*given.arrays()),
        start.threshold,
    )
    if sum(len(reading.pairs) for reading in labelled) < _LEAST_LINKS_FOR_THRESHOLD:
        return calibration
    readings = [joined(text, None, passages, calibration) for text, passages in zip(texts, drafts, strict=True)]

    def worth(threshold: float) -> float:
        tally = measure(readings, examples, threshold)["links"]
        return tally.right / (tally.found + _MISS_WEIGHT * tally.labelled)

    return replace(calibration, threshold=max(_THRESHOLDS, key=worth))


def _links(reading: Reading) -> set[tuple[int, int]]:
    return {(pair.cause, pair.effect) for pair in reading.pairs}


class _Outcomes:
    def __init__(self, width: int) -> None:
        self._logits, self._were_right = [np.empty((0, width))], list[bool]()

    def add(self, logits: np.ndarray, was_right: bool) -> None:
        self._logits.append(logits[None])
        self._were_right.append(was_right)

    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return np.concatenate(self._logits), np.array(self._were_right, bool)
