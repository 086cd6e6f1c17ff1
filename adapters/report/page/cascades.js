// A corpus's cascades as a list and a graph. The one that is picked gets the timeline, the map and the examples.

const CASCADES_AT_FIRST = 20;
const STRAY_SHARE = 0.01;
const DAY = 86_400_000;

async function drawCascades(section) {
  const [corpora] = await Promise.all([unpack("corpora"), usePlotly()]);
  const select = section.querySelector(".corpus");
  const cascades = new Cascades(section);
  const names = corpora.map((corpus) => `${corpus.corpus}, by ${corpus.classifier}`);
  offerByNumber(select, names);
  const open = () => cascades.open(corpora[select.value], select.value);
  select.addEventListener("change", open);
  await open();
}

class Cascades {
  constructor(section) {
    this.find = (selector) => section.querySelector(selector);
    this.pane = new Pane(this.find(".pane"), (picked) => this.pick(picked));
    this.finder = new Finder(this.find(".finder"), {
      noun: "cascade",
      words: linkWords,
      row: (link) => [linkLabel(link), html("span", { class: "count" }, figure(link.reports))],
      onPick: (link) => this.pick(link),
    });
  }

  async open(corpus, number) {
    this.corpus = corpus;
    const [{ everything, cascades }, map] = await Promise.all([
      unpack(`cascades-${number}`),
      corpus.map && unpack(corpus.map),
    ]);
    if (this.corpus !== corpus) return;
    const byCause = Map.groupBy(cascades, (cascade) => cascade.cause);
    const links = cascades.map((cascade) => ({
      ...cascade,
      weight: cascade.reports,
      // A cause's later effects count for less, or the disaster's own would crowd out all that follows from them.
      interest: cascade.reports / (byCause.get(cascade.cause).indexOf(cascade) + 1),
      width: 1 + 7 * Math.sqrt(cascade.reports / Math.max(cascades[0].reports, 20)),
      tone: "reported",
      summary: counted(cascade.reports, "report"),
    }));
    Object.assign(this, { everything, links, map });
    this.find(".caveat").textContent = [
      corpus.sample_every > 1 && `Counts are of a sample of one tweet in ${figure(corpus.sample_every)}.`,
      corpus.was_tested === false && "The classifier was not tested on this corpus, so its accuracy here is unknown.",
    ]
      .filter(Boolean)
      .join(" ");
    const part = links.length < corpus.cascades ? `${links.length} of ` : "";
    this.finder.hold(links, `${part}${counted(corpus.cascades, "cascade")}, most reports first`);
    this.pane.show({ links, causes: [], effects: [], roominess: 1.7, atFirst: CASCADES_AT_FIRST });
    await this.pick(null);
  }

  pick(picked) {
    const link = typeof picked === "string" ? null : picked;
    const shown = link ?? this.everything;
    const inspector = this.find(".inspector");
    const onPick = (other) => {
      this.pick(other);
      inspector.focus({ preventScroll: true });
    };
    if (link && !this.pane.shapes.has(link)) this.pane.reveal(link);
    this.pane.highlight(picked);
    this.finder.mark(link);
    const details = typeof picked === "string" ? eventDetails(picked, this.links, onPick) : cascadeDetails(shown);
    const back =
      picked !== null && html("button", { type: "button", class: "back", click: () => onPick(null) }, "Show all");
    fill(inspector, back, details).scrollTop = 0;

    const [timeline, map] = ["timeline", "map"].map((name) => this.find(`[data-chart=${name}]`));
    const subject = link ? linkWords(link) : "All cascades";
    const share = (count) => `${subject}: ${figure(count)} of ${counted(shown.reports, "report")}`;
    timeline.querySelector(".note").textContent = `${share(shown.timed)} with a time.`;
    map.querySelector(".note").textContent = `${share(shown.placed)} with a place. A circle’s area is its reports.`;
    // Both are shown or hidden before either measures its room.
    timeline.hidden = !shown.windows.length;
    map.hidden = !this.map || !shown.places.length;
    for (const card of [timeline, map]) Plotly.purge(card.querySelector(".chart"));
    return Promise.all([
      drawTimeline(timeline, shown.windows, this.everything.windows),
      drawMap(map, this.map, map.hidden ? [] : shown.places),
    ]);
  }
}

function cascadeDetails(cascade) {
  const counts = `${counted(cascade.reports, "report")} (${counted(cascade.postings, "posting")} with retweets) and ${counted(cascade.forecasts, "forecast")}.`;
  const places = cascade.places.slice(0, 5).map((place) => `${place.place} · ${figure(place.reports)}`);
  return [
    html("h4", {}, cascade.cause === null ? "All cascades" : linkLabel(cascade)),
    html("p", {}, counts, cascade.first_seen && ` First seen ${cascade.first_seen.slice(0, 16)} UTC.`),
    cascade.examples && [
      subheading("Example tweets"),
      distinct(cascade.examples).map((text) => html("blockquote", {}, text)),
    ],
    places.length > 0 && [subheading("Most reported in"), chips(places)],
  ];
}

// Every cascade has the time axis of all together.
function drawTimeline(card, windows, allWindows) {
  const starts = allWindows.map((window) => Date.parse(`${window.window_start.replace(" ", "T")}Z`));
  const length = starts.slice(1).reduce((least, start, i) => Math.min(least, start - starts[i]), DAY);
  // The first view leaves out a stray tweet from another year.
  let total = 0;
  const running = allWindows.map((window) => (total += window.reports + window.forecasts));
  const [first, last] = [STRAY_SHARE, 1 - STRAY_SHARE].map(
    (share) => starts[running.findIndex((sum) => sum >= share * total)],
  );
  const range = windows.length ? [first, last + length].map((time) => new Date(time).toISOString()) : [];
  const bars = (name, noun, marker) => ({
    type: "bar",
    name,
    x: windows.map((window) => window.window_start),
    y: windows.map((window) => window[`${noun}s`]),
    offset: 0.05 * length,
    width: 0.9 * length,
    marker,
    hoverinfo: "text",
    hovertext: windows.map(
      (window) => `From ${window.window_start.slice(0, 16)}<br>${counted(window[`${noun}s`], noun)}`,
    ),
  });
  const hatched = {
    color: "#e69f00",
    pattern: { shape: "/", size: 5, solidity: 0.5, bgcolor: "#fff", fgcolor: "#e69f00" },
  };
  const traces = [bars("Reports", "report", { color: "#0072b2" }), bars("Forecasts", "forecast", hatched)];
  const isFew = windows.every((window) => window.reports + window.forecasts < 6);
  const layout = {
    dragmode: "pan",
    barmode: "stack",
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    xaxis: { type: "date", range, fixedrange: false, ...axisTitle("Time (UTC)") },
    yaxis: { ...axisTitle("In each window"), ...(isFew && { dtick: 1 }) },
  };
  return plot(card, windows.length ? traces : [], layout, zoomButtons("autoScale2d"));
}
