// The graph explorer: find a pair, and see one model's graph of it or two side by side.

const LINKS_AT_FIRST = 40;
const pairKey = (pair) => `${pair.dataset}/${pair.pair_id}`;

async function drawExplorer(section) {
  const index = await unpack("pairs");
  const explorer = new Explorer(section, index);
  await followAddress(({ pair: key }) => {
    const pair = index.pairs.find((one) => pairKey(one) === key) ?? index.pairs[0];
    return pair !== explorer.finder.current && explorer.open(pair);
  });
}

class Explorer {
  constructor(section, { pairs, setups }) {
    const find = (selector) => section.querySelector(selector);
    const methods = distinct(setups.map(({ method, mode }) => keyOf(method, mode)));
    this.names = setups.map(({ name, method, mode }) => (methods.length > 1 ? `${name} · ${method}, ${mode}` : name));
    Object.assign(this, { card: find(".explorer"), inspector: find(".inspector"), judge: find(".judge select") });
    this.panes = [...section.querySelectorAll(".pane")].map(
      (root) => new Pane(root, (picked, pane) => this.pick(picked, pane)),
    );
    this.choosers = [...section.querySelectorAll(".setup")];
    this.panes[1].root.hidden = true;

    this.finder = new Finder(find(".finder"), {
      noun: "pair",
      words: (pair) => `${pair.cause} ${pair.effect} ${pair.dataset} ${pair.pair_id}`,
      row: (pair) => [
        linkLabel(pair),
        pair.supported > 0 &&
          html("span", { class: "count good", title: "Supported links, in any graph" }, `✓${pair.supported}`),
        pair.contradicted > 0 &&
          html("span", { class: "count bad", title: "Contradicted links, in any graph" }, `✕${pair.contradicted}`),
      ],
      onPick: (pair) => {
        choose("explorer", { pair: pairKey(pair) });
        bringIntoView(find(".stage"));
      },
    });
    const [first] = pairs;
    const held =
      pairs.length < first.pairs
        ? `${figure(pairs.length)} of ${counted(first.pairs, "pair")} fit this page`
        : counted(pairs.length, "pair");
    this.finder.hold(pairs, held + (first.supported + first.contradicted ? ", most verdicts first" : ""));

    for (const select of [this.judge, ...this.choosers]) select.addEventListener("change", () => this.draw());
    const compare = find(".compare");
    compare.hidden = setups.length < 2;
    compare.addEventListener("click", () => {
      const isOn = this.card.classList.toggle("comparing");
      compare.setAttribute("aria-pressed", isOn);
      this.panes[1].root.hidden = !isOn;
      this.draw();
    });
  }

  async open(pair) {
    this.finder.mark(pair);
    const rows = await unpack(`pair-${pair.pair}`);
    if (this.finder.current !== pair) return;
    this.pair = pair;
    this.links = rows.map(([cause, effect, setup, weight, models, origin, verdicts]) => ({
      cause,
      effect,
      setup,
      weight,
      models,
      origin,
      verdicts,
    }));
    const about = `${pair.dataset} · ${pair.pair_id}${pair.polarity === "negative" ? " · negative polarity" : ""}`;
    fill(this.card.querySelector(".heading h3"), linkLabel(pair), html("div", { class: "count" }, about));

    const judges = distinct(this.links.flatMap((link) => link.verdicts.map(judgeName)));
    offer(this.judge, judges);
    this.judge.parentElement.hidden = judges.length < 2;

    const graphs = Map.groupBy(this.links, (link) => link.setup);
    const judged = (links) =>
      links.filter((link) => this.styled(link).mark).length / Math.max(links.length, LINKS_AT_FIRST);
    const best = [...graphs]
      .sort(([a, these], [b, those]) => judged(those) - judged(these) || a - b)
      .map(([setup]) => setup);
    const remark = (setup) => (graphs.has(setup) ? (pair.stale.includes(setup) ? " (stale)" : "") : " (no graph)");
    const labels = this.names.map((name, setup) => name + remark(setup));
    this.choosers.forEach((select, side) => {
      // A model that the reader chose stays chosen, even for a pair of which it has no graph.
      const chosen = select.dataset.chosen ?? best[side] ?? (best[0] + 1) % this.names.length;
      offerByNumber(select, labels);
      select.value = chosen;
      select.oninput = () => (select.dataset.chosen = select.value);
    });
    this.draw();
  }

  styled(link) {
    const verdict = link.verdicts.find((one) => judgeName(one) === this.judge.value) ?? link.verdicts[0];
    const { tone, mark, words } = VERDICTS[verdict?.[2] ?? "not_verifiable"];
    const width = Math.min(1.3 + 1.1 * Math.log2(link.weight || 1), 6) + (mark ? 0.7 : 0);
    const interest = ["plain", "good", "bad"].indexOf(tone);
    if (link.origin === "anchor") return { ...link, width, interest, tone: "anchor", summary: "added, not stated" };
    return { ...link, width, interest, tone, mark, summary: `${counted(link.weight, "chain")}. ${words}` };
  }

  draw() {
    const shown = this.panes.filter((pane) => !pane.root.hidden);
    const graphs = shown.map((_, side) =>
      this.links.filter((link) => link.setup === Number(this.choosers[side].value)).map((link) => this.styled(link)),
    );
    const events = graphs.map(eventsOf);
    shown.forEach((pane, side) => {
      if (!graphs[side].length) return pane.showNothing("This model has no graph of this pair.");
      const named = (end) => events[side].filter((event) => event.trim().toLowerCase() === end.trim().toLowerCase());
      pane.show({
        links: graphs[side],
        causes: named(this.pair.cause),
        effects: named(this.pair.effect),
        atFirst: LINKS_AT_FIRST,
        shared: new Set(events[1 - side]?.map((event) => event.toLowerCase())),
      });
    });
    this.pick(null, shown[0]);
  }

  async pick(picked, pane) {
    for (const other of this.panes) other.highlight(other === pane || typeof picked === "string" ? picked : null);
    const links = pane.graph?.links ?? [];
    const onPick = (link) => {
      pane.reveal(link);
      this.pick(link, pane);
      this.inspector.focus({ preventScroll: true });
    };
    let details;
    if (picked === null) {
      details = graphDetails(this.names[this.choosers[this.panes.indexOf(pane)].value], links, onPick);
    } else if (typeof picked === "string") {
      details = eventDetails(picked, links, onPick);
    } else {
      const evidence = await (this.evidence ??= unpack("evidence").then((data) => new Evidence(data)));
      if (pane.picked !== picked) return;
      const same = (link) =>
        linkWords(link).toLowerCase() === linkWords(picked).toLowerCase() && link.setup !== picked.setup;
      details = evidence.linkDetails(picked, distinct(this.links.filter(same).map((link) => this.names[link.setup])));
    }
    fill(this.inspector, details).scrollTop = 0;
  }
}

const judgeName = ([reference, matcher]) => `${reference}, ${matcher}`;
