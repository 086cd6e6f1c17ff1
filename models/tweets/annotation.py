"""A tweet's labels: its events, as spans of its text, and the causal links between them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...data_contracts.event_types import Status
from ..classifiers.corpus import Span

Link = tuple[Span, Span]  # the cause, then the effect


@dataclass(frozen=True)
class Meaning:
    type: str = "other"
    status: Status = "reported"
    thing: Span | None = None


@dataclass(frozen=True)
class Annotation:
    events: frozenset[Span] = frozenset()
    links: frozenset[Link] = frozenset()
    # An event with none is left to the reader.
    meanings: Mapping[Span, Meaning] = field(default_factory=dict, hash=False)


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def find_words(text: str, words: str) -> Span | None:
    """Their first mention as whole words, in the same letter case if there is one."""
    if not (parts := words.strip().lstrip("#").split()):
        return None
    pattern = r"(?<!\w)" + r"\s+".join(map(re.escape, parts)) + r"(?!\w)"
    found = re.search(pattern, text) or re.search(pattern, text, re.IGNORECASE)
    return found.span() if found else None
