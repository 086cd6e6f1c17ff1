"""Reads each event's variable, retrieves the reference's nearest variables, and confirms them."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ..graphs.validity import SCORES_AT_ONCE, Match
from ..graphs.wording import event_key
from .abbreviations import Abbreviations
from .confirmation import SCORER, Scorer, likeness, may_be_one, words_to_embed
from .variables import Event, Variable, read_event

# From one or more texts to their unit vectors, [texts, width].
Embed = Callable[[Sequence[str]], np.ndarray]

CANDIDATES = 20
CANDIDATES_FROM = 0.6


class SemanticMatcher:
    def __init__(self, reference_events: Sequence[str], embed: Embed, scorer: Scorer = SCORER) -> None:
        self._embed, self._scorer = embed, scorer
        self._abbreviations = Abbreviations(reference_events)
        self._wordings: dict[Variable, list[tuple[str, int]]] = {}
        for text in reference_events:
            event = self.read(text)
            self._wordings.setdefault(event.variable, []).append((text, event.sign))
        self._variables = [variable for variable in self._wordings if variable.text]
        self._vectors = embed([variable.text for variable in self._variables]) if self._variables else None

    def read(self, text: str) -> Event:
        return read_event(self._abbreviations.spell_out(text))

    def match(self, texts: Iterable[str]) -> dict[str, tuple[Match, ...]]:
        """The reference's events, best first, that each text is or is the opposite of. Texts with none are left out."""
        events = {text: self.read(text) for text in texts}
        confirmed: dict[Variable, list[tuple[Variable, float]]] = {}
        for variable, other, score in self._confirmed(list(dict.fromkeys(e.variable for e in events.values()))):
            confirmed.setdefault(variable, []).append((other, score))

        found: dict[str, tuple[Match, ...]] = {}
        for text, event in events.items():
            matches = [
                Match(wording, 1.0 if event_key(wording) == event_key(text) else score, is_opposite=sign != event.sign)
                for other, score in confirmed.get(event.variable, ())
                for wording, sign in self._wordings[other]
            ]
            if matches:
                found[text] = tuple(sorted(matches, key=lambda match: (-match.score, match.reference_event)))
        return found

    def _confirmed(self, variables: list[Variable]) -> Iterator[tuple[Variable, Variable, float]]:
        variables = [variable for variable in variables if variable.text]
        if not variables or self._vectors is None:
            return
        own_vectors = self._embed([variable.text for variable in variables])
        vectors: dict[str, np.ndarray] = {}
        candidates: list[tuple[Variable, Variable]] = []
        for row, column in _nearest(own_vectors, self._vectors):
            variable, other = variables[row], self._variables[column]
            if may_be_one(variable, other):
                candidates.append((variable, other))
                vectors |= {variable.text: own_vectors[row], other.text: self._vectors[column]}
        if words := sorted({word for pair in candidates for word in words_to_embed(*pair)} - vectors.keys()):
            vectors.update(zip(words, self._embed(words), strict=True))
        for variable, other in candidates:
            alike = likeness(variable, other, vectors)
            if alike and (score := self._scorer.score(alike)) >= self._scorer.threshold:
                yield variable, other, score


def _nearest(queries: np.ndarray, known: np.ndarray) -> Iterator[tuple[int, int]]:
    """The rows of `known` that are candidates for each row of `queries`."""
    size = max(1, SCORES_AT_ONCE // len(known))
    for start in range(0, len(queries), size):
        for row, cosines in enumerate(queries[start : start + size] @ known.T, start):
            near = np.flatnonzero(cosines >= CANDIDATES_FROM)
            for column in near[np.argsort(-cosines[near], kind="stable")[:CANDIDATES]]:
                yield row, int(column)
