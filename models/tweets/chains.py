"""Joins stated links into chains, in which each effect goes on to cause the next. Times are in hours."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

LONGEST_CHAIN = 4
# A step is reported no earlier than a report of the step before it, and at most this much later.
LONGEST_WAIT = 72
# Bounds the search in one place, where types may all lead to each other.
MOST_CHAINS = 50


@dataclass(frozen=True)
class Statement:
    post: str
    cause: str
    effect: str
    time: float


# The statements of each step, in order of time.
Chain = tuple[Sequence[Statement], ...]


def chains_of(statements: Sequence[Statement], within_posts: bool) -> list[Chain]:
    """The best attested chains of two steps or more, among statements of one place. `within_posts` joins only the
    steps that one post states."""
    onward: dict[str, dict[str, list[Statement]]] = defaultdict(lambda: defaultdict(list))
    for statement in sorted(statements, key=lambda one: (one.time, one.post)):
        onward[statement.cause][statement.effect].append(statement)

    def extended(chain: Chain) -> Iterator[Chain]:
        passed = {chain[0][0].cause, *(step[0].effect for step in chain)}
        for effect, step in onward.get(chain[-1][0].effect, {}).items():
            if effect not in passed and (following := _agreeing(step, chain[-1], 1, within_posts)):
                steps = [following]
                for earlier in reversed(chain):
                    steps.insert(0, _agreeing(earlier, steps[0], -1, within_posts))
                yield tuple(steps)

    found: list[Chain] = []
    chains: list[Chain] = [(step,) for steps in onward.values() for step in steps.values()]
    for _ in range(LONGEST_CHAIN - 1):
        chains = _strongest([longer for chain in chains for longer in extended(chain)])
        found += chains
    return _strongest(found)


def types_of(chain: Chain) -> list[str]:
    return [chain[0][0].cause, *(step[0].effect for step in chain)]


def _agreeing(step: Sequence[Statement], other: Sequence[Statement], way: int, within_posts: bool) -> list[Statement]:
    """Those of `step` that come soon after one of `other` or, where `way` is -1, soon before one."""
    if within_posts:
        posts = {one.post for one in other}
        return [one for one in step if one.post in posts]
    times = [way * one.time for one in other][::way]
    return [
        one
        for one in step
        if (at := bisect_right(times, way * one.time)) and way * one.time - times[at - 1] <= LONGEST_WAIT
    ]


def _strongest(chains: list[Chain]) -> list[Chain]:
    return sorted(chains, key=lambda chain: (-min(map(len, chain)), -len(chain), types_of(chain)))[:MOST_CHAINS]
