"""The graph that MCTS grows: events with visits and rewards, and never a cycle."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from rapidfuzz import fuzz, process

from .graph import Pair
from .wording import contrasts


@dataclass(frozen=True)
class Statement:
    """Who stated a link."""

    model: str
    call_id: str


@dataclass(eq=False)
class Node:
    event: str
    visits: int = 0
    reward: float = 0.0
    expanded: bool = False
    # Each child, with the first statement of the link to it.
    children: dict["Node", Statement] = field(default_factory=dict, repr=False)


def uct(parent: Node, child: Node, exploration: float) -> float:
    """Equation 1: Q/V + λ·sqrt(ln V(parent) / V), and infinite for a child that was never visited."""
    if not child.visits:
        return math.inf
    # Merging can hang visited children under a node of a rollout, which has no visits itself.
    return child.reward / child.visits + exploration * math.sqrt(math.log(max(parent.visits, 1)) / child.visits)


def backpropagate(path: Iterable[Node], reward: float) -> None:
    """Equations 12 and 13."""
    for node in path:
        node.visits += 1
        node.reward += reward


class SearchGraph:
    def __init__(self, pair: Pair, merge_threshold: float, keep_contrasts_apart: bool) -> None:
        import networkx

        self.root, self.terminal = Node(pair.cause), Node(pair.effect)
        self._links = networkx.DiGraph()
        self._nodes = [self.terminal, self.root]
        self._texts = [pair.effect.lower(), pair.cause.lower()]
        self._cutoff = round(100 * merge_threshold, 6)
        self._keep_contrasts_apart = keep_contrasts_apart

    def match(self, event: str) -> Node | None:
        """Equations 9 to 11: the most similar node, if it is similar enough to be the same event."""
        similar = process.extract(event.lower(), self._texts, scorer=fuzz.ratio, score_cutoff=self._cutoff, limit=None)
        for _, _, index in similar:
            if not (self._keep_contrasts_apart and contrasts(event, self._nodes[index].event)):
                return self._nodes[index]
        return None

    def add(self, event: str) -> Node:
        self._nodes.append(Node(event))
        self._texts.append(event.lower())
        return self._nodes[-1]

    def link(self, parent: Node, child: Node, statement: Statement) -> bool:
        """Adds the edge, unless it would close a cycle."""
        import networkx

        self._links.add_nodes_from((parent, child))
        if networkx.has_path(self._links, child, parent):
            return False
        self._links.add_edge(parent, child)
        parent.children.setdefault(child, statement)
        return True
