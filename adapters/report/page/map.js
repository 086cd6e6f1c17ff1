// A map as a plain Plotly chart in degrees, since Plotly's own maps fetch their outlines.

const SEA = "#dfeaf2";
const LAND = "#faf9f5";
const PLACES_NAMED = 8;

function baseMap({ sheets }) {
  const shape = (outline, line, fillcolor) => ({
    ...outline,
    mode: "lines",
    hoverinfo: "skip",
    line,
    ...(fillcolor && { fill: "toself", fillcolor }),
  });
  return sheets.flatMap(({ box: [[west, south], [east, north]], land, lakes, rivers, states, countries }) => [
    shape({ x: [west, east, east, west], y: [south, south, north, north] }, { width: 0 }, SEA),
    shape(land, { width: 0.6, color: "#aebdc9" }, LAND),
    shape(rivers, { width: 1, color: "#bfd6e6" }),
    shape(lakes, { width: 0.4, color: "#aebdc9" }, SEA),
    shape(states, { width: 0.7, color: "#bdb9ad", dash: "dot" }),
    shape(countries, { width: 1, color: "#a5a298" }),
  ]);
}

// The most reported places, less those whose names would run into each other.
function placesToName(places, [[west, south], [east, north]]) {
  const span = Math.max(east - west, north - south);
  const named = [];
  for (const place of places) {
    const isNear = (other) =>
      Math.abs(other.longitude - place.longitude) < span / 5 && Math.abs(other.latitude - place.latitude) < span / 12;
    if (named.length < PLACES_NAMED && place.reports >= places[0].reports / 40 && !named.some(isNear))
      named.push(place);
  }
  return named;
}

function drawMap(card, map, places) {
  if (!places.length) return plot(card, [], {});
  const [[west, south], [east, north]] = map.view;
  const diameter = (place) => Math.max(6, 38 * Math.sqrt(place.reports / Math.max(places[0].reports, 10)));
  const reports = {
    x: places.map((place) => place.longitude),
    y: places.map((place) => place.latitude),
    mode: "markers",
    marker: { size: places.map(diameter), color: "#d55e00", opacity: 0.6, line: { color: "#fff", width: 1 } },
    hoverinfo: "text",
    hovertext: places.map((place) => `${chartText(place.place)}<br>${counted(place.reports, "report")}`),
  };
  const annotations = placesToName(places, map.view).map((place) => ({
    x: place.longitude,
    y: place.latitude,
    text: chartText(place.place.split(",")[0]),
    showarrow: false,
    yshift: diameter(place) / 2 + 8,
    font: { size: 11, color: "#1c2430", shadow: "0 0 3px #fff, 0 0 3px #fff" },
  }));
  const axis = { visible: false, fixedrange: false };
  const stretch = 1 / Math.max(Math.cos((((south + north) / 2) * Math.PI) / 180), 0.2);
  const layout = {
    xaxis: { ...axis, range: [west, east] },
    yaxis: { ...axis, range: [south, north], scaleanchor: "x", scaleratio: stretch },
    margin: { l: 0, r: 0, t: 0, b: 0 },
    plot_bgcolor: SEA,
    dragmode: "pan",
    annotations,
  };
  return plot(card, [...baseMap(map), reports], layout, zoomButtons());
}
