"""Repairs chains so that each runs from the given cause to the given effect, and records every change."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ...data_contracts.choices import Method
from .debris import runs_of_steps
from .graph import Chain, Pair, Repair, dropped
from .wording import Meaning, event_key, is_opposite, meaning, restates, spell_endpoint

# Recorded chains do not say that they were cut off, but their last words can.
_DANGLING = re.compile(r"(?:\s(?:that|to|and|or|the|an|of|which|with)|<{3}|<step>?)\s*$")


@dataclass(frozen=True)
class Anchor:
    """A link to the cause or the effect that a member's finished answer left out."""

    cause: str
    effect: str
    model: str


def clean(pair: Pair, chains: Sequence[Chain], method: Method) -> tuple[tuple[Chain, ...], list[Anchor], list[Repair]]:
    repairs: list[Repair] = []
    chains = [part for chain in chains for part in _without_debris(pair, chain, repairs)]
    chains = _spelt_alike(pair, chains, repairs)
    if method == "end_to_end":
        chains = _distinct(_with_named_ends(pair, chains, repairs), repairs)
        anchors = [anchor for links in _by_member(chains) for anchor in _list_anchors(pair, links)]
    else:
        parts = [part for chain in chains for part in _split_at_cause(pair, chain, repairs)]
        chains = _distinct([whole for part in parts if (whole := _fit_ends(pair, part, repairs))], repairs)
        anchors = [anchor for chain in chains for anchor in _chain_anchors(pair, chain)]
    return tuple(chains), anchors, repairs


def _slice(chain: Chain, start: int, stop: int) -> Chain:
    links = slice(start, stop - 1)
    return Chain(chain.events[start:stop], chain.models[links], chain.call_ids[links], chain.finished)


def _without_debris(pair: Pair, chain: Chain, repairs: list[Repair]) -> Iterator[Chain]:
    if len(chain.events) < 2:
        return
    runs = runs_of_steps(chain.events, pair)
    found: dict[int, list[str]] = {}
    for run in runs:
        for step in run:
            found.setdefault(step.position, []).append(step.event)
    for position, text in enumerate(chain.events):
        if position not in found:
            repairs.append(dropped("not an event", [text]))
        elif found[position] != [text]:
            repairs.append(Repair("renamed", "debris", text, " | ".join(found[position])))
    for run, next_run in pairwise(runs):
        repairs.append(dropped("chains run together", (run[-1].event, next_run[0].event)))

    cut_off = not chain.finished or _DANGLING.search(chain.events[-1][-40:])
    for run in runs:
        events = tuple(step.event for step in run)
        if len(run) == 1:
            repairs.append(dropped("no link", events))
            continue
        links = [max(step.position - 1, 0) for step in run[1:]]
        models = tuple(chain.models[link] for link in links)
        call_ids = tuple(chain.call_ids[link] for link in links if chain.call_ids)
        yield Chain(events, models, call_ids, finished=not (cut_off and run is runs[-1]))


def _spelt_alike(pair: Pair, chains: Sequence[Chain], repairs: list[Repair]) -> list[Chain]:
    """Gives each event one spelling: the pair's own, or else the commonest."""
    counts = Counter(event for chain in chains for event in chain.events)
    spellings: dict[str, str] = {}
    for event in sorted(counts, key=lambda event: (-counts[event], -len(event), event)):
        spellings.setdefault(event_key(event), spell_endpoint(event, pair))
    names = {event: spellings[event_key(event)] for event in counts}
    repairs += [Repair("renamed", "spelling", event, name) for event, name in names.items() if event != name]
    return [replace(chain, events=tuple(names[event] for event in chain.events)) for chain in chains]


def _distinct(chains: Iterable[Chain], repairs: list[Repair]) -> list[Chain]:
    """A model that loops says the same thing many times, which is no support for it."""
    kept: dict[tuple[tuple[str, ...], tuple[str, ...]], Chain] = {}
    for chain in chains:
        if (chain.events, chain.models) in kept:
            repairs.append(dropped("repeated chain", chain.events))
        else:
            kept[chain.events, chain.models] = chain
    return list(kept.values())


def _split_at_cause(pair: Pair, chain: Chain, repairs: list[Repair]) -> Iterator[Chain]:
    """A chain that meets the cause on its way is two chains run together, or starts too early."""
    events = chain.events
    starts = [0, *(position for position in range(1, len(events)) if events[position] == pair.cause)]
    if events[-1] == pair.cause and events[0] != pair.cause:
        repairs.append(dropped("runs backwards", events))
        return
    for start, stop in pairwise(starts):
        part = _slice(chain, start, stop)
        if pair.effect in part.events or restates(part.events[-1], pair.effect):
            repairs.append(dropped("chains run together", events[stop - 1 : stop + 1]))
            yield replace(part, finished=True)
        else:
            reason = "returns to the cause" if events[start] == pair.cause else "before the cause"
            repairs.append(dropped(reason, part.events))
    yield _slice(chain, starts[-1], len(events))


def _fit_ends(pair: Pair, chain: Chain, repairs: list[Repair]) -> Chain | None:
    """The chain as far as the effect, with restated ends renamed; None where it has to go."""
    if pair.effect in chain.events[1:]:
        stop = chain.events.index(pair.effect, 1) + 1
        if stop < len(chain.events):
            repairs.append(dropped("after the effect", chain.events[stop:]))
        chain = replace(_slice(chain, 0, stop), finished=True)
    if reason := _fault_of(pair, chain):
        repairs.append(dropped(reason, chain.events))
        return None
    first, *inner, last = chain.events
    if first != pair.cause and restates(first, pair.cause):
        repairs.append(Repair("renamed", "restates the cause", first, pair.cause))
        first = pair.cause
    if last != pair.effect and restates(last, pair.effect):
        repairs.append(Repair("renamed", "restates the effect", last, pair.effect))
        last = pair.effect
    return replace(chain, events=(first, *inner, last))


def _fault_of(pair: Pair, chain: Chain) -> str | None:
    first, last = chain.events[0], chain.events[-1]
    if len(chain.events) < 2:
        return "no link"
    fits_an_end = restates(first, pair.cause) or restates(last, pair.effect)
    if first == pair.effect or (not fits_an_end and (restates(first, pair.effect) or restates(last, pair.cause))):
        return "runs backwards"
    if not chain.finished:
        return "cut off"
    if is_opposite(first, pair.cause) or is_opposite(last, pair.effect):
        return "opposite endpoint"
    return None


def _chain_anchors(pair: Pair, chain: Chain) -> Iterator[Anchor]:
    if chain.events[0] != pair.cause:
        yield Anchor(pair.cause, chain.events[0], chain.models[0])
    if chain.events[-1] != pair.effect:
        yield Anchor(chain.events[-1], pair.effect, chain.models[-1])


def _by_member(chains: Sequence[Chain]) -> list[list[Chain]]:
    members: dict[str, list[Chain]] = {}
    for chain in chains:
        members.setdefault(chain.models[0], []).append(chain)
    return list(members.values())


def _loose_ends(chains: Sequence[Chain]) -> tuple[list[str], list[str]]:
    """The events of an adjacency list that nothing leads to, and those that lead to nothing."""
    causes = dict.fromkeys(event for chain in chains for event in chain.events[:-1])
    effects = dict.fromkeys(event for chain in chains for event in chain.events[1:])
    return [event for event in causes if event not in effects], [e for e in effects if e not in causes]


def _with_named_ends(pair: Pair, chains: Sequence[Chain], repairs: list[Repair]) -> Iterator[Chain]:
    """Renames the loose ends of each member's adjacency list that restate an endpoint or another event."""
    for links in _by_member(chains):
        names: dict[str, str] = {}
        ends = zip(_loose_ends(links), (pair.cause, pair.effect), ("cause", "effect"), strict=True)
        for events, endpoint, role in ends:
            for event in events:
                if event not in (pair.cause, pair.effect) and restates(event, endpoint):
                    names[event] = endpoint
                    repairs.append(Repair("renamed", f"restates the {role}", event, endpoint))
        for event, name in _reworded(pair, links, names):
            names[event] = name
            repairs.append(Repair("renamed", "restates another event", event, name))
        for link in links:
            yield replace(link, events=tuple(names.get(event, event) for event in link.events))


def _reworded(pair: Pair, links: Sequence[Chain], renamed: Collection[str]) -> Iterator[tuple[str, str]]:
    """A list falls apart where "dam failure" comes back as "failure of the dam"."""
    starts, ends = _loose_ends(links)
    loose = {*starts, *ends}
    events = dict.fromkeys(event for link in links for event in link.events)
    first: dict[Meaning, str] = {}
    for event in sorted(events, key=lambda event: event in loose):
        if event not in (pair.cause, pair.effect) and event not in renamed and meaning(event).topic:
            name = first.setdefault(meaning(event), event)
            if name != event and event in loose:
                yield event, name


def _list_anchors(pair: Pair, links: Sequence[Chain]) -> Iterator[Anchor]:
    """A finished list that links no event to an endpoint is anchored where it has just one loose end.

    Several loose ends could be side effects as well as ways to the endpoint, and get no anchor.
    """
    if not all(link.finished for link in links):
        return
    named = {event for link in links if link.events != (pair.cause, pair.effect) for event in link.events}
    starts, ends = ([e for e in loose if e not in (pair.cause, pair.effect)] for loose in _loose_ends(links))
    model = links[0].models[0]
    if pair.cause not in named and len(starts) == 1 and not is_opposite(starts[0], pair.cause):
        yield Anchor(pair.cause, starts[0], model)
    if pair.effect not in named and len(ends) == 1 and not is_opposite(ends[0], pair.effect):
        yield Anchor(ends[0], pair.effect, model)
