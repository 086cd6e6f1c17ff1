"""The main chains of a corpus, made up with its strongest single cascades."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise

from ...data_contracts.event_types import GROUP_OF
from . import topics, wording
from .content import Chain, Citation, Step
from .evidence import Evidence
from .findings import Post, Record

_MOST_CHAINS, _MOST_DRAWN = 3, 6
_ARROW = " → "


def cause_label(cause: str, name: str | None) -> str:
    return wording.shortened(name) if name else topics.noun(cause)


def stated_link(evidence: Evidence, posts: Sequence[Post], cause: str, effect: str) -> Citation:
    return evidence.cite(evidence.ranked(posts)[0], f"Stated as fact: {cause} led to {effect}")


def main_chains(evidence: Evidence) -> tuple[Chain, ...]:
    """Each ends in another event, so that the picture is not of one failure many times over. At most one rests on a
    single post."""
    chains: list[Chain] = []
    for chain in all_chains(evidence):
        if len(chains) == _MOST_CHAINS:
            break
        is_another_anecdote = _is_anecdote(chain) and any(map(_is_anecdote, chains))
        if not is_another_anecdote and all(chain.events[-1] not in other.events[1:] for other in chains):
            chains.append(chain)
    for single in _single_cascades(evidence):
        if len(chains) == _MOST_DRAWN:
            break
        if all(single.events[-1] not in other.events[1:] for other in chains):
            chains.append(single)
    return tuple(chains)


def all_chains(evidence: Evidence, new_since: datetime | None = None) -> Iterator[Chain]:
    """The strongest first, each in the place that attests it best."""
    paths: dict[str, list[Record]] = defaultdict(list)
    for row in evidence.findings.chains:
        paths[row["path"]].append(row)

    def strength(rows: list[Record]) -> float:
        effects = rows[0]["event_types"][1:]
        return math.log(0.5 + sum(row["tweets"] for row in rows)) * max(map(_gravity, effects))

    for rows in sorted(paths.values(), key=strength, reverse=True):
        is_wanted = not new_since or all(row["first_seen"] and row["first_seen"] >= new_since for row in rows)
        if is_wanted and (chain := _chain(evidence, rows)):
            yield chain


def _is_anecdote(chain: Chain) -> bool:
    return any(step.posts == 1 for step in chain.steps)


def _gravity(effect: str) -> float:
    """A failing lifeline or a secondary hazard is what an office can still act on."""
    return topics.weight(effect) ** 2 * (1.5 if GROUP_OF.get(effect) in ("lifeline", "secondary") else 1)


def _chain(evidence: Evidence, rows: Sequence[Record]) -> Chain | None:
    best, links = rows[0], evidence.findings.links
    types = best["event_types"]
    names = [
        step.removeprefix(kind).strip() or None for step, kind in zip(best["path"].split(_ARROW), types, strict=True)
    ]
    events = tuple(map(cause_label, types, names))
    steps = []
    for number, ((cause, effect), ids) in enumerate(zip(pairwise(types), map(set, best["step_posts"]), strict=True)):
        if not (posts := [post for post in links.get((cause, names[number], effect), ()) if post.tweet_id in ids]):
            return None
        steps.append(Step(len(ids), stated_link(evidence, posts, *events[number : number + 2])))
    where = evidence.place(best["place"]) if best["place"] else "Within single posts"
    others = len([row for row in rows[1:] if row["place"]])
    where += f" (and in {wording.counted(others, 'other place')})" * bool(others)
    return Chain(
        where + (f", by {evidence.day(best['first_seen'])}" if best["first_seen"] else ""), events, tuple(steps)
    )


def _single_cascades(evidence: Evidence) -> Iterator[Chain]:
    links = evidence.findings.links
    for key in sorted(links, key=lambda key: -math.log1p(len(links[key])) * _gravity(key[2])):
        posts, events = links[key], (cause_label(*key[:2]), topics.noun(key[2]))
        first = min(filter(None, (post.posted_at for post in posts)), default=None)
        caption = "All places" + (f", by {evidence.day(first)}" if first else "")
        yield Chain(caption, events, (Step(len(posts), stated_link(evidence, posts, *events)),))
