"""Verdicts by a mined reference. A statement the other way is a feedback or nothing, and never refutes."""

from collections.abc import Iterable, Mapping, Sequence

from ..graphs.graph import Link
from ..graphs.validity import Match
from ..graphs.verdicts import UNMATCHED, Direction, Evidence, Judgement, Matches
from ..matching.semantic import Embed
from .fit import OPPOSES, SUPPORTS, fit
from .retrieval import Candidate, Index, Row, verb_sign

_MATCHED_FROM = 0.8
_MOST_WORDINGS = 10
_SURE_STEP = 0.7
_LEAP_BELOW, _RARE = 0.3, 0.01
_NO_PATH = Judgement("not_verifiable", "no_path")


def judge(
    links: Sequence[Link], rows: Iterable[Row], embed: Embed, max_steps: int
) -> tuple[Matches, dict[Link, Judgement]]:
    events = sorted({event for link in links for event in link})
    if not events:
        return {}, {}
    index = Index(rows, events, embed)
    nearest = {
        event: _match(index, event, span, cosine)
        for event, span, cosine in index.nearest(events)
        if cosine >= _MATCHED_FROM
    }
    found = {link: one for link, near in index.candidates(links) if (one := _direct(index, link, near))}
    supported = [(effect, cause) for (cause, effect), one in found.items() if one.is_valid]
    for link, near in index.candidates(supported):
        if back := [one for one in _ranked(near, SUPPORTS) if one.agrees is not None][:1]:
            stated = (link[1], link[0])
            evidence = _evidence(index, stated, back[0], "backward")
            found[stated] = Judgement("feedback", None, (*found[stated].evidence, evidence))
    if max_steps > 1:
        paths = _Paths(index, nearest, max_steps)
        found |= {link: one for link in links if link not in found and (one := paths.judge(link))}

    matches = {event: {match.reference_event: match} for event, match in nearest.items()}
    for link, judgement in found.items():
        for path in judgement.evidence:
            for event, match in zip(link, (path.cause_match, path.effect_match), strict=True):
                matches.setdefault(event, {}).setdefault(match.reference_event, match)
    judgements = {
        link: found.get(link) or (_NO_PATH if link[0] in nearest and link[1] in nearest else UNMATCHED)
        for link in links
    }
    return {event: tuple(some.values()) for event, some in matches.items()}, judgements


def _direct(index: Index, link: Link, near: Sequence[Candidate]) -> Judgement | None:
    def evidence(some: Iterable[Candidate]) -> tuple[Evidence, ...]:
        by_edge = {one.row[:2]: one for one in some}
        return tuple(_evidence(index, link, one, "forward") for one in [*by_edge.values()][:_MOST_WORDINGS])

    likely = _ranked(near, SUPPORTS)
    agreeing, against, unsigned = ([one for one in likely if one.agrees is way] for way in (True, False, None))
    if len(agreeing) > len(against):
        if _is_commonplace(index, link, agreeing):
            return Judgement("not_verifiable", "commonplace", evidence(agreeing[:1]))
        return Judgement("supported", None, evidence(agreeing))
    if agreeing:
        return Judgement("not_verifiable", "conflicting", evidence([agreeing[0], against[0]]))
    # A misread sign is commoner than a wrong link, so only a plain statement refutes, and only if unopposed.
    is_opposed = any(one.agrees for one in _ranked(near, OPPOSES))
    if not is_opposed and (refuting := [one for one in against if one.is_plain]):
        return Judgement("wrong_sign", None, evidence(refuting))
    return Judgement("not_verifiable", "unknown_sign", evidence(unsigned[:1])) if unsigned else None


def _is_commonplace(index: Index, link: Link, agreeing: Sequence[Candidate]) -> bool:
    """A large reference joins its commonest events to nearly anything, so a leap between two of them is no check."""
    return index.cosine(*link) < _LEAP_BELOW and index.by_chance(link, [one.row for one in agreeing]) >= _RARE


def _ranked(candidates: Iterable[Candidate], least: float) -> list[Candidate]:
    return sorted((one for one in candidates if fit(one.features) >= least), key=lambda one: -fit(one.features))


def _match(index: Index, event: str, span: str, cosine: float) -> Match:
    return Match(span, min(1.0, cosine), is_opposite=index.ends[event].sign * index.ends[span].sign < 0)


def _evidence(index: Index, link: Link, found: Candidate, direction: Direction) -> Evidence:
    order = 1 if direction == "forward" else -1
    cause, effect = (
        _match(index, *end) for end in zip(link, found.row[:2][::order], found.cosines[::order], strict=True)
    )
    return Evidence(direction, cause, effect, found.row[:2], found.agrees)


class _Paths:
    """Joins sure statements where one's effect is the very variable of the next one's cause. Paths only support."""

    def __init__(self, index: Index, nearest: Mapping[str, Match], max_steps: int) -> None:
        self._ends, self._nearest, self._max_steps = index.ends, nearest, max_steps
        self._onward: dict[str, list[tuple[Row, int]]] = {}
        for row in index.rows:
            sign = self._ends[row.cause].sign * verb_sign(row.correlation) * self._ends[row.effect].sign
            if sign and (row.probability is None or row.probability >= _SURE_STEP):
                self._onward.setdefault(self._ends[row.cause].text, []).append((row, sign))
        self._start, self._reached = "", dict[tuple[str, int], tuple[Row, ...]]()

    def judge(self, link: Link) -> Judgement | None:
        cause, effect = (self._ends[event] for event in link)
        if cause.text not in self._onward or cause.text == effect.text or not set(link) <= self._nearest.keys():
            return None
        if cause.text != self._start:
            self._start, self._reached = cause.text, self._from(cause.text)
        sign = cause.sign * effect.sign
        if not (path := self._reached.get((effect.text, sign))) or (effect.text, -sign) in self._reached:
            return None
        ends = [
            Match(span, 1.0, self._ends[span].sign != own.sign)
            for span, own in ((path[0].cause, cause), (path[-1].effect, effect))
        ]
        events, steps = (path[0].cause, *(row.effect for row in path)), tuple(row[:2] for row in path)
        return Judgement("supported", None, (Evidence("forward", ends[0], ends[1], events, True, steps=steps),))

    def _from(self, start: str) -> dict[tuple[str, int], tuple[Row, ...]]:
        reached: dict[tuple[str, int], tuple[Row, ...]] = {}
        frontier: dict[tuple[str, int], tuple[Row, ...]] = {(start, 1): ()}
        for _ in range(self._max_steps):
            steps = (
                ((self._ends[row.effect].text, so_far * sign), (*path, row))
                for (variable, so_far), path in frontier.items()
                for row, sign in self._onward.get(variable, ())
            )
            frontier = {key: path for key, path in steps if key not in reached and key[0] != start}
            reached |= frontier
        return reached
