// Where each event and link goes, by Dagre's layered layout.

const LINE_HEIGHT = 15;
const LINE_WIDTHS = { tb: 116, lr: 160 };
const MOST_LINES = 4;
const MARGIN = 22;
// Top to bottom or left to right: the axis along the flow, the one across it, and a node's size on each.
const AXES = { tb: ["y", "x", "height", "width"], lr: ["x", "y", "width", "height"] };
const ruler = document.createElement("canvas").getContext("2d");

function wrapped(text, isBold, direction) {
  ruler.font = `${isBold ? 600 : 400} 12px ${getComputedStyle(document.body).fontFamily}`;
  const width = (line) => ruler.measureText(line).width;
  const words = text.match(/\S{1,24}/gu) ?? ["(blank)"];
  const room = LINE_WIDTHS[isBold || text.length > 56 ? "lr" : direction];
  const lines = [words[0]];
  for (const word of words.slice(1)) {
    if (width(`${lines.at(-1)} ${word}`) <= room) lines.push(`${lines.pop()} ${word}`);
    else if (lines.length < MOST_LINES) lines.push(word);
    else {
      lines.push(`${lines.pop()}…`);
      break;
    }
  }
  return { lines, width: Math.max(...lines.map(width)) + 18, height: lines.length * LINE_HEIGHT + 12 };
}

function layOut({ links, causes, effects, roominess = 1 }, direction) {
  const events = new Map(
    distinct(links.flatMap((link) => [link.cause, link.effect])).map((name, number) => {
      const isEnd = causes.includes(name) || effects.includes(name);
      return [name, { v: `e${number}`, name, isEnd, ...wrapped(name, isEnd, direction) }];
    }),
  );
  const backward = backwardLinks(links, causes, effects);
  const edges = new Map();
  const edgeOf = (link) => {
    const ends = [events.get(link.cause).v, events.get(link.effect).v];
    const [v, w] = backward.has(link) ? ends.reverse() : ends;
    // Short chains would otherwise huddle at the effect, far from where the reader starts.
    const weight = causes.includes(link.cause) ? 2 : 1;
    if (!edges.has(v + w)) edges.set(v + w, { v, w, weight, uses: 0 });
    return edges.get(v + w);
  };
  for (const link of links) if (link.cause !== link.effect) edgeOf(link).uses++;

  const nodes = [...events.values()];
  const pins = causes.length || effects.length ? pinned(nodes, [...edges.values()]) : { nodes: [], edges: [] };
  const spacing = { nodesep: 12, edgesep: 12, ranksep: (direction === "lr" ? 72 : 44) * roominess };
  dagre.layout([...pins.nodes, ...nodes], [...edges.values(), ...pins.edges], { rankdir: direction, ...spacing }, {});

  const paths = links.map((link) => {
    if (link.cause === link.effect) return { link, points: loopBeside(events.get(link.cause)) };
    const edge = edgeOf(link);
    // Two links that run opposite ways share an edge, and so keep to either side of it.
    const shift = edge.uses > 1 ? (backward.has(link) ? 7 : -7) : 0;
    const [tail, head] = backward.has(link) ? [link.effect, link.cause] : [link.cause, link.effect];
    const course = faceToFace(edge.points, events.get(tail), events.get(head), direction);
    const points = course.map(({ x, y }) => (direction === "lr" ? { x, y: y + shift } : { x: x + shift, y }));
    return { link, points: backward.has(link) ? points.reverse() : points };
  });
  return { nodes, paths, direction, box: boxAround(nodes, paths) };
}

// Two unseen nodes that pull whatever starts a chain to the top, and whatever ends one to the bottom.
function pinned(nodes, edges) {
  const [heads, tails] = [new Set(edges.map((edge) => edge.w)), new Set(edges.map((edge) => edge.v))];
  return {
    nodes: ["top", "bottom"].map((v) => ({ v, width: 1, height: 1 })),
    edges: [
      ...nodes.filter(({ v }) => !heads.has(v)).map(({ v }) => ({ v: "top", w: v, weight: 50 })),
      ...nodes.filter(({ v }) => !tails.has(v)).map(({ v }) => ({ v, w: "bottom", weight: 50 })),
    ],
  };
}

// Dagre aims at a node's centre, which takes the links of a wide fan through the nodes beside it. These leave and
// arrive square to the side that faces the gap between two layers.
function faceToFace(points, tail, head, direction) {
  const [along, across, length, breadth] = AXES[direction];
  const port = (node, side, toward, gap) => {
    const room = node[breadth] / 3;
    const place = node[across] + room * Math.tanh((toward[across] - node[across]) / 250);
    return [node[along] + (side * node[length]) / 2, gap[along]].map((at) => ({ [along]: at, [across]: place }));
  };
  // A long link changes lanes in the gaps, and runs straight past the layers between its ends.
  const lane = points.slice(2, -2);
  const inGap = (gap, next) => ({ ...next, [along]: gap[along] });
  const bends = lane.length ? [inGap(points[1], lane[0]), ...lane, inGap(points.at(-2), lane.at(-1))] : [];
  return [
    ...port(tail, 1, bends[0] ?? head, points[1]),
    ...bends,
    ...port(head, -1, bends.at(-1) ?? tail, points.at(-2)).reverse(),
  ];
}

function loopBeside({ x, y, width }) {
  const side = x + width / 2;
  return [
    [0, -7],
    [26, -16],
    [26, 16],
    [0, 7],
  ].map(([across, down]) => ({ x: side + across, y: y + down }));
}

function boxAround(nodes, paths) {
  const corners = nodes.flatMap(({ x, y, width, height }) =>
    [-0.5, 0.5].map((side) => ({ x: x + side * width, y: y + side * height })),
  );
  const points = [...corners, ...paths.flatMap((path) => path.points)];
  const extent = (axis, pick) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]);
  const [x, y] = [extent("x", Math.min) - MARGIN, extent("y", Math.min) - MARGIN];
  return { x, y, width: extent("x", Math.max) + MARGIN - x, height: extent("y", Math.max) + MARGIN - y };
}
