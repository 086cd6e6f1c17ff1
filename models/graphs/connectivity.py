"""Exact average node connectivity. Nodes are numbers, and a set of nodes is the bits of an integer."""

from collections.abc import Iterator, Sequence


def average_connectivity(successors: Sequence[Sequence[int]]) -> float:
    """The mean, over ordered pairs of nodes, of the number of paths that share no inner node.

    The nearer their numbers are to a topological order, the quicker this is.
    """
    size = len(successors)
    if size < 2:
        return 0.0
    predecessors: list[list[int]] = [[] for _ in successors]
    for node, targets in enumerate(successors):
        for target in targets:
            predecessors[target].append(node)
    children, parents = _neighbour_sets(successors), _neighbour_sets(predecessors)
    below, above = _closure(successors, range(size)[::-1]), _closure(predecessors, range(size))
    joins = sum(1 << node for node in range(size) if parents[node].bit_count() > 1)

    # A reachable pair has one path at least, and only a fork and a join can have more.
    total = sum(reached.bit_count() - 1 for reached in below)
    for source in range(size):
        if children[source].bit_count() < 2:
            continue
        for sink in _members(below[source] & joins & ~(1 << source)):
            between = below[source] & above[sink]
            limit = min((children[source] & between).bit_count(), (parents[sink] & between).bit_count())
            if limit > 1:
                total += _disjoint_paths(children, source, sink, between, limit) - 1
    return total / (size * (size - 1))


def _neighbour_sets(neighbours: Sequence[Sequence[int]]) -> list[int]:
    return [sum(1 << other for other in others if other != node) for node, others in enumerate(neighbours)]


def _closure(neighbours: Sequence[Sequence[int]], order: Sequence[int]) -> list[int]:
    """For each node, itself and all that it reaches."""
    reached = [1 << node for node in range(len(neighbours))]
    while True:
        before = reached.copy()
        for node in order:
            for other in neighbours[node]:
                reached[node] |= reached[other]
        if reached == before:
            return reached


def _members(nodes: int) -> Iterator[int]:
    while nodes:
        node = nodes.bit_length() - 1
        nodes ^= 1 << node
        yield node


def _disjoint_paths(children: Sequence[int], source: int, sink: int, between: int, limit: int) -> int:
    """Maximum flow with a capacity of 1 on each inner node (Menger's theorem), by augmenting paths."""
    inner = between & ~(1 << source | 1 << sink)
    starts = children[source] & inner
    paths = children[source] >> sink & 1
    # The node before each one on its path; an unused node counts as its own.
    feeder: dict[int, int] = {}
    unseen = inner & ~starts
    for start in _members(starts):
        if paths == limit:
            break
        # Every start is fed by the source or about to be tried, so no path needs to pass through another.
        entered, left = [start], [start]
        while left and not children[left[-1]] >> sink & 1:
            options = (children[left[-1]] | 1 << left[-1]) & unseen
            if options:
                node = options.bit_length() - 1
                unseen ^= 1 << node
                entered.append(node)
                # Taking a used node frees its feeder, which must then find another way on.
                left.append(feeder.get(node, node))
            else:
                entered.pop()
                left.pop()
        if left:
            feeder.update(zip(entered[1:], left, strict=False))
            paths += 1
            unseen = inner & ~starts
    return paths
