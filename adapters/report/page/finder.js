// The explorer's list of pairs, with its search and its filter by verdict.

const MOST_LISTED = 300;
const FILTERS = {
  "": ["Every pair", () => true],
  contradicted: ["✕ ± Contradicted links", (pair) => pair.contradicted],
  wrong_sign: ["± Wrong signs", (pair) => pair.verdicts.includes("wrong_sign")],
  supported: ["✓ ↻ Supported links", (pair) => pair.supported],
  feedback: ["↻ Feedbacks", (pair) => pair.verdicts.includes("feedback")],
  none: ["No verdict", (pair) => !pair.supported && !pair.contradicted],
  missing: ["A model with no graph", (pair) => pair.failures.length],
};

const pairKey = (pair) => `${pair.dataset}/${pair.pair_id}`;
// Spellings that differ only in case, accents, spaces and punctuation have one key.
const eventKey = (text) => folded(text).replace(/[^\p{L}\p{N}]/gu, "");
const stems = (text) =>
  (folded(text).match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=\p{L}{3})(ies|es|s|y)$/u, ""));

// Whether a link, by its ends' keys, fits what was typed. Null where nothing was.
function linkSearch(query, isOneEnd) {
  const [before, ...rest] = query.split(/-+>|=>|→/).map(stems);
  const has = (key, words) => words.every((word) => key.includes(word));
  if (rest.length) return (cause, effect) => has(cause, before) && has(effect, rest.flat());
  if (!before.length) return null;
  if (isOneEnd) return (cause, effect) => has(cause, before) || has(effect, before);
  return (cause, effect, more) => has(`${cause} ${effect} ${more}`, before);
}

class Finder {
  constructor(root, pairs, links, onPick) {
    Object.assign(this, { pairs, links, onPick });
    [this.input, this.filter, this.found, this.list] = ["input", "select", ".found", ".choices"].map((selector) =>
      root.querySelector(selector),
    );
    const alike = Map.groupBy(pairs, (pair) => (pair.keys = [pair.cause, pair.effect].map(eventKey)).join(" "));
    for (const group of alike.values()) for (const pair of group) pair.isRepeated = group.length > 1;
    const offered = Object.entries(FILTERS).filter(([, [, test]]) => pairs.some(test));
    this.filter.replaceChildren(...offered.map(([value, [label]]) => new Option(label, value)));
    roveAmong(this.list, "button");
    this.filter.addEventListener("change", () => choose("explorer", { only: this.filter.value }));
    this.input.addEventListener("input", () => choose("explorer", { find: this.input.value }, { replace: true }));
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.list.querySelector("button")?.click();
      if (event.key !== "ArrowDown") return;
      event.preventDefault();
      this.list.querySelector("button")?.focus();
    });
  }

  show(query, only) {
    if (query === this.query && only === this.only) return;
    Object.assign(this, { query, only });
    if (this.input.value !== query) this.input.value = query;
    this.filter.value = only;

    const hits = this.search(query, this.pairs.filter(Object.hasOwn(FILTERS, only) ? FILTERS[only][1] : () => true));
    this.buttons = new Map(
      hits.slice(0, MOST_LISTED).map(([pair, inside], place) => {
        return [pair, button(() => this.onPick(pair), { tabindex: place ? -1 : 0 }, pairRow(pair, inside))];
      }),
    );
    fill(this.list, listItems([...this.buttons.values()]));
    const more = hits.length > MOST_LISTED ? `; the first ${MOST_LISTED} are listed` : "";
    this.found.textContent = (query || only ? `${counted(hits.length, "pair")} found` : this.remark()) + more;
    this.mark(this.current);
  }

  // Each pair found and, where only a link in one of its graphs fits, that link.
  search(query, pairs) {
    const id = query.trim().toLowerCase();
    const named = pairs.filter((pair) => [pair.pair_id, pairKey(pair)].some((one) => one.toLowerCase() === id));
    const [fitsPair, fitsLink] = [linkSearch(query, false), linkSearch(query, true)];
    if (named.length || !fitsPair) return (id ? named : pairs).map((pair) => [pair]);
    const [own, inner] = [[], []];
    for (const pair of pairs) {
      if (fitsPair(...pair.keys, eventKey(pairKey(pair)))) own.push([pair]);
      else {
        const links = this.links[pair.pair] ?? [];
        pair.linkKeys ??= links.map((link) => link.map(eventKey));
        const link = links[pair.linkKeys.findIndex((keys) => fitsLink(...keys))];
        if (link) inner.push([pair, { cause: link[0], effect: link[1] }]);
      }
    }
    return [...own, ...inner];
  }

  remark() {
    const [{ pairs: all, supported, contradicted }] = this.pairs;
    const held = this.pairs.length < all ? `${figure(this.pairs.length)} of ${counted(all, "pair")} fit this page` : "";
    return (held || counted(all, "pair")) + (supported + contradicted ? ", most verdicts first" : "");
  }

  mark(current) {
    this.current = current;
    for (const [pair, button] of this.buttons ?? []) button.setAttribute("aria-current", pair === current);
  }
}

function pairRow(pair, inside) {
  const count = (number, tone, mark, title) => number > 0 && html("span", { class: `count ${tone}`, title }, mark);
  return [
    html(
      "span",
      {},
      linkLabel(pair),
      pair.isRepeated && html("small", {}, `${pair.dataset} · ${pair.pair_id}`),
      inside && html("small", {}, "In a graph: ", linkLabel(inside)),
      !pair.edges && html("small", {}, "No model has a graph"),
    ),
    count(pair.supported, "good", `✓${pair.supported}`, "Supported links, in any graph"),
    count(pair.contradicted, "bad", `✕${pair.contradicted}`, "Contradicted links, in any graph"),
  ];
}
