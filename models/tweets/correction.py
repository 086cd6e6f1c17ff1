"""A person's answers about a tweet's pairs, and the labels that follow from them."""

from dataclasses import dataclass, field
from itertools import permutations

from ..classifiers.corpus import Span
from .annotation import Annotation, Link, overlap


@dataclass
class Correction:
    # The events that the person was shown, whether or not they answered for them.
    shown: set[Span] = field(default_factory=set)
    is_causal: dict[Link, bool] = field(default_factory=dict)
    not_events: set[Span] = field(default_factory=set)

    @property
    def events(self) -> set[Span]:
        """Those of the answered pairs."""
        return {span for pair in self.is_causal for span in pair} - self.not_events

    def settles(self, pair: Link) -> bool:
        """A yes one way round is a no the other way, unless that has an answer too."""
        return pair in self.is_causal or self.is_causal.get((pair[1], pair[0]), False)

    def open_pairs(self) -> list[Link]:
        """The pairs shown that have no answer. Labels cannot say "unknown": a pair with no link is not causal."""
        return [pair for pair in permutations(sorted(self._standing()), 2) if not self.settles(pair)]

    def applied_to(self, earlier: Annotation | None) -> Annotation:
        """What has no answer stays as it was. An event gives way to one of the person's that overlaps it."""
        own = self.events if earlier else self.events | self._standing()
        earlier = earlier or Annotation()
        renamed = {
            span: span if span in own else min((other for other in own if overlap(span, other)), default=span)
            for span in earlier.events - self.not_events
        }
        kept = {(renamed[a], renamed[b]) for a, b in earlier.links if a in renamed and b in renamed}
        links = {link for link in kept if link[0] != link[1] and not self.settles(link)}
        links |= {link for link, is_causal in self.is_causal.items() if is_causal and own.issuperset(link)}
        return Annotation(frozenset(own.union(renamed.values())), frozenset(links))

    def _standing(self) -> set[Span]:
        own = self.events
        return {s for s in self.shown - self.not_events if s in own or not any(overlap(s, other) for other in own)}
