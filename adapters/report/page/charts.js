// Plotly's charts in the page's style, and the classifiers' curves.

// Okabe and Ito's colours. Six of them and five dashes give thirty lines, and no two neighbours share either.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#1c2430", "#cc79a7", "#e69f00"];
const DASHES = ["", "9 4", "2 3", "11 3 2 3", "5 5"];
const LINES_AT_FIRST = 6;
const CURVE_AXES = {
  precision: ["Recall", "Precision"],
  calibration: ["Probability", "Share that is causal"],
  loss: ["Epoch", "Loss"],
  validation: ["Epoch", "Average precision"],
};

// Plotly reads tags and entities in every label.
const chartText = (text) => text.replace(/[&<>]/g, (mark) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[mark]);

function plot(card, traces, { xaxis, yaxis, ...layout }) {
  card.hidden = traces.length === 0;
  if (card.hidden) return;
  const axis = { gridcolor: "#efede7", linecolor: "#c9cbc9", zeroline: false, automargin: true, fixedrange: true };
  return Plotly.react(
    card.querySelector(".chart"),
    traces,
    {
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#5d6673" },
      margin: { l: 8, r: 8, t: 12, b: 8 },
      showlegend: false,
      hovermode: "closest",
      hoverlabel: { bgcolor: "#fff", font: { color: "#1c2430" } },
      xaxis: { ...axis, ...xaxis },
      yaxis: { ...axis, ...yaxis },
      ...layout,
    },
    { responsive: true, displayModeBar: false },
  );
}

const axisTitle = (text) => ({ title: { text, standoff: 8 } });

async function drawCurves(root) {
  const [curves] = await Promise.all([unpack("curves"), usePlotly()]);
  const nameOf = ({ classifier, variant }) =>
    variant === "full" || classifier.includes(variant) ? classifier : `${classifier} (${variant})`;
  const styles = new Map(
    distinct(curves.map(nameOf)).map((name, i) => [
      name,
      { color: COLOURS[i % COLOURS.length], dash: DASHES[i % DASHES.length], isOn: i < LINES_AT_FIRST },
    ]),
  );
  const corpus = root.querySelector("select");
  offer(corpus, distinct(curves.map((curve) => curve.corpus).filter(Boolean)).sort());
  corpus.parentElement.hidden = corpus.length < 2;

  const trace = (curve) => {
    const { color, dash, isOn } = styles.get(nameOf(curve));
    const [across, up] = CURVE_AXES[curve.chart];
    return {
      x: curve.x,
      y: curve.y,
      visible: isOn,
      mode: curve.x.length < 12 ? "lines+markers" : "lines",
      line: { color, width: 2, dash: dash ? dash.replace(/\d+/g, "$&px").replaceAll(" ", ",") : "solid" },
      marker: { size: 5 },
      hoverinfo: "text",
      hovertext: curve.x.map((x, i) => `${chartText(nameOf(curve))}<br>${across}: ${x}<br>${up}: ${curve.y[i]}`),
    };
  };
  const draw = () =>
    Promise.all(
      Object.entries(CURVE_AXES).map(([chart, [across, up]]) => {
        const own = curves.filter((curve) => curve.chart === chart && (curve.corpus ?? corpus.value) === corpus.value);
        const unit = across === "Epoch" ? {} : { range: [-0.02, 1.02] };
        const epochs = across === "Epoch" && own.every((curve) => curve.x.length < 10) ? { dtick: 1 } : {};
        const diagonal = {
          type: "line",
          x0: 0,
          y0: 0,
          x1: 1,
          y1: 1,
          layer: "below",
          line: { color: "#c9cbc9", width: 1 },
        };
        return plot(root.querySelector(`[data-chart=${chart}]`), own.map(trace), {
          xaxis: { ...axisTitle(across), ...unit, ...epochs },
          yaxis: { ...axisTitle(up), ...unit },
          shapes: chart === "calibration" ? [diagonal] : [],
        });
      }),
    );
  const toggles = [...styles].map(([name, style]) => {
    const click = ({ currentTarget }) => {
      currentTarget.setAttribute("aria-pressed", (style.isOn = !style.isOn));
      draw();
    };
    const sample = svg("path", {
      d: "M0 5H28",
      stroke: style.color,
      "stroke-width": 2.5,
      "stroke-dasharray": style.dash || "none",
    });
    return html(
      "button",
      { type: "button", "aria-pressed": style.isOn, click },
      svg("svg", { width: 28, height: 10 }, sample),
      name,
    );
  });
  fill(root.querySelector(".series"), toggles);
  corpus.addEventListener("change", draw);
  await draw();
}
