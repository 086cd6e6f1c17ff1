// A graph that can be zoomed, dragged, thinned and picked from, with the mouse or the keyboard.

const MOST_LINKS_DRAWN = 1000;
const LEAST_LEGIBLE_ZOOM = 0.72;
const LEAST_FITTED_ZOOM = 0.55;
const GOOD_ZOOM = 0.85;
const MOST_FITTED_ZOOM = 1.2;

class Pane {
  constructor(root, onPick) {
    Object.assign(this, { root, onPick });
    this.canvas = root.querySelector(".canvas");
    this.slider = root.querySelector(".amount input");
    this.slider.addEventListener("input", () => this.count());
    this.slider.addEventListener("change", () => this.draw());
    for (const button of root.querySelectorAll("[data-zoom]")) {
      const { zoom } = button.dataset;
      button.addEventListener(
        "click",
        () => this.graph && this.zoom(zoom === "fit" ? this.fitting() : this.scale * zoom),
      );
    }
    roveAmong(this.canvas, "[role=button]");
    dragToScroll(this.canvas);
  }

  // A graph has links, causes, effects, how many links to show at first, and the events to set off.
  show(graph) {
    this.graph = graph;
    this.routes = routesThrough(graph.links, graph.causes, graph.effects);
    const routesWithin = (most) => {
      let links = 0;
      return Math.max(1, this.routes.filter((route) => (links += route.length) <= most).length);
    };
    this.slider.max = routesWithin(MOST_LINKS_DRAWN);
    this.slider.value = routesWithin(graph.atFirst);
    this.slider.hidden = this.routes.length < 2;
    this.draw();
  }

  showNothing(message) {
    this.graph = null;
    this.slider.hidden = true;
    fill(this.root.querySelector("output"));
    fill(this.canvas, html("p", { class: "quiet" }, message));
  }

  count() {
    const links = this.routes.slice(0, this.slider.valueAsNumber).flat().slice(0, MOST_LINKS_DRAWN);
    const all = this.graph.links.length;
    const words = links.length < all ? `${links.length} of ${counted(all, "link")}` : counted(all, "link");
    this.root.querySelector("output").value = words;
    this.slider.setAttribute("aria-valuetext", words);
    return links;
  }

  draw() {
    const { nodes, paths, box, direction } = this.bestLayout({ ...this.graph, links: this.count() });
    const [along, across] = AXES[direction];
    // In reading order, which the arrow keys follow: each event, and then the links that leave it.
    nodes.sort((a, b) => a[along] - b[along] || a[across] - b[across]);
    const leaving = Map.groupBy(paths, (path) => path.link.cause);
    const arriving = Map.groupBy(paths, (path) => path.link.effect);
    const fanning = ({ link }) => Math.sign(leaving.get(link.cause).length - arriving.get(link.effect).length);
    this.shapes = new Map();
    const marks = [];
    for (const node of nodes) {
      this.add(node.name, eventShape(node, roleOf(node.name, this.graph)));
      for (const path of leaving.get(node.name) ?? []) this.add(path.link, linkShape(path, fanning(path), marks));
    }
    this.shapes.get(nodes[0].name).tabIndex = 0;
    this.box = box;
    const viewBox = `${box.x} ${box.y} ${box.width} ${box.height}`;
    const click = ({ target }) => target === this.picture && this.onPick(null, this);
    this.picture = svg("svg", { viewBox, role: "group", "aria-label": "Graph", click }, [...this.shapes.values()]);
    fill(this.canvas, this.picture);
    // Where a little less would show every label whole, as on a phone, that is better.
    const widthWise = (this.canvas.clientWidth - 2) / box.width;
    const legible = widthWise >= LEAST_FITTED_ZOOM ? Math.min(widthWise, LEAST_LEGIBLE_ZOOM) : LEAST_LEGIBLE_ZOOM;
    this.zoom(Math.max(this.fitting(), legible));
    const start = nodes.find((node) => this.graph.causes.includes(node.name)) ?? nodes[0];
    this.centre(start.x, start.y);
    this.highlight(this.picked);
  }

  // Downward if that fits well, and else whichever way fits better.
  bestLayout(graph) {
    const downward = layOut(graph, "tb");
    if (this.fitting(downward.box) >= GOOD_ZOOM) return downward;
    const sideways = layOut(graph, "lr");
    return this.fitting(sideways.box) > this.fitting(downward.box) ? sideways : downward;
  }

  // Brings a link or an event into view, even one that the slider had left out.
  reveal(subject) {
    if (!this.shapes.has(subject)) {
      const has = (route) => route.includes(subject) || eventsOf(route).includes(subject);
      this.slider.value = this.routes.findIndex(has) + 1;
      this.draw();
    }
    const [shape, view] = [this.shapes.get(subject), this.canvas].map((one) => one?.getBoundingClientRect());
    const offset = (near, far) => (shape[near] + shape[far] - view[near] - view[far]) / 2;
    if (shape) this.canvas.scrollBy(offset("left", "right"), offset("top", "bottom"));
  }

  // A link's margin for clicks may lie over another's badge or line, which is what the reader aimed at.
  aimedAt({ clientX, clientY }) {
    const under = document.elementsFromPoint(clientX, clientY);
    const hits = [".event *", ".mark *", ".line"].map((selector) => under.find((one) => one.matches(selector)));
    const shape = hits.find(Boolean)?.closest("[role=button]");
    return [...this.shapes].find(([, one]) => one === shape)?.[0];
  }

  centre(x, y) {
    const { canvas, box, scale } = this;
    canvas.scrollTo((x - box.x) * scale - canvas.clientWidth / 2, (y - box.y) * scale - canvas.clientHeight / 2);
  }

  add(subject, shape) {
    shape.setAttribute("role", "button");
    shape.tabIndex = -1;
    shape.addEventListener("click", (event) => this.onPick((event.detail ? this.aimedAt(event) : null) ?? subject, this));
    shape.addEventListener("keydown", (event) => {
      if (!["Enter", " ", "Escape"].includes(event.key)) return;
      event.preventDefault();
      this.onPick(event.key === "Escape" ? null : subject, this);
    });
    this.shapes.set(subject, shape);
  }

  // A link is marked. An event is marked, and all that neither leads to it nor follows from it fades.
  highlight(picked) {
    this.picked = picked;
    if (!this.graph) return;
    const links = [...this.shapes.keys()].filter((subject) => typeof subject !== "string");
    const isEvent = typeof picked === "string" && this.shapes.has(picked);
    const [after, before] = [DOWN, UP].map((way) => reach(links, isEvent ? [picked] : [], way));
    for (const [subject, shape] of this.shapes) {
      const { cause, effect } = typeof subject === "string" ? { cause: subject, effect: subject } : subject;
      shape.classList.toggle("picked", subject === picked);
      shape.classList.toggle("faded", isEvent && !after.has(cause) && !before.has(effect));
    }
  }

  fitting(box = this.box) {
    const { offsetWidth, offsetHeight } = this.canvas;
    return Math.min((offsetWidth - 2) / box.width, (offsetHeight - 2) / box.height, MOST_FITTED_ZOOM);
  }

  zoom(scale) {
    const { canvas } = this;
    const x = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
    const y = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
    this.scale = Math.min(Math.max(scale, this.fitting() / 2), 3);
    this.picture.setAttribute("width", Math.floor(this.box.width * this.scale));
    this.picture.setAttribute("height", Math.floor(this.box.height * this.scale));
    canvas.scrollTo(x * canvas.scrollWidth - canvas.clientWidth / 2, y * canvas.scrollHeight - canvas.clientHeight / 2);
  }
}

function dragToScroll(canvas) {
  let dragged = 0;
  canvas.addEventListener("pointerdown", () => (dragged = 0));
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    canvas.scrollBy(-event.movementX, -event.movementY);
  });
  canvas.addEventListener("click", (event) => dragged > 6 && event.stopPropagation(), true);
}

function roleOf(event, { causes, effects, shared }) {
  if (causes.includes(event)) return "end cause";
  if (effects.includes(event)) return "end effect";
  return shared?.has(event) ? "shared" : "";
}

function eventShape({ name, x, y, width, height, lines }, role) {
  return svg(
    "g",
    { class: `event ${role}`, transform: `translate(${x} ${y})` },
    svg("title", {}, name),
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: role === "end effect" ? 14 : 6 }),
    lines.map((line, number) => svg("text", { y: (number - (lines.length - 1) / 2) * LINE_HEIGHT }, line)),
  );
}

const between = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });
const pointText = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;

// Links run together at a busy event, so the mark goes to the other end: the head where `fanning` is 1, and the
// tail where it is −1.
function linkShape({ link, points }, fanning, marks) {
  const [before, tip] = points.slice(-2);
  const length = Math.hypot(tip.x - before.x, tip.y - before.y) || 1;
  const head = headLength(link);
  const course = [...points.slice(0, -1), between(tip, before, Math.min(head / length, 1))];
  const d = `M${course.map((point, i) => [" ", "L", "C", " "][i % 4] + pointText(point)).join("")}`;
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  const line = svg("path", { class: "line", d, "stroke-width": link.width });
  return svg(
    "g",
    { class: `link ${link.tone}` },
    svg("title", {}, `${linkWords(link)}: ${link.summary}`),
    svg("path", { class: "reach", d }),
    line,
    svg("path", {
      class: "head",
      d: `M0 0L${-head - 1} ${head / 2}V${-head / 2}Z`,
      transform: `translate(${pointText(tip)}) rotate(${angle})`,
    }),
    link.mark &&
      svg(
        "g",
        { class: "mark", transform: `translate(${pointText(markPoint(line, fanning, marks))})` },
        svg("circle", { r: 7.5 }),
        svg("text", {}, link.mark),
      ),
  );
}

// It moves along its link until it covers none of the `marks`, which it then joins.
function markPoint(line, fanning, marks) {
  const length = line.getTotalLength();
  const best = length / 2 + fanning * Math.max(length / 2 - 14, 0);
  const places = Array.from({ length: 41 }, (_, i) => best + 4 * Math.ceil(i / 2) * (-1) ** i);
  const isFree = ({ x, y }) => marks.every((mark) => Math.hypot(mark.x - x, mark.y - y) >= 15);
  const free = places.find((place) => place >= 6 && place <= length && isFree(line.getPointAtLength(place)));
  marks.push(line.getPointAtLength(free ?? best));
  return marks.at(-1);
}
