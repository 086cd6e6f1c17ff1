"""Finds the mined statements whose two ends are both near those of a link."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..graphs.graph import Link
from ..matching.semantic import Embed
from .ends import End, read_end
from .fit import Context, Likeness, features, likeness

_NEAR = 0.6
_SURE = 0.9
# A smaller reference does not speak of everything, so what it does say is no accident.
_LARGE_REFERENCE = 50_000
_MOST_CANDIDATES = 20
_SCORES_AT_ONCE = 10_000_000


class Row(NamedTuple):
    cause: str
    effect: str
    correlation: str | None
    # None where an LLM read it.
    probability: float | None


class Candidate(NamedTuple):
    row: Row
    # Whether the statement moves the effect as the link does. None where it does not say.
    agrees: bool | None
    features: list[float]
    cosines: tuple[float, float]
    # A sure statement about the link's very words, whose cause moves as the link's does.
    is_plain: bool


class Index:
    def __init__(self, rows: Iterable[Row], events: Iterable[str], embed: Embed) -> None:
        """`events` are the ends of all the links that will be looked up."""
        surest = {row[:3]: row for row in sorted(rows, key=lambda row: row.probability or 0)}
        self.rows = sorted(surest.values(), key=lambda row: (*row[:2], row.correlation or ""))
        self.ends = {text: read_end(text) for text in {*events, *(end for row in self.rows for end in row[:2])}}
        words = {word for end in self.ends.values() for _, word in end.variable.terms}
        texts = sorted(words.union(end.text for end in self.ends.values()))
        self._vectors, self._number = embed(texts), {text: number for number, text in enumerate(texts)}
        self._words = {word: self._vectors[self._number[word]] for word in words}
        self._sides = np.array([[self._number_of(end) for end in row[:2]] for row in self.rows], int).reshape(-1, 2)
        self._uses = [Counter(side.tolist()) for side in self._sides.T]
        self._likeness = lru_cache(2**17)(self._likeness_of)

    def nearest(self, events: Iterable[str]) -> Iterator[tuple[str, str, float]]:
        """Each event with the reference's nearest end, and their cosine."""
        spans = {self._number_of(end): end for row in self.rows for end in row[:2]}
        wordings = list(spans.values())
        for event, cosines in self._cosines(events, np.array(list(spans), int)) if spans else ():
            yield event, wordings[best := int(cosines.argmax())], min(1.0, float(cosines[best]))

    def candidates(self, links: Iterable[Link]) -> Iterator[tuple[Link, list[Candidate]]]:
        """Only the links that have any."""
        effects: dict[str, list[str]] = {}
        for cause, effect in links:
            effects.setdefault(cause, []).append(effect)
        causes, cause_of = np.unique(self._sides[:, 0], return_inverse=True)
        for cause, cosines in self._cosines(effects, causes) if self.rows else ():
            near = np.flatnonzero((cosines >= _NEAR)[cause_of])
            of_causes, stated = cosines[cause_of[near]], self._vectors[self._sides[near, 1]]
            for effect in effects[cause] if len(near) else ():
                of_effects = stated @ self._vectors[self._number_of(effect)]
                both = np.flatnonzero(of_effects >= _NEAR)
                best = both[np.argsort(-(of_causes[both] + of_effects[both]), kind="stable")[:_MOST_CANDIDATES]]
                found = [
                    self._candidate((cause, effect), self.rows[near[at]], (float(of_causes[at]), float(of_effects[at])))
                    for at in best
                ]
                if found := [one for one in found if one]:
                    yield (cause, effect), found

    def by_chance(self, link: Link, rows: Sequence[Row]) -> float:
        """How many statements would join such ends if the reference paired its ends at random."""
        pairs = [link, *(row[:2] for row in rows)]
        cause, effect = (max(uses[self._number_of(ends[at])] for ends in pairs) for at, uses in enumerate(self._uses))
        return cause * effect / max(len(self.rows), _LARGE_REFERENCE)

    def _candidate(self, link: Link, row: Row, cosines: tuple[float, float]) -> Candidate | None:
        own, other = ([self.ends[text] for text in ends] for ends in (link, row[:2]))
        straight = sum(cosines)
        crossed = sum(self.cosine(a, b) for a, b in zip(link, (row.effect, row.cause), strict=True))
        # Where the ends are alike, a statement the other way is near too.
        if crossed >= straight - 0.05 or own[0].variable == own[1].variable:
            return None
        agrees, is_mirrored, is_loose = _signs(own, other, row.correlation)
        ends = [self._likeness(*pair) for pair in zip(link, row[:2], strict=True)]
        probability = 0.9 if row.probability is None else row.probability
        context = Context(probability, is_mirrored, is_loose, not own[1].sign, self.cosine(*link), straight - crossed)
        is_very = all(
            dict(a.variable.terms).keys() == dict(b.variable.terms).keys() for a, b in zip(own, other, strict=True)
        )
        is_plain = is_very and not is_mirrored and not any(end.clash for end in ends) and probability >= _SURE
        return Candidate(row, agrees, features(ends[0], ends[1], context), cosines, is_plain)

    def _likeness_of(self, event: str, span: str) -> Likeness:
        return likeness(self.ends[event], self.ends[span], self.cosine(event, span), self._words)

    def cosine(self, one: str, other: str) -> float:
        return float(self._vectors[self._number_of(one)] @ self._vectors[self._number_of(other)])

    def _cosines(self, events: Iterable[str], known: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        vectors, waiting = self._vectors[known].T, iter(events)
        while some := list(islice(waiting, max(1, _SCORES_AT_ONCE // len(known)))):
            yield from zip(some, self._vectors[[self._number_of(event) for event in some]] @ vectors, strict=True)

    def _number_of(self, text: str) -> int:
        return self._number[self.ends[text].text]


def verb_sign(correlation: str | None) -> int:
    return {"positive": 1, "negative": -1, None: 0}[correlation]


def _signs(link: Sequence[End], statement: Sequence[End], correlation: str | None) -> tuple[bool | None, bool, bool]:
    """Whether they agree, whether by both ends moving the other way, and whether by leaving a direction open."""
    (cause, effect), stated_cause = (end.sign for end in link), statement[0].sign
    stated_effect = verb_sign(correlation) * statement[1].sign
    if not effect:
        return True, cause * stated_cause < 0, bool(cause) != bool(stated_cause)
    if not stated_effect:
        return None, False, True
    if not (cause and stated_cause):
        return (True if effect == stated_effect else None), False, cause != stated_cause
    return cause * effect == stated_cause * stated_effect, cause != stated_cause, False
