"""Iterative causal chain discovery by Monte Carlo tree search (section 4.3 of the paper)."""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ...data_contracts.experiment.methods import MethodSettings
from ..llm import Generate, Reply, Request
from .graph import Chain, Draft, Pair
from .prompts import END_MARKER, request_seed, resolve
from .replies import NextEvent, answer_of, is_cut_off, problem_of, read_step
from .search_graph import Node, SearchGraph, Statement, backpropagate, uct
from .wording import FUNCTION_WORDS, event_key, meaning, restates, same_direction


@dataclass
class Walk:
    """A chain in the making: the selected path, one new child and that child's rollout."""

    model: str
    iteration: int
    child: int
    nodes: list[Node]
    statements: list[Statement]
    # The events that the next step must differ from: its siblings, and answers that were refused.
    siblings: list[Node] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    @property
    def events(self) -> tuple[str, ...]:
        return tuple(node.event for node in self.nodes)

    @property
    def banned(self) -> tuple[str, ...]:
        """D ∪ B of Equation 8, nearest first. B starts after the cause."""
        return tuple(node.event for node in (*self.siblings, *self.nodes[:0:-1]))


class Search:
    """One pair's search. With several models, each iteration is given to one drawn from the seed."""

    def __init__(self, pair: Pair, models: Mapping[str, Generate], settings: MethodSettings, seed: int) -> None:
        self.graph = SearchGraph(pair, settings.merge_threshold, keep_contrasts_apart=settings.mode == "clean")
        self._pair, self._models, self._settings, self._seed = pair, models, settings, seed
        self._prompt = resolve(settings)
        self._problems: Counter[str] = Counter()
        self._thinkers: set[str] = set()

    async def run(self) -> Draft:
        chains: list[Chain] = []
        for iteration in range(self._settings.iterations):
            path = self._select()
            walks = await self._expand(path, iteration) if self._is_expandable(path[-1]) else []
            await self._roll_out(walks)
            for walk in walks:
                reached = walk.nodes[-1] is self.graph.terminal
                backpropagate(walk.nodes[: len(path) + 1], reward=reached)
                models = tuple(statement.model for statement in walk.statements)
                call_ids = tuple(statement.call_id for statement in walk.statements)
                chains.append(Chain(walk.events, models, call_ids, finished=reached))
            if not walks:
                backpropagate(path, reward=path[-1] is self.graph.terminal)
        return Draft(tuple(chains), None if chains else self._problems.most_common(1)[0][0])

    def _select(self) -> list[Node]:
        """Step 1: follows UCT from the cause to the first node that is expandable, terminal or a dead end."""
        path = [self.graph.root]
        while (node := path[-1]).children and not self._is_expandable(node):
            path.append(max(node.children, key=lambda child: uct(node, child, self._settings.exploration)))
        return path

    def _is_expandable(self, node: Node) -> bool:
        if node is self.graph.terminal or len(node.children) >= self._settings.children:
            return False
        # A node gets one try, or a model with nothing to add would hold the search there. Only a cause
        # with no intermediate event yet is tried again, as the search has nowhere else to go.
        return not node.expanded or (node is self.graph.root and node.children.keys() <= {self.graph.terminal})

    async def _expand(self, path: list[Node], iteration: int) -> list[Walk]:
        """Step 2: gives the path's last node its J children, in turn, since each bans its elders' tokens."""
        node = path[-1]
        node.expanded = True
        model = list(self._models)[request_seed(self._seed, self._pair, "member", iteration) % len(self._models)]
        statements = [parent.children[child] for parent, child in pairwise(path)]
        walks: list[Walk] = []
        for child in range(len(node.children), self._settings.children):
            walk = Walk(model, iteration, child, [*path], [*statements], siblings=[*node.children])
            if not await self._step([walk]):
                break
            walks.append(walk)
        return walks

    async def _roll_out(self, walks: list[Walk]) -> None:
        """Step 3: continues each new child until the effect or the limit. Its events join the graph."""
        for _ in range(self._settings.rollout_length):
            walks = await self._step([walk for walk in walks if walk.nodes[-1] is not self.graph.terminal])

    async def _step(self, walks: list[Walk]) -> list[Walk]:
        """φ_step: asks for each walk's next event, and returns the walks that got one.

        The requests go out together and the replies are taken in order, so timing cannot change the graph.
        """
        waiting = walks
        for attempt in range(1 + self._settings.retries):
            replies = await self._ask_all(waiting, attempt)
            waiting = [walk for walk, reply in zip(waiting, replies, strict=True) if not self._take(walk, reply)]
        return [walk for walk in walks if walk not in waiting]

    async def _ask_all(self, walks: Sequence[Walk], attempt: int) -> list[Reply]:
        thinkers = frozenset(self._thinkers)
        calls = [asyncio.ensure_future(self._ask(walk, attempt, walk.model in thinkers)) for walk in walks]
        try:
            return await asyncio.gather(*calls)
        except BaseException:
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)
            raise

    async def _ask(self, walk: Walk, attempt: int, thinks: bool) -> Reply:
        settings = self._settings
        limit = settings.max_tokens if thinks else min(settings.step_max_tokens, settings.max_tokens)
        avoid = [*(node.event for node in walk.siblings), *walk.refused] if attempt else []
        request = Request(
            self._prompt.messages(self._pair, walk.events[1:], list(dict.fromkeys(avoid))),
            request_seed(self._seed, self._pair, walk.iteration, walk.child, len(walk.nodes), attempt),
            settings.temperature,
            settings.top_p,
            limit,
            settings.stop,
            banned=walk.banned,
            spared=self._spared(walk.banned),
            iteration=walk.iteration,
        )
        reply = await self._models[walk.model](request)
        if limit < settings.max_tokens and problem_of(reply) == "cut off" and not answer_of(reply).strip():
            # A reasoning model spent the step's few tokens on thinking, so from now on it gets them all.
            self._thinkers.add(walk.model)
            return await self._ask(walk, attempt, thinks=True)
        return reply

    def _spared(self, banned: Sequence[str]) -> tuple[str, ...]:
        if not banned:
            return ()
        if self._settings.mode == "paper":
            return (END_MARKER,)
        words = FUNCTION_WORDS.intersection(re.findall(r"\w+", " ".join(banned).lower()))
        return (END_MARKER, self._pair.effect, *sorted(words))

    def _take(self, walk: Walk, reply: Reply) -> bool:
        """Extends the walk by the reply's event, merged into the graph, unless that is of no use."""
        step = read_step(reply, self._pair, walk.events)
        if step is None or (step.ends and is_cut_off(reply) and not self._names_effect(step)):
            self._problems[problem_of(reply)] += 1
            return False
        node = self.graph.terminal if self._names_effect(step) else self.graph.match(step.event)
        if node is None and (reply.bans_applied or not _repeats(step.event, walk.banned)):
            node = self.graph.add(step.event)
        statement = Statement(walk.model, reply.call_id)
        if node is None or node in walk.siblings or not self.graph.link(walk.nodes[-1], node, statement):
            self._problems["no intermediate event"] += 1
            walk.refused.append(step.event or self._pair.effect)
            return False
        walk.nodes.append(node)
        walk.statements.append(statement)
        walk.siblings, walk.refused = [], []
        return True

    def _names_effect(self, step: NextEvent) -> bool:
        """A marker before some other event ends nothing: the model has not linked it to the effect."""
        effect = self._pair.effect
        if not step.ends:
            return self._settings.mode == "clean" and restates(step.event, effect)
        if event_key(step.event) in ("", "effect", "finaleffect") or restates(step.event, effect):
            return True
        # Bans can keep some of the effect's words out of the reply.
        said, given = meaning(step.event).topic, meaning(effect).topic
        return 2 * len(said & given) > len(given) and same_direction(step.event, effect)


def _repeats(event: str, banned: Sequence[str]) -> bool:
    """Stands in for bans that the back end could not apply: an event must bring a word of its own."""
    topic = meaning(event).topic
    return bool(topic) and topic <= {word for text in banned for word in meaning(text).topic}
