// The chosen posts' places on a map that needs no network. It keeps its view from one choice to the next.

const MAP_HEIGHT = 300;
const MOST_CIRCLES = 300;
const MOST_NAMES = 22;
const PAN_PIXELS = 60;
const PIXELS_A_DEGREE = { least: 0.7, most: 5000 };

const baseMap = ({ sheets }) =>
  svg(
    "g",
    { class: "base" },
    sheets.map(({ box: [[west, south], [east, north]], ...layers }) => [
      svg("path", { class: "sea", d: `M${west} ${south}H${east}V${north}H${west}Z` }),
      ["land", "rivers", "lakes", "states", "countries"].map(
        (name) => layers[name] && svg("path", { class: name, d: layers[name] }),
      ),
    ]),
  );

class PlaceMap {
  constructor(card, onPick) {
    Object.assign(this, { card, onPick, picture: card.querySelector(".picture"), note: card.querySelector(".note") });
    for (const zoomer of card.querySelectorAll("[data-zoom]")) {
      const { zoom } = zoomer.dataset;
      zoomer.addEventListener("click", () =>
        zoom === "region" ? this.draw((this.view = null)) : this.move(0, 0, zoom),
      );
    }
    this.picture.addEventListener("keydown", (event) => {
      const [across, down, zoom] =
        {
          ArrowLeft: [-1, 0, 1],
          ArrowRight: [1, 0, 1],
          ArrowUp: [0, -1, 1],
          ArrowDown: [0, 1, 1],
          "+": [0, 0, 2],
          "=": [0, 0, 2],
          "-": [0, 0, 0.5],
        }[event.key] ?? [];
      if (!zoom || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.move(across * PAN_PIXELS, down * PAN_PIXELS, zoom);
    });
    this.listenToDrags();
    new ResizeObserver(() => this.corpus && this.picture.clientWidth !== this.width && this.draw()).observe(card);
  }

  listenToDrags() {
    let [from, last] = [];
    this.picture.addEventListener("pointerdown", (event) => ([from, last, this.isDragged] = [event, event, false]));
    this.picture.addEventListener("pointermove", (event) => {
      if (!from || event.buttons !== 1) return;
      this.isDragged ||= Math.hypot(event.clientX - from.clientX, event.clientY - from.clientY) > 5;
      if (!this.isDragged) return;
      this.picture.setPointerCapture(event.pointerId);
      this.move(last.clientX - event.clientX, last.clientY - event.clientY, 1);
      last = event;
    });
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (from = null));
  }

  show(corpus, posts) {
    if (corpus !== this.corpus) {
      this.view = null;
      this.marks = svg("g");
      this.base = corpus.map && baseMap(corpus.map);
      fill(this.picture, corpus.map && svg("svg", {}, this.base, this.marks));
    }
    const placed = posts.filter((post) => post.place && post.place.latitude !== null);
    this.places = [...Map.groupBy(placed, (post) => post.place)]
      .map(([place, own]) => ({ ...place, count: postsIn(own) }))
      .sort((a, b) => b.count - a.count);
    Object.assign(this, { corpus, total: postsIn(posts) });
    this.picture.hidden = this.card.querySelector(".zoom").hidden = !corpus.map;
    this.draw();
  }

  // The reader's own view, or else the region. `stretch` shortens degrees of longitude.
  currentView() {
    const [[west, south], [east, north]] = this.corpus.map.view;
    const stretch = Math.max(Math.cos((((south + north) / 2) * Math.PI) / 180), 0.2);
    const scale = Math.min(this.width / ((east - west) * stretch), MAP_HEIGHT / (north - south));
    return this.view ?? { longitude: (west + east) / 2, latitude: (south + north) / 2, scale, stretch };
  }

  move(across, down, zoom) {
    const { longitude, latitude, scale, stretch } = this.currentView();
    const within = (value, least, most) => Math.min(Math.max(value, least), most);
    this.view = {
      longitude: within(longitude + across / (scale * stretch), -180, 180),
      latitude: within(latitude - down / scale, -90, 90),
      scale: within(scale * zoom, PIXELS_A_DEGREE.least, PIXELS_A_DEGREE.most),
      stretch,
    };
    this.draw();
  }

  draw() {
    if (!this.corpus.map) return void (this.note.textContent = "No post of this corpus has a town or county to map.");
    const width = (this.width = this.picture.clientWidth);
    const { longitude, latitude, scale, stretch } = this.currentView();
    const [left, top] = [width / 2 - longitude * scale * stretch, MAP_HEIGHT / 2 + latitude * scale];
    const at = (east, north) => ({ x: left + east * scale * stretch, y: top - north * scale });
    const isInView = ({ x, y }) => x > 0 && x < width && y > 0 && y < MAP_HEIGHT;
    this.picture.firstChild.setAttribute("viewBox", `0 0 ${width} ${MAP_HEIGHT}`);
    this.base.setAttribute("transform", `matrix(${scale * stretch} 0 0 ${-scale} ${left} ${top})`);

    const radius = (place) => Math.max(3.5, 18 * Math.sqrt(place.count / Math.max(this.places[0].count, 10)));
    const inView = this.places
      .map((one) => ({ ...one, ...at(one.longitude, one.latitude), r: radius(one) }))
      .filter(isInView);
    const circles = uncovered(inView.slice(0, MOST_CIRCLES));
    const towns = this.corpus.map.towns.map(([label, east, north]) => ({
      label,
      ...at(east, north),
      r: 1.5,
      isTown: true,
    }));
    fill(
      this.marks,
      circles.toReversed().map((one) => this.circle(one)),
      placeNames(circles, towns.filter(isInView), width),
    );

    const [placed, seen] = [postsIn(this.places), postsIn(inView)];
    this.note.textContent = [
      `${figure(placed)} of ${counted(this.total, "post")} can be mapped to a town or county.`,
      placed > 0 && "A circle’s area is its posts.",
      placed > seen && `Outside this view: ${figure(placed - seen)}.`,
      inView.length > MOST_CIRCLES && `Drawn are the ${MOST_CIRCLES} most reported places; zoom in for more.`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  circle({ place, label, count, x, y, r, covered }) {
    const nearby = covered ? `. Zoom in for ${counted(covered, "place")} more here` : "";
    const click = () => this.isDragged || this.onPick(place);
    const title = svg("title", {}, `${label}: ${counted(count, "post")}${nearby}`);
    return svg("circle", { class: "place", cx: x, cy: y, r, click }, title);
  }
}

// A place under a larger one's circle is left out until the zoom parts them.
function uncovered(places) {
  const kept = [];
  for (const place of places) {
    const cover = kept.find((other) => Math.hypot(other.x - place.x, other.y - place.y) < other.r);
    if (cover) cover.covered += 1;
    else kept.push({ ...place, covered: 0 });
  }
  return kept;
}

// The reported places' names, and then the largest towns', less those that would run into another.
function placeNames(circles, towns, width) {
  const named = [];
  const isClear = (town) => circles.every((circle) => Math.hypot(circle.x - town.x, circle.y - town.y) > circle.r + 10);
  for (const place of [...circles, ...towns]) {
    if (named.length === MOST_NAMES) break;
    const name = place.label.split(",")[0];
    const [half, y] = [3.2 * name.length + (place.isTown ? 12 : 3), place.y - place.r - 3];
    const collides = (other) => Math.abs(other.x - place.x) < other.half + half && Math.abs(other.y - y) < 15;
    const fits = place.x > half - 3 && place.x < width - half + 3 && y > 10;
    // It would be read as that circle's name.
    const liesOn = (other) =>
      other.r > place.r && Math.abs(other.x - place.x) < half && Math.abs(other.y - y + 4) < other.r;
    if (circles.some(liesOn)) continue;
    if (fits && !named.some(collides) && (!place.isTown || isClear(place))) named.push({ ...place, name, half, y });
  }
  return named.map(({ name, x, y, r, isTown }) => [
    isTown && svg("circle", { class: "town", cx: x, cy: y + r + 3, r }),
    svg("text", { class: isTown ? "town" : "", x, y }, name),
  ]);
}
