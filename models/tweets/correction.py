"""A person's answers about a tweet's events and pairs, and the labels that follow from them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import permutations

from ...data_contracts.event_types import TYPES, Status
from ..classifiers.corpus import Span
from .annotation import Annotation, Link, Meaning, overlap


@dataclass
class Correction:
    # The events that the person was shown, whether or not they answered for them.
    shown: set[Span] = field(default_factory=set)
    # All that had been read from the tweet when the sheet was written, where the sheet says.
    as_read: Annotation | None = None
    is_causal: dict[Link, bool] = field(default_factory=dict)
    not_events: set[Span] = field(default_factory=set)
    types: dict[Span, str] = field(default_factory=dict)
    statuses: dict[Span, Status] = field(default_factory=dict)
    # Events whose type and status were said to be right as read.
    confirmed: dict[Span, Meaning] = field(default_factory=dict)

    @property
    def events(self) -> set[Span]:
        """Those that have an answer, alone or in a pair."""
        paired = {span for pair in self.is_causal for span in pair}
        return paired.union(self.types, self.statuses, self.confirmed) - self.not_events

    def settles(self, pair: Link) -> bool:
        """A yes one way round is a no the other way, unless that has an answer too."""
        return pair in self.is_causal or self.is_causal.get((pair[1], pair[0]), False)

    def settles_all(self, annotation: Annotation) -> bool:
        return all(map(self.settles, permutations(annotation.events, 2)))

    def open_pairs(self) -> list[Link]:
        """The pairs shown that have no answer. Labels cannot say "unknown": a pair with no link is not causal."""
        return [pair for pair in permutations(sorted(self._standing()), 2) if not self.settles(pair)]

    def applied_to(self, labels: Annotation | None) -> Annotation:
        """What has no answer stays as it was labelled, or else as it was read. An event gives way to one of the
        person's that overlaps it."""
        earlier = labels or self.as_read
        own = self.events if earlier else self.events | self._standing()
        earlier = earlier or Annotation()
        struck = {_nearest(span, earlier.events) for span in self.not_events}
        renamed = {span: _nearest(span, own) for span in earlier.events - struck}
        kept = {(renamed[a], renamed[b]) for a, b in earlier.links if a in renamed and b in renamed}
        links = {link for link in kept if link[0] != link[1] and not self.settles(link)}
        links |= {link for link, is_causal in self.is_causal.items() if is_causal and own.issuperset(link)}

        # A type that nobody checked is no label: the reader gives it again, with its own probability.
        meanings = {renamed[span]: one for span, one in labels.meanings.items() if span in renamed} if labels else {}
        meanings |= {span: one for span, one in self.confirmed.items() if span in own and one.type in TYPES}
        for span in own & {*self.types, *self.statuses}:
            meanings[span] = self._mended(span, meanings.get(span))
        denied = {span for span in own if self.statuses.get(span) == "denied"}
        return Annotation(frozenset(own.union(renamed.values())), frozenset(filter(denied.isdisjoint, links)), meanings)

    def _mended(self, span: Span, labelled: Meaning | None) -> Meaning:
        read = self.as_read.meanings if self.as_read else {}
        was = labelled or read.get(_nearest(span, read), Meaning())
        # The reader cannot learn a type of the user's own.
        kind = self.types.get(span, was.type if was.type in TYPES else "other")
        return Meaning(kind, self.statuses.get(span, was.status), was.thing)

    def _standing(self) -> set[Span]:
        own = self.events
        return {span for span in self.shown - self.not_events if _nearest(span, own) == span}


def _nearest(span: Span, others: Collection[Span]) -> Span:
    """The span itself, unless it is not among the others and overlaps one."""
    return span if span in others else min((other for other in others if overlap(span, other)), default=span)
