// A leaderboard is a table, with each estimate and its interval drawn in the row on a common scale.

async function drawBoard(card) {
  const rows = await unpack(card.dataset.block);
  const [subject, measure] = card.querySelectorAll("select");
  const isDifference = card.dataset.block === "ablations";
  const [subjectKey, measureKey] = ["of", "by"].map((word) => `${card.dataset.block}-${word}`);
  const follow = (select, labels, chosen) => {
    offer(select, labels);
    select.value = labels.includes(chosen) ? chosen : labels[0];
  };
  card.addEventListener("change", () =>
    choose(card.closest("section").id, { [subjectKey]: subject.value, [measureKey]: measure.value }),
  );
  followAddress((choices) => {
    follow(subject, distinct(rows.map((row) => row.subject)), choices[subjectKey]);
    const own = rows.filter((row) => row.subject === subject.value);
    follow(measure, distinct(own.map((row) => row.measure)), choices[measureKey]);
    const shown = own.filter((row) => row.measure === measure.value);
    card.querySelector(".note").textContent = `${subject.value} · ${measure.value}. ${shown[0].meaning}`;
    fill(card.querySelector("table"), boardTable(shown, isDifference));
  });
}

function roundTicks(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || Math.abs(most) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const [first, last] = [Math.floor(least / step + 1e-9), Math.ceil(most / step - 1e-9)];
  return Array.from({ length: Math.max(last - first, 1) + 1 }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

function boardTable(rows, isDifference) {
  const values = rows.flatMap((row) => [row.estimate, row.low, row.high]).filter((value) => value !== null);
  const ticks = roundTicks(isDifference ? [0, ...values] : values);
  const share = (value) => (100 * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  const placed = (kind, value, ...words) => html("span", { class: kind, style: `left:${share(value)}%` }, words);
  const digits = Math.max(...values) >= 2 ? 2 : 3;
  const signDisplay = isDifference ? "exceptZero" : "auto";
  const number = (value) =>
    value
      .toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay })
      .replace("-", "−");
  const track = (...marks) => html("div", { class: "track", "aria-hidden": true }, marks);
  const heading = (kind, ...words) => html("th", { scope: "col", class: kind }, words);
  const line = (row) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, row.name, html("span", { class: "quiet" }, row.detail)),
      html(
        "td",
        { class: "plot" },
        track(
          ticks.map((tick) => placed(isDifference && tick === 0 ? "gridline zero" : "gridline", tick)),
          row.low !== null &&
            html("span", { class: "interval", style: `left:${share(row.low)}%;right:${100 - share(row.high)}%` }),
          placed("estimate", row.estimate),
        ),
      ),
      html("td", { class: "figure" }, html("b", {}, number(row.estimate))),
      html("td", { class: "figure quiet aside" }, row.low !== null && `${number(row.low)} to ${number(row.high)}`),
      html("td", { class: "figure quiet aside" }, row.basis),
    );
  const headings = [
    heading("", isDifference ? "Ablation" : "Model"),
    heading("plot", track(ticks.map((tick) => placed("tick", tick, String(tick).replace("-", "−"))))),
    heading("figure", isDifference ? "Change" : "Value"),
    heading("figure aside", "95% interval"),
    heading("figure aside", isDifference ? "" : "Rests on"),
  ];
  return [html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows.map(line))];
}
