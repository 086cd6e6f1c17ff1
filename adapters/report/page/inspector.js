// What the explorer says of a graph, an event or a link.

const VERDICTS = {
  supported: { tone: "good", mark: "✓", words: "Supported" },
  valid: { tone: "good", mark: "✓", words: "Valid" },
  feedback: { tone: "good", mark: "↻", words: "Supported, with a path back too" },
  reversed: { tone: "bad", mark: "✕", words: "Reversed" },
  invalid: { tone: "bad", mark: "✕", words: "Invalid" },
  wrong_sign: { tone: "bad", mark: "±", words: "Wrong sign" },
  not_verifiable: { tone: "plain", mark: "", words: "No verdict" },
};
const REASONS = {
  unmatched: "The reference has no match for one of its ends.",
  same_event: "Both ends match one event of the reference.",
  no_path: "Both ends match, but the reference has no path between them.",
  negative_polarity: "The reference’s path has a negative polarity.",
  conflicting: "The reference’s rows or paths disagree.",
  unknown_sign: "A sign on the reference’s path is unknown.",
  commonplace: "It is stated, but no more often than such common events are by chance.",
};
const SIGNS = { positive: "more gives more", negative: "more gives less" };
const QUOTES_PER_STEP = 2;

const subheading = (words) => html("h5", {}, words);
const eventLabel = (event) => (event.trim() ? event : "(blank)");
const chips = (names) => html("ul", { class: "chips" }, listItems(names));

function linkList(title, links, onPick) {
  const row = (link) =>
    html(
      "button",
      { type: "button", click: () => onPick(link) },
      linkLabel(link),
      html("span", { class: `count ${link.tone}` }, link.mark || figure(link.weight)),
    );
  return links.length > 0 && [subheading(title), html("ul", { class: "choices" }, listItems(links.map(row)))];
}

function eventDetails(event, links, onPick) {
  const [causes, effects] = ["effect", "cause"].map((end) => links.filter((link) => link[end] === event));
  return [html("h4", {}, eventLabel(event)), linkList("Causes", causes, onPick), linkList("Effects", effects, onPick)];
}

// `shared` are the events that a second graph has too, and `failures` the other set-ups with their reasons.
function graphDetails(name, links, shared, failures, onPick) {
  const judged = links.filter((link) => link.mark).sort((a, b) => a.tone.localeCompare(b.tone));
  const counts = `${counted(eventsOf(links).length, "event")} and ${counted(links.length, "link")}`;
  const events = (shared || []).map((event) => button(() => onPick(event), {}, html("bdi", {}, eventLabel(event))));
  const reasons = [...Map.groupBy(failures, ([, reason]) => reason)].map(([reason, own]) => [
    html("p", {}, reason),
    chips(own.map(([model]) => model)),
  ]);
  return [
    html("h4", {}, name),
    html("p", {}, counts),
    shared && [subheading(`In both graphs: ${shared.length}`), html("ul", { class: "choices both" }, listItems(events))],
    linkList("Links with a verdict", judged, onPick),
    reasons.length > 0 && [subheading("No graph"), reasons],
  ];
}

class Evidence {
  constructor({ paths, statements }) {
    this.paths = Map.groupBy(paths, (path) => keyOf(path.reference, path.matcher, path.cause, path.effect));
    this.statements = Map.groupBy(statements, (row) => keyOf(row.reference, row.cause, row.effect));
  }

  // `others` are the names of the other set-ups that have the link.
  linkDetails(link, others) {
    const stated =
      link.origin === "anchor"
        ? html("p", {}, "No model stated this link. It was added to tie a chain to the pair, and gets no verdict.")
        : [subheading(`Stated in ${counted(link.weight, "chain")} by`), chips(link.models)];
    return [
      html("h4", {}, linkLabel(link)),
      stated,
      link.verdicts.map((verdict) => this.verdictDetails(link, verdict)),
      others.length > 0 && [subheading("Also in the graphs of"), chips(others)],
    ];
  }

  verdictDetails(link, [reference, matcher, verdict, reason]) {
    const { tone, mark, words } = VERDICTS[verdict];
    const paths = this.paths.get(keyOf(reference, matcher, link.cause, link.effect)) ?? [];
    return [
      subheading(`${reference}, ${matcher} match`),
      html("p", { class: `verdict ${tone}` }, html("b", {}, `${mark} ${words}. `), REASONS[reason]),
      paths.map((path) => [
        html("p", { class: "quiet" }, pathWords(path)),
        path.steps.map(([cause, effect]) =>
          stepDetails({ cause, effect }, this.statements.get(keyOf(reference, cause, effect))),
        ),
      ]),
    ];
  }
}

function pathWords(path) {
  const readings = ["cause", "effect"]
    .filter((end) => path[end].toLowerCase() !== path[`${end}_match`])
    .map((end) => `“${path[end]}” as ${path[`${end}_is_opposite`] ? "the opposite of " : ""}“${path[`${end}_match`]}”`);
  const sign = { true: " with the same sign", false: " with the other sign" }[path.sign_agrees] ?? "";
  return `A ${path.direction} path${sign}${readings.length ? `, reading ${readings.join(" and ")}` : ""}:`;
}

function stepDetails(step, statements = []) {
  const signs = distinct(
    statements.map((row) => (row.polarity === "negative" ? "negative polarity" : SIGNS[row.correlation])),
  );
  const quotes = statements
    .filter((row) => row.statement || row.section || row.confidence)
    .map((row) =>
      html(
        "blockquote",
        {},
        row.statement,
        html("cite", {}, [row.section, row.confidence].filter(Boolean).join(" · ")),
      ),
    );
  const rest = quotes.splice(QUOTES_PER_STEP);
  return [
    html(
      "p",
      { class: "step" },
      linkLabel(step),
      " ",
      html("span", { class: "quiet" }, signs.filter(Boolean).join("; ")),
    ),
    quotes,
    rest.length > 0 && html("details", {}, html("summary", { class: "quiet" }, `${rest.length} more`), rest),
  ];
}
