// Where each event and link goes: in layers along the flow, in an order with few crossings, with chains kept straight.

const LINE_HEIGHT = 15;
const LINE_WIDTHS = { tb: 116, lr: 160 };
const MOST_LINES = 4;
const MARGIN = 22;
const SPACING = 12;
const LOOP = 30;
const PORT_SPACING = 16;
// The gap between two layers is this, and grows with how far its links go sideways, so that they stay apart.
const GAPS = { tb: 38, lr: 50 };
const [GAP_GROWTH, MOST_GAP_GROWTH] = [0.1, 120];
const SWEEPS = 12;
// Top to bottom or left to right: the axis along the flow, the one across it, and a node's size on each.
const AXES = { tb: ["y", "x", "height", "width"], lr: ["x", "y", "width", "height"] };
const ruler = document.createElement("canvas").getContext("2d");

const headLength = (link) => 5 + link.width * 1.3;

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

// A path's points are in fours: the two ends of a straight part, and the two controls of the curve to the next.
function layOut({ links, causes, effects, roominess = 1 }, direction) {
  const [along, across, length, breadth] = AXES[direction];
  const events = new Map(
    eventsOf(links).map((name) => {
      const isEnd = causes.includes(name) || effects.includes(name);
      return [name, { name, isEnd, before: [], after: [], ...wrapped(name, isEnd, direction) }];
    }),
  );
  const nodes = [...events.values()];
  const backward = backwardLinks(links, causes, effects);
  const edges = links
    .filter((link) => link.cause !== link.effect)
    .map((link) => {
      const ends = [events.get(link.cause), events.get(link.effect)];
      const [tail, head] = backward.has(link) ? ends.reverse() : ends;
      return { link, tail, head };
    });
  assignLayers(nodes, edges, causes.length + effects.length > 0);

  // A long link has an unseen node in each layer that it passes, which keeps a lane free for it.
  for (const edge of edges) {
    const lane = Array.from({ length: edge.head.layer - edge.tail.layer - 1 }, (_, step) => {
      return { layer: edge.tail.layer + 1 + step, width: 0, height: 0, before: [], after: [] };
    });
    edge.stops = [edge.tail, ...lane, edge.head];
    edge.stops.reduce((from, to) => (from.after.push(to), to.before.push(from), to));
  }
  const layers = untangled(nodes);
  const loops = links.filter((link) => link.cause === link.effect);
  const looped = new Set(loops.map((link) => events.get(link.cause)));
  spread(layers, across, (a, b) => (a[breadth] + b[breadth]) / 2 + SPACING * roominess ** 2 + LOOP * looped.has(a));

  let start = 0;
  const bands = layers.map((layer) => {
    const depth = Math.max(...layer.map((node) => node[length]));
    const sideways = layer.flatMap((node) => node.after.map((next) => Math.abs(next[across] - node[across])));
    const gap = GAPS[direction] * roominess + Math.min(GAP_GROWTH * Math.max(0, ...sideways), MOST_GAP_GROWTH);
    const band = { start, end: start + depth, turn: start + depth + gap / 2 };
    for (const node of layer) node[along] = start + depth / 2;
    start = band.end + gap;
    return band;
  });

  // Links run straight through a layer, and so behind no event, and change lanes in the gaps.
  const point = (on, beside) => ({ [along]: on, [across]: beside });
  const [leaving, arriving] = [ports(edges, 0, 1, direction), ports(edges, -1, -2, direction)];
  const paths = edges.map((edge) => {
    const { link, tail, head, stops } = edge;
    const [first, last] = [tail[along] + tail[length] / 2, head[along] - head[length] / 2];
    const [roomOut, roomIn] = backward.has(link) ? [headLength(link), 0] : [0, headLength(link)];
    const points = stops.flatMap((node) => {
      const [{ start, end, turn }, turnBefore] = [bands[node.layer], bands[node.layer - 1]?.turn];
      if (node === tail) return [first, Math.max(end, first + roomOut), turn].map((on) => point(on, leaving.get(edge)));
      if (node !== head) return [turnBefore, start, end, turn].map((on) => point(on, node[across]));
      return [turnBefore, Math.min(start, last - roomIn), last].map((on) => point(on, arriving.get(edge)));
    });
    return { link, points: backward.has(link) ? points.reverse() : points };
  });
  for (const link of loops) {
    const node = events.get(link.cause);
    const side = node[across] + node[breadth] / 2;
    const half = (on) => [0, LOOP / 2, LOOP].map((out) => point(node[along] + on, side + out));
    paths.push({ link, points: [...half(-7), ...half(7).reverse()] });
  }
  return { nodes, paths, direction, box: boxAround(nodes, paths) };
}

// Where each edge meets its stop at `end`: side by side, in the order of the stops that are `next`.
function ports(edges, end, next, direction) {
  const [, across, , breadth] = AXES[direction];
  const inOrder = edges.toSorted((a, b) => a.stops.at(next)[across] - b.stops.at(next)[across]);
  const places = new Map();
  for (const [node, own] of Map.groupBy(inOrder, (edge) => edge.stops.at(end))) {
    const spacing = Math.min(PORT_SPACING, (node[breadth] - 6) / own.length);
    own.forEach((edge, place) => places.set(edge, node[across] + spacing * (place - (own.length - 1) / 2)));
  }
  return places;
}

// Each event comes as early as it can, or as late where that shortens more links than it lengthens. If the graph has
// given ends, whatever starts a chain stays in the first layer, and whatever ends one goes to the last.
function assignLayers(nodes, edges, hasEnds) {
  const [arriving, leaving] = [Map.groupBy(edges, (edge) => edge.head), Map.groupBy(edges, (edge) => edge.tail)];
  const earliest = (node) =>
    (node.layer ??= 1 + Math.max(-1, ...(arriving.get(node) ?? []).map((edge) => earliest(edge.tail))));
  const last = Math.max(...nodes.map(earliest));
  for (const node of nodes.toSorted((a, b) => b.layer - a.layer)) {
    const [into, out] = [arriving.get(node) ?? [], leaving.get(node) ?? []];
    // A link that runs back counts here, so that the events of a loop stay beside it.
    const lacks = (end) => node.isEnd || !edges.some((edge) => edge.link[end] === node.name);
    if (hasEnds && !into.length && lacks("effect")) continue;
    if (hasEnds && !out.length && lacks("cause")) node.layer = last;
    else if (out.length > into.length) node.layer = Math.min(...out.map((edge) => edge.head.layer)) - 1;
  }
}

const mean = (nodes, key) => nodes.reduce((sum, node) => sum + node[key], 0) / nodes.length;

// The layers in the best order found by sweeping down and up, and sorting each by its neighbours' mean place.
function untangled(nodes) {
  const layers = [];
  const enter = (node) => {
    if (node.place !== undefined) return;
    node.place = (layers[node.layer] ??= []).push(node);
    node.after.forEach(enter);
  };
  nodes.toSorted((a, b) => a.layer - b.layer).forEach(enter);
  let best = { count: Infinity };
  for (let sweep = 0; sweep < SWEEPS && best.count; sweep++) {
    const side = sweep % 2 ? "after" : "before";
    for (const layer of sweep % 2 ? layers.toReversed() : layers) {
      // A node with no neighbour on that side stays beside the one before it.
      layer.reduce((pull, node) => (node.pull = node[side].length ? mean(node[side], "place") : pull), 0);
      layer.sort((a, b) => a.pull - b.pull).forEach((node, place) => (node.place = place));
    }
    const count = layers.reduce((sum, layer) => sum + crossingsAfter(layer), 0);
    if (count < best.count) best = { count, layers: layers.map((layer) => [...layer]) };
  }
  return best.layers;
}

function crossingsAfter(layer) {
  const places = layer.flatMap((node) => node.after.map((head) => head.place).sort((a, b) => a - b));
  const sorted = [];
  let count = 0;
  for (const place of places) {
    const at = sorted.findLastIndex((other) => other <= place) + 1;
    count += sorted.length - at;
    sorted.splice(at, 0, place);
  }
  return count;
}

// A run of nodes with no fork or join is one straight column. After a sweep no two cross, so all can be packed to
// either side. They start halfway between, and then each moves towards its neighbours as far as there is room.
function spread(layers, across, roomBetween) {
  for (const layer of layers) {
    layer.forEach((node, place) => {
      const continues = node.before.length === 1 && node.before[0].after.length === 1;
      node.column = continues ? node.before[0].column : { nodes: [], beside: [[], []], packed: [] };
      node.column.nodes.push(node);
      if (!place) return;
      const other = layer[place - 1];
      const room = roomBetween(other, node);
      node.column.beside[0].push([other.column, room]);
      other.column.beside[1].push([node.column, room]);
    });
  }
  const packed = (column, side) =>
    (column.packed[side] ??= Math.max(0, ...column.beside[side].map(([other, room]) => packed(other, side) + room)));
  const columns = distinct(layers.flat().map((node) => node.column));
  for (const column of columns) column.at = (packed(column, 0) - packed(column, 1)) / 2;
  for (let sweep = 0; sweep < 4 * SWEEPS; sweep++) {
    for (const column of columns.reverse()) {
      const neighbours = [...column.nodes[0].before, ...column.nodes.at(-1).after].map((node) => node.column);
      const least = Math.max(...column.beside[0].map(([other, room]) => other.at + room));
      const most = Math.min(...column.beside[1].map(([other, room]) => other.at - room));
      if (neighbours.length) column.at = Math.min(Math.max(mean(neighbours, "at"), least), most);
    }
  }
  for (const node of layers.flat()) node[across] = node.column.at;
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
