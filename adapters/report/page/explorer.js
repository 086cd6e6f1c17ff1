// The graph explorer: one model's graph of a pair, or two side by side. It shows what the address says.

const LINKS_AT_FIRST = 40;
const judgeName = ([reference, matcher]) => `${reference}, ${matcher}`;
const isTwin = (a, b) => eventKey(a.cause) === eventKey(b.cause) && eventKey(a.effect) === eventKey(b.effect);

async function drawExplorer(section) {
  // The search has its links from the start, so that a key pressed right after typing finds the list up to date.
  const explorer = new Explorer(section, ...(await Promise.all(["pairs", "pair-links"].map(unpack))));
  await followAddress((choices) => explorer.follow(choices));
}

class Explorer {
  constructor(section, { pairs, setups }, searchedLinks) {
    const find = (selector) => section.querySelector(selector);
    const methods = distinct(setups.map(({ method, mode }) => keyOf(method, mode)));
    this.names = setups.map(({ name, method, mode }) => (methods.length > 1 ? `${name} · ${method}, ${mode}` : name));
    Object.assign(this, { pairs, card: find(".explorer"), inspector: find(".inspector") });
    Object.assign(this, { judge: find(".judge select"), compare: find(".compare") });
    this.panes = [...section.querySelectorAll(".pane")].map(
      (root) => new Pane(root, (picked, pane) => this.choosePicked(picked, pane)),
    );
    this.choosers = [...section.querySelectorAll(".setup")];
    this.finder = new Finder(find(".finder"), pairs, searchedLinks, async (pair) => {
      await this.choosePair(pair);
      bringIntoView(find(".stage"));
    });

    this.judge.addEventListener("change", () => this.change({ judge: this.judge.value }));
    for (const select of this.choosers) {
      select.addEventListener("change", () => {
        const [model, beside] = this.choosers.map((one) => this.names[one.value]);
        this.change({ model, beside: this.sides.length > 1 && beside });
      });
    }
    this.compare.hidden = setups.length < 2;
    this.compare.addEventListener("click", () => {
      const [first, second] = this.sides;
      const beside = second === undefined && this.names[this.best.find((setup) => setup !== first)];
      this.change({ model: this.names[first], beside });
    });
    this.inspector.addEventListener("keydown", (event) => event.key === "Escape" && this.leaveDetails());
  }

  change(choices) {
    return choose("explorer", { pair: pairKey(this.pair), picked: "", ...choices });
  }

  async linksOf(pair) {
    if (pair === this.pair) return this.links;
    const rows = pair.edges ? await unpack(`pair-${pair.pair}`) : [];
    return rows.map(([cause, effect, setup, weight, models, origin, verdicts]) => {
      return { cause, effect, setup, weight, models, origin, verdicts };
    });
  }

  // A model that the reader chose stays chosen, unless it would hide what the list promised.
  async choosePair(pair) {
    this.wanted = pair;
    const links = await this.linksOf(pair);
    if (pair !== this.wanted) return;
    const { model, beside, judge, only, find } = readAddress().choices;
    const worth = worthOf(pair, links, only, find);
    const most = Math.max(...this.names.map((_, setup) => worth(setup)[0]));
    const kept = [model, beside].some((name) => worth(this.names.indexOf(name), judge)[0] === most);
    return this.change({ pair: pairKey(pair), ...(kept ? {} : { model: "", judge: "" }) });
  }

  async choosePicked(picked, pane) {
    const subject = picked === null || typeof picked === "string" ? [picked] : [picked.cause, picked.effect];
    await this.change({ picked: picked !== null && keyOf(this.panes.indexOf(pane), ...subject) });
    if (picked !== null && this.inspector.offsetTop > pane.root.offsetTop + pane.root.offsetHeight - 1) {
      this.inspector.scrollIntoView({ block: "nearest" });
    }
  }

  async leaveDetails() {
    const pane = this.panes.find((one) => one === this.pickedPane) ?? this.panes[0];
    const shape = pane.shapes?.get(pane.picked);
    await this.change({});
    shape?.focus();
  }

  async follow(choices) {
    const turn = (this.turn = {});
    const pair = this.pairs.find((one) => pairKey(one) === choices.pair) ?? this.pairs[0];
    this.finder.show(choices.find ?? "", choices.only ?? "");
    const links = await this.linksOf(pair);
    if (turn !== this.turn) return;
    this.card.hidden = false;
    this.finder.mark(pair);
    // Typing a search changes no graph until a pair is chosen.
    const view = keyOf(pair.pair, choices.model, choices.beside, choices.judge);
    if (view !== this.view) {
      Object.assign(this, { view, pair, links });
      this.settle(choices);
      this.draw();
    }
    await this.pick(...this.pickedIn(choices.picked));
  }

  // What the address leaves open goes to the graph and the reference that show most.
  settle({ model, beside, judge, only, find }) {
    const { pair, links, names } = this;
    const worth = worthOf(pair, links, only, find);
    const inOrder = (items, worths) => {
      const of = new Map(items.map((item) => [item, worths(item)]));
      return items.toSorted((a, b) => of.get(b)[0] - of.get(a)[0] || of.get(b)[1] - of.get(a)[1]);
    };
    this.best = inOrder([...names.keys()], (setup) => worth(setup, judge));
    const first = names.includes(model) ? names.indexOf(model) : this.best[0];
    const others = this.best.filter((setup) => setup !== first);
    const second = others.find((setup) => names[setup] === beside) ?? others[0];
    this.sides = beside && others.length ? [first, second] : [first];

    const judges = distinct(links.flatMap((link) => link.verdicts.map(judgeName)));
    offer(this.judge, judges);
    this.judge.value = judges.includes(judge) ? judge : inOrder(judges, (one) => worth(first, one))[0];
    this.judge.parentElement.hidden = judges.length < 2;

    const drawn = new Set(links.map((link) => link.setup));
    const remark = (setup) => (drawn.has(setup) ? (pair.stale.includes(setup) ? " (stale)" : "") : " (no graph)");
    this.choosers.forEach((select, side) => {
      offerByNumber(select, names.map((name, setup) => name + remark(setup)));
      select.value = this.sides[side];
      select.options[this.sides[1 - side]]?.setAttribute("disabled", "");
    });
    const isComparing = this.sides.length > 1;
    this.card.classList.toggle("comparing", isComparing);
    this.compare.setAttribute("aria-pressed", isComparing);
    this.panes[1].root.hidden = !isComparing;
    const about = `${pair.dataset} · ${pair.pair_id}${pair.polarity === "negative" ? " · negative polarity" : ""}`;
    fill(this.card.querySelector(".heading h3"), linkLabel(pair), html("div", { class: "count" }, about));
  }

  styled(link) {
    const verdict = link.verdicts.find((one) => judgeName(one) === this.judge.value);
    const { tone, mark, words } = VERDICTS[verdict?.[2] ?? "not_verifiable"];
    const width = Math.min(1.3 + 1.1 * Math.log2(link.weight || 1), 6) + (mark ? 0.7 : 0);
    const interest = ["plain", "good", "bad"].indexOf(tone);
    if (link.origin === "anchor") return { ...link, width, interest, tone: "anchor", summary: "added, not stated" };
    return { ...link, width, interest, tone, mark, summary: `${counted(link.weight, "chain")}. ${words}` };
  }

  draw() {
    const graphs = this.sides.map((setup) =>
      this.links.filter((link) => link.setup === setup).map((link) => this.styled(link)),
    );
    const events = graphs.map(eventsOf);
    this.panes[1].graph = null;
    this.sides.forEach((setup, side) => {
      const pane = this.panes[side];
      const [causes, effects] = this.pair.keys.map((key) => events[side].filter((event) => eventKey(event) === key));
      const others = new Set(events[1 - side]?.map(eventKey));
      const shared = new Set(events[side].filter((event) => others.has(eventKey(event))));
      fill(pane.root.querySelector(".remarks"), listItems(graphs[side].length ? remarks(events[side], causes, effects) : []));
      if (graphs[side].length) return pane.show({ links: graphs[side], causes, effects, shared, atFirst: LINKS_AT_FIRST });
      const reason = this.pair.failures.find((failure) => failure.setup === setup)?.reason;
      pane.showNothing(`This model has no graph of this pair. ${reason ?? "It was not given this data set."}`);
    });
  }

  pickedIn(text) {
    let named = [];
    try {
      named = [...JSON.parse(text ?? "[]")];
    } catch {
      // An address that was cut short picks nothing.
    }
    const [side, cause, effect] = named;
    const pane = this.panes[side === 1 ? 1 : 0];
    const links = pane.graph?.links ?? [];
    const picked =
      effect === undefined
        ? eventsOf(links).find((event) => event === cause)
        : links.find((link) => link.cause === cause && link.effect === effect);
    return picked === undefined ? [null, this.panes[0]] : [picked, pane];
  }

  async pick(picked, pane) {
    this.pickedPane = pane;
    if (picked?.cause !== undefined && !pane.shapes.has(picked)) pane.reveal(picked);
    for (const other of this.panes) other.highlight(other === pane ? picked : twinIn(other.graph, picked));
    const links = pane.graph?.links ?? [];
    const onPick = async (subject) => {
      pane.reveal(subject);
      await this.choosePicked(subject, pane);
      this.inspector.focus({ preventScroll: true });
    };
    let details;
    if (picked === null) {
      const failures = this.pair.failures.map(({ setup, reason }) => [this.names[setup], reason]);
      const shared = this.sides.length > 1 && [...(pane.graph?.shared ?? [])];
      details = graphDetails(this.names[this.sides[0]], links, shared, failures, onPick);
    } else if (typeof picked === "string") {
      details = eventDetails(picked, links, onPick);
    } else {
      const evidence = await (this.evidence ??= unpack("evidence").then((data) => new Evidence(data)));
      if (pane.picked !== picked) return;
      const twins = this.links.filter((link) => link.setup !== picked.setup && isTwin(link, picked));
      details = evidence.linkDetails(picked, distinct(twins.map((link) => this.names[link.setup])));
    }
    const back = picked !== null && button(() => this.leaveDetails(), { class: "back" }, "Close");
    fill(this.inspector, back, details).scrollTop = 0;
  }
}

// For a set-up, and one reference or any: how much of what the reader is after it shows, and its share of verdicts.
function worthOf(pair, links, only, query) {
  const graphs = Map.groupBy(links, (link) => link.setup);
  const isSought = linkSearch(query ?? "", true);
  return (setup, judge) => {
    const own = graphs.get(setup) ?? [];
    const verdicts = own.flatMap((link) => link.verdicts.filter((one) => !judge || judgeName(one) === judge));
    const has = (test) => verdicts.some(([, , verdict]) => test(verdict, VERDICTS[verdict].tone));
    const passes = {
      missing: () => pair.failures.some((failure) => failure.setup === setup),
      supported: () => has((_, tone) => tone === "good"),
      wrong_sign: () => has((verdict) => verdict === "wrong_sign"),
      feedback: () => has((verdict) => verdict === "feedback"),
    };
    const isWanted = Object.hasOwn(passes, only ?? "") ? passes[only]() : has((_, tone) => tone === "bad");
    const isFound = Boolean(isSought) && own.some((link) => isSought(eventKey(link.cause), eventKey(link.effect)));
    const judged = verdicts.filter(([, , verdict]) => VERDICTS[verdict].mark).length;
    const promised = setup < 0 ? -1 : (only ? 4 : 1) * isWanted + 2 * isFound;
    return [promised, own.length ? judged / Math.max(own.length, LINKS_AT_FIRST) : -1];
  };
}

function twinIn(graph, picked) {
  if (!graph || picked === null) return null;
  if (typeof picked !== "string") return graph.links.find((link) => isTwin(link, picked)) ?? null;
  return eventsOf(graph.links).find((event) => eventKey(event) === eventKey(picked)) ?? null;
}

// The faults that paper mode keeps.
function remarks(events, causes, effects) {
  const lacking = [!causes.length && "cause", !effects.length && "effect"].filter(Boolean).join(" or ");
  const doubled = [...Map.groupBy(events.filter(eventKey), eventKey).values()].filter((group) => group.length > 1);
  const more = doubled.length > 1 ? `, and so are ${counted(doubled.length - 1, "other")}` : "";
  return [
    lacking && `No event is marked as the ${lacking}: the model worded it otherwise, or left it out.`,
    events.some((event) => !event.trim()) && "“(blank)” is a step that the model left empty.",
    doubled.length && `“${doubled[0][0].trim()}” is drawn ${doubled[0].length} times, once for each spelling${more}.`,
  ].filter(Boolean);
}
