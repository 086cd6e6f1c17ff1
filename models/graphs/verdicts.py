"""A verdict on each link, with the reference's paths that it rests on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from .graph import Link
from .signed_paths import Doubt, SignedPath, SignedReference
from .validity import Match, Reference

Matches = Mapping[str, Sequence[Match]]
Direction = Literal["forward", "backward"]
Verdict = Literal["supported", "feedback", "reversed", "wrong_sign", "valid", "invalid", "not_verifiable"]
Reason = Literal["unmatched", "same_event", "no_path", "commonplace"] | Doubt


@dataclass(frozen=True)
class Evidence:
    """A path through the reference, between a match of the link's cause and one of its effect."""

    direction: Direction
    cause_match: Match
    effect_match: Match
    events: tuple[str, ...]
    # Whether the signs of the path and of both matches multiply to plus; None where they cannot be told.
    sign_agrees: bool | None = None
    doubt: Doubt | None = None
    # Its edges, where one's effect and the next one's cause are worded differently.
    steps: tuple[Link, ...] = ()


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: Reason | None = None
    evidence: tuple[Evidence, ...] = ()

    @property
    def is_valid(self) -> bool | None:
        return None if self.verdict == "not_verifiable" else self.verdict in ("supported", "feedback", "valid")


UNMATCHED = Judgement("not_verifiable", "unmatched")


def signed_verdicts(links: Iterable[Link], matches: Matches, reference: SignedReference) -> dict[Link, Judgement]:
    ends = {link: (matches.get(link[0], ()), matches.get(link[1], ())) for link in links}
    proxies = {(c.reference_event, e.reference_event) for both in ends.values() for c, e in product(*both)}
    paths = reference.paths(proxies | {(effect, cause) for cause, effect in proxies})
    return {link: _signed_verdict(causes, effects, paths) for link, (causes, effects) in ends.items()}


def _signed_verdict(
    causes: Sequence[Match], effects: Sequence[Match], paths: Mapping[Link, Sequence[SignedPath]]
) -> Judgement:
    if not causes or not effects:
        return UNMATCHED
    causes, effects = _closer_than(causes, effects), _closer_than(effects, causes)
    if not causes or not effects:
        return Judgement("not_verifiable", "same_event")
    forward, backward = (_weighed(list(_evidence(way, causes, effects, paths))) for way in ("forward", "backward"))
    evidence = (*forward, *backward)
    if not evidence:
        return Judgement("not_verifiable", "no_path")
    deciding = forward or backward
    if doubtful := [path for path in deciding if path.doubt]:
        return Judgement("not_verifiable", doubtful[0].doubt, evidence)
    if len(deciding) > 1:
        return Judgement("not_verifiable", "conflicting", evidence)
    if not forward:
        return Judgement("reversed", None, evidence)
    if not forward[0].sign_agrees:
        return Judgement("wrong_sign", None, evidence)
    comes_back = any(path.doubt != "negative_polarity" for path in backward)
    return Judgement("feedback" if comes_back else "supported", None, evidence)


def _closer_than(matches: Sequence[Match], others: Sequence[Match]) -> list[Match]:
    """A reference event that both ends of a link match stands for the closer end alone."""
    scores = {match.reference_event: match.score for match in others}
    return [match for match in matches if match.score > scores.get(match.reference_event, 0)]


def _evidence(
    direction: Direction, causes: Sequence[Match], effects: Sequence[Match], paths: Mapping[Link, Sequence[SignedPath]]
) -> Iterator[Evidence]:
    for cause, effect in product(causes, effects):
        start, end = (cause, effect) if direction == "forward" else (effect, cause)
        for path in paths.get((start.reference_event, end.reference_event), ()):
            if isinstance(path.sign, str):
                yield Evidence(direction, cause, effect, path.events, doubt=path.sign)
            else:
                agrees = (path.sign > 0) == (cause.is_opposite == effect.is_opposite)
                yield Evidence(direction, cause, effect, path.events, agrees)


def _weighed(evidence: list[Evidence]) -> list[Evidence]:
    """One path of each sign, among all paths between the matches that bear most directly on the link."""
    evidence = sorted(evidence, key=_rank)
    nearest = {(p.cause_match, p.effect_match) for p in evidence if _remoteness(p) == _remoteness(evidence[0])}
    best: dict[bool | None, Evidence] = {}
    for path in evidence:
        if (path.cause_match, path.effect_match) in nearest:
            best.setdefault(path.sign_agrees, path)
    return list(best.values())


def _remoteness(path: Evidence) -> tuple[float, int]:
    """Close matches first, and of those that are about as close, the ones with the shortest path."""
    return -round(min(path.cause_match.score, path.effect_match.score), 1), len(path.events)


def _rank(path: Evidence) -> tuple[tuple[float, int], float, tuple[str, ...]]:
    return _remoteness(path), -path.cause_match.score - path.effect_match.score, path.events


def unsigned_verdicts(links: Iterable[Link], matches: Matches, reference: Reference) -> dict[Link, Judgement]:
    """The paper's verdicts."""
    return {link: _unsigned_verdict(matches.get(link[0], ()), matches.get(link[1], ()), reference) for link in links}


def _unsigned_verdict(causes: Sequence[Match], effects: Sequence[Match], reference: Reference) -> Judgement:
    """Section 7.2.2. A reverse path makes a link invalid even where there is a forward path too."""
    if not causes or not effects:
        return UNMATCHED
    forward, backward = [], []
    for cause, effect in product(causes, effects):
        if events := reference.path(cause.reference_event, effect.reference_event):
            forward.append(Evidence("forward", cause, effect, events))
        if events := reference.path(effect.reference_event, cause.reference_event):
            backward.append(Evidence("backward", cause, effect, events))
    if not forward and not backward:
        return Judgement("not_verifiable", "no_path")
    evidence = tuple(min(paths, key=_rank) for paths in (forward, backward) if paths)
    return Judgement("invalid" if backward else "valid", None, evidence)
