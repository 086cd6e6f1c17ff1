"""DECI's graph of one tweet: its words, its events and the entities that it names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch.nn import functional

from ..addresses import ANY_ADDRESS
from ..classifiers.corpus import Span

RELATIONS = ("identity", "mention_word", "event_entity", "coreference", "next_word", "similarity")
MOST_WORDS = 48

_WORD = re.compile(rf"{ANY_ADDRESS}|(?P<word>#?\w+(?:['’]\w+)?)")
# No token lies in an empty span, so the encoder's opening token stands for it.
_WHOLE_TEXT = (0, 0)


@dataclass(frozen=True)
class Nodes:
    text: str
    events: Sequence[Span]
    entities: Sequence[Span]
    words: Sequence[Span]

    @classmethod
    def of(cls, text: str, events: Sequence[Span]) -> Self:
        """Keeps the words nearest to the events. An entity is a run of capitalised words or hashtags among them."""
        words = [match.span() for match in _WORD.finditer(text) if match["word"]]
        words.sort(key=lambda word: min(abs(word[0] - start) for start, _ in events))
        words = sorted(words[:MOST_WORDS])
        entities: list[Span] = []
        for start, end in words:
            if (text[start].isupper() or text[start] == "#") and not any(a < end and start < b for a, b in events):
                goes_on = entities and text[entities[-1][1] : start] == " " and text[start] != "#"
                entities.append((entities.pop()[0] if goes_on else start, end))
        return cls(text, events, entities, words)

    @property
    def spans(self) -> list[Span]:
        """In the nodes' order: events, entities, words, and last the text as a whole."""
        return [*self.events, *self.entities, *self.words, _WHOLE_TEXT]

    def relations(self, vectors: torch.Tensor) -> torch.Tensor:
        """[RELATIONS, nodes, nodes], from the nodes' vectors. No row adds up to more than 1."""
        spans = np.array(self.spans)
        kinds = np.repeat(np.arange(4), [len(self.events), len(self.entities), len(self.words), 1])
        event, entity, word = (kinds == kind for kind in range(3))
        mention, rank = event | entity, np.arange(len(spans))
        names = np.array([self.text[start:end].casefold().lstrip("#") for start, end in self.spans])
        others = rank[:, None] != rank
        # An encoder's vectors all point much the same way until their mean is taken out.
        directions = functional.normalize(vectors - vectors[:-1].mean(dim=0), dim=1)
        edges = {
            "identity": ~others,
            "mention_word": _between(mention, word) & (spans[:, :1] < spans[:, 1]) & (spans[:, 0] < spans[:, 1:]),
            "event_entity": _between(event, entity),
            "coreference": _between(mention, mention) & others & (names[:, None] == names),
            "next_word": _between(word, word) & (np.abs(rank[:, None] - rank) == 1),
            "similarity": (_between(word, word) & others) * (directions @ directions.T).relu().numpy(),
        }
        weights = torch.from_numpy(np.stack([edges[name] for name in RELATIONS])).float()
        return weights / weights.sum(dim=2, keepdim=True).clamp_min(1)


def _between(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.outer(some, others) | np.outer(others, some)
