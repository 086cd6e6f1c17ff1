// Walks over a graph's links, each of which has a cause, an effect and a weight.

const DOWN = { from: "cause", to: "effect" };
const UP = { from: "effect", to: "cause" };
const heaviestFirst = (a, b) => b.weight - a.weight;

// For each event that the starts reach, how far it is and the link that leads to it: the heaviest of the nearest.
function reach(links, starts, { from, to }) {
  const leaving = Map.groupBy(links.toSorted(heaviestFirst), (link) => link[from]);
  const reached = new Map(starts.map((event) => [event, { steps: 0 }]));
  for (const [event, { steps }] of reached) {
    for (const link of leaving.get(event) ?? []) {
      if (!reached.has(link[to])) reached.set(link[to], { steps: steps + 1, link });
    }
  }
  return reached;
}

// The links in the order in which to reveal them, as routes. Each route takes the link of most interest that is left,
// and ties it to the cause and to the effect, so that a part of a large graph is still whole chains.
function routesThrough(links, causes, effects) {
  const trees = [
    [reach(links, causes, DOWN), "cause"],
    [reach(links, effects, UP), "effect"],
  ];
  const taken = new Set();
  const routes = [];
  for (const link of links.toSorted((a, b) => b.interest - a.interest || heaviestFirst(a, b))) {
    const route = new Set([link]);
    for (const [tree, end] of trees) {
      for (let step = tree.get(link[end])?.link; step; step = tree.get(step[end]).link) route.add(step);
    }
    const fresh = [...route].filter((step) => !taken.has(step));
    fresh.forEach((step) => taken.add(step));
    if (fresh.length) routes.push(fresh);
  }
  return routes;
}

// The links to draw against the flow so that the rest have no cycle. The shortest ways from the cause are spared
// first, then those to the effect, and then the heaviest links.
function backwardLinks(links, causes, effects) {
  const inner = links.filter((link) => !effects.includes(link.cause) && !causes.includes(link.effect));
  const [down, up] = [reach(inner, causes, DOWN), reach(inner, effects, UP)];
  const claim = (link) => 2 * (down.get(link.effect)?.link === link) + (up.get(link.cause)?.link === link);
  const next = new Map(eventsOf(links).map((event) => [event, []]));
  const leadsTo = (start, goal) => {
    const seen = new Set([start]);
    for (const event of seen) next.get(event).forEach((other) => seen.add(other));
    return seen.has(goal);
  };
  const backward = new Set();
  for (const link of links.toSorted((a, b) => claim(b) - claim(a) || heaviestFirst(a, b))) {
    if (link.cause === link.effect) continue;
    const turned = leadsTo(link.effect, link.cause);
    if (turned) backward.add(link);
    next.get(turned ? link.effect : link.cause).push(turned ? link.cause : link.effect);
  }
  return backward;
}
