// A corpus's findings as two lists and a graph. What is chosen there gets the timeline, the map and its posts.

const GROUP_TITLES = {
  lifeline: "Lifelines",
  secondary: "Secondary hazards",
  people: "People",
  damage: "Damage",
  economy: "Economy",
  hazard: "Hazards",
  response: "Response",
};
const TYPE_STANDINGS = { reported: "Reported", expected: "Expected", denied: "Denied" };
const LINK_STANDINGS = {
  reported: "Stated",
  expected: "Forecast",
  implied: "Implied",
  across: "Across posts, the effect",
  earlier: "Across posts, the cause",
};
const GUESSES = {
  implied: "These posts report only the effect. A tag or the corpus’s main hazard gives the cause, so it is a guess.",
  across: "These posts report only the effect, soon after another reports the cause nearby, so the link is a guess.",
  earlier: "These posts report only the cause, shortly before another reports the effect nearby.",
};
const TREND_MARKS = { growing: "↗ growing", steady: "→ steady", fading: "↘ fading" };
const CASCADES_AT_FIRST = 20;
const NO_SUBJECT = { group: "", type: "", link: "", chain: "", standing: "", page: "" };
const NO_FILTER = { q: "", place: "", from: "", to: "" };

async function drawFindings(section) {
  const findings = new Findings(section);
  await followAddress((choices) => findings.follow(choices));
}

class Findings {
  constructor(section) {
    this.find = (selector) => section.querySelector(selector);
    this.field = (name) => this.find(`[name=${name}]`);
    this.cards = [...section.querySelectorAll(".disaster")];
    this.names = this.cards.map((card) => card.dataset.corpus);
    this.corpora = [];
    this.timeline = new Timeline(this.find(".timeline"), (from, to) => this.narrow({ from, to }));
    this.map = new PlaceMap(this.find(".map"), (place) => this.narrow({ place }));
    this.postList = new PostList(this.find(".posts"), (page) => choose("findings", { page }));
    this.pane = new Pane(this.find(".pane"), (picked) => this.pickInGraph(picked));
    offer(this.field("corpus"), this.names);
    this.field("corpus").parentElement.hidden = this.names.length < 2;
    for (const list of section.querySelectorAll(".choices")) roveAmong(list, "button");
    this.listen(section);
  }

  listen(section) {
    const on = (name, act) => this.field(name).addEventListener("change", ({ target }) => act(target.value));
    const open = (choices) => choose("findings", { ...NO_SUBJECT, ...NO_FILTER, by: "", ...choices });
    for (const name of ["place", "from", "to", "by", "order"]) on(name, (value) => this.narrow({ [name]: value }));
    on("corpus", (corpus) => open({ corpus }));
    on("what", (value) => choose("findings", { ...NO_SUBJECT, ...Object.fromEntries(new URLSearchParams(value)) }));
    this.field("q").addEventListener("input", ({ target }) =>
      this.narrow({ q: target.value }, { replace: Boolean(readAddress().choices.q && target.value) }),
    );
    this.find(".clear").addEventListener("click", () => choose("findings", { ...NO_SUBJECT, ...NO_FILTER }));
    for (const link of section.querySelectorAll(".disaster a")) {
      link.addEventListener("click", async (event) => {
        event.preventDefault();
        await open(readAddress(link.hash).choices);
        this.showResult();
      });
    }
  }

  narrow(changes, how) {
    return choose("findings", { page: "", ...changes }, how);
  }

  async pick(subject) {
    await choose("findings", { ...NO_SUBJECT, group: this.choices.group, ...subject });
    this.showResult();
  }

  showResult() {
    bringIntoView(this.find(".chosen"));
  }

  pickInGraph(picked) {
    if (picked === null) return choose("findings", NO_SUBJECT);
    if (typeof picked !== "string") return this.pick({ link: picked.finding.name });
    const { finding } = this.links.find((link) => link.finding.events.includes(picked));
    return this.pick({ group: "", type: finding.types[finding.events.indexOf(picked)] });
  }

  async follow(choices) {
    this.choices = choices;
    const number = Math.max(this.names.indexOf(choices.corpus), 0);
    this.corpora[number] ??= unpack(`findings-${number}`).then((data) => new Corpus(this.names[number], data));
    const corpus = await this.corpora[number];
    if (this.choices !== choices) return;
    this.find(".finding").hidden = false;
    this.cards.forEach((card, other) => card.setAttribute("aria-current", other === number));
    if (corpus !== this.corpus) this.offerFilters((this.corpus = corpus));
    const classifier = corpus.classifiers.find((one) => one.classifier_id === choices.by) ?? corpus.classifiers[0];
    this.showFilters(classifier);

    const key = keyOf(number, choices.by, ...Object.keys(NO_FILTER).map((name) => choices[name]));
    if (key !== this.filterKey) this.found = corpus.filter(classifier?.classifier_id, choices);
    this.filterKey = key;
    this.isFiltered = Object.keys(NO_FILTER).some((name) => choices[name]);
    this.drawTypes();
    this.drawLinks(classifier);
    this.drawChosen();
    this.drawGraph();
  }

  offerFilters(corpus) {
    const option = (label, choice) => new Option(label, new URLSearchParams(choice));
    const types = this.byGroup(corpus.findings.filter((finding) => finding.sort === "type"));
    const groups = types.map(([group, own]) =>
      html(
        "optgroup",
        { label: groupTitle(group) },
        option(`${groupTitle(group)}: all`, { group }),
        own.map((finding) => option(finding.name, { type: finding.types[0] })),
      ),
    );
    fill(this.field("what"), new Option("Everything", ""), groups).parentElement.hidden = !corpus.hasTypes;
    const places = corpus.places.toSorted((a, b) => a.label.localeCompare(b.label));
    const placeOptions = places.map(({ label, place }) => new Option(label, place));
    fill(this.field("place"), new Option("Anywhere", ""), placeOptions);
    const models = corpus.classifiers.map(
      (one) => new Option(`${one.classifier}, seed ${one.seed}`, one.classifier_id),
    );
    fill(this.field("by"), models).parentElement.hidden = models.length < 2;
    for (const name of ["from", "to"]) {
      const [first, last] = [corpus.volume[0], corpus.volume.at(-1)];
      this.field(name).min = first ? isoDay(first[0]) : "";
      this.field(name).max = last ? isoDay(last[0] + corpus.window_hours * HOUR - 1) : "";
    }
    this.find(".limits").textContent = limitWords(corpus);
  }

  showFilters(classifier) {
    const { type, group } = this.choices;
    const what = String(new URLSearchParams(type ? { type } : group ? { group } : {}));
    const values = { ...NO_FILTER, order: "", ...this.choices, corpus: this.corpus.name, what };
    values.by = classifier?.classifier_id ?? "";
    for (const name of [...Object.keys(NO_FILTER), "order", "corpus", "what", "by"]) {
      // Setting a field that is being typed in would move its cursor.
      if (this.field(name).value !== values[name]) this.field(name).value = values[name];
    }
    fill(this.find(".sure"), classifier && [html("b", {}, "How sure. "), classifier.how_sure]);
  }

  byGroup(findings) {
    const order = Object.keys(GROUP_TITLES);
    const rank = (group) => (order.includes(group) ? order.indexOf(group) : 0.5);
    return [...Map.groupBy(findings, (finding) => finding.event_group)].sort(([a], [b]) => rank(a) - rank(b));
  }

  count(finding, standing = "reported") {
    return postsIn(this.found.get(finding)?.get(standing) ?? []);
  }

  // Those that pass the filters, the most reported first.
  listed(sort) {
    const { group } = this.choices;
    const groupOf = (type) => this.corpus.findings.find((one) => one.types.at(-1) === type)?.event_group;
    const isInGroup = (one) => (one.event_group ?? groupOf(one.types.at(-1))) === group;
    const weakestStep = (chain) => Math.min(...chain.events.slice(1).map((_, i) => this.count(chain, `${i + 1}`)));
    return [...this.found.keys()]
      .filter((finding) => finding.sort === sort && (!group || isInGroup(finding)))
      .map((finding) =>
        Object.assign(finding, { shown: sort === "chain" ? weakestStep(finding) : this.count(finding) }),
      )
      .filter((finding) => sort !== "chain" || finding.shown > 0)
      .sort((a, b) => b.shown - a.shown || a.name.localeCompare(b.name));
  }

  row(finding, name, value, ...remarks) {
    const isCurrent = this.choices[name] === value;
    const click = () => this.pick({ [name]: isCurrent ? "" : value });
    const attributes = { "aria-current": isCurrent, "data-key": `${name} ${value}`, tabindex: -1 };
    const aside = html("span", { class: "count" }, remarks.filter(Boolean).join(" · "));
    return html(
      "li",
      {},
      button(click, attributes, html("span", {}, finding.name), aside, html("b", {}, figure(finding.shown))),
    );
  }

  fillList(card, note, items) {
    const list = card.querySelector(".choices");
    const [focused, scrolled] = [list.contains(document.activeElement) && document.activeElement, list.scrollTop];
    card.querySelector(".note").textContent = note;
    fill(list, items).scrollTop = scrolled;
    const buttons = [...list.querySelectorAll("button")];
    const current = list.querySelector("[aria-current=true]");
    if (buttons.length) (current ?? buttons[0]).tabIndex = 0;
    if (current && (current.offsetTop < scrolled || current.offsetTop > scrolled + list.clientHeight))
      list.scrollTop = current.offsetTop - list.clientHeight / 2;
    if (focused) buttons.find((one) => one.dataset.key === focused.dataset.key)?.focus({ preventScroll: true });
  }

  drawTypes() {
    const card = this.find(".happened");
    card.hidden = this.corpus.is_tallied;
    const types = this.listed("type");
    const row = (finding) => {
      const expected = this.count(finding, "expected");
      const trend = !this.isFiltered && TREND_MARKS[finding.trend];
      return this.row(finding, "type", finding.types[0], trend, expected > 0 && `${figure(expected)} expected`);
    };
    const items = this.byGroup(types).map(([group, own]) => [listHeading(groupTitle(group)), own.map(row)]);
    this.fillList(card, types.length ? "Posts that report it, with or without a cause." : "Nothing found.", items);
  }

  drawLinks(classifier) {
    const { type } = this.choices;
    const touches = (finding) => !type || finding.types.includes(type);
    const [links, chains] = ["link", "chain"].map((sort) => this.listed(sort).filter(touches));
    const row = (finding) => {
      const others = Object.entries({ expected: "forecast", implied: "implied", across: "across" })
        .map(([standing, word]) => [this.count(finding, standing), word])
        .map(([count, word]) => count > 0 && `${figure(count)}\u00a0${word}`);
      return this.row(finding, "link", finding.name, ...others);
    };
    const held = this.corpus.findings.filter((one) => one.chains && one.classifier_id === classifier?.classifier_id);
    const cut =
      held[0]?.chains > held.length ? `, of the ${held.length} most reported of ${figure(held[0].chains)}` : "";
    const items = [
      this.byGroup(links).map(([group, own]) => [group && listHeading(`Effects: ${groupTitle(group)}`), own.map(row)]),
      chains.length > 0 && listHeading(`Chains, by their weakest step${cut}`),
      chains.map((chain) => this.row(chain, "chain", chain.name)),
    ];
    const scope = type ? ` to or from ${type.replaceAll("_", " ")}` : "";
    const note = links.length
      ? `Posts that state the link. ${counted(links.length, "link")}${scope}.`
      : `No link${scope} found.`;
    this.fillList(this.find(".caused"), note, items);
  }

  // The findings that the address chooses, and a title for them.
  subject() {
    const { link, chain, type, group } = this.choices;
    const named = (sort, name) => [...this.found.keys()].filter((one) => one.sort === sort && one.name === name);
    if (chain) return { sort: "chain", title: chain, findings: named("chain", chain) };
    if (link) return { sort: "link", title: link, findings: named("link", link) };
    const sort = this.corpus.hasTypes ? "type" : "link";
    const findings = this.listed(sort).filter((one) => !type || one.types.includes(type));
    return { sort, findings, title: type?.replaceAll("_", " ") ?? (group ? groupTitle(group) : "Everything found") };
  }

  drawChosen() {
    const { corpus, choices } = this;
    const { sort, title, findings } = this.subject();
    const groups = postsByStanding(this.found, findings);
    const events = findings[0]?.events ?? [];
    const steps = events.slice(1).map((effect, i) => [i + 1, `${events[i]} → ${effect}`]);
    const wordings = { type: TYPE_STANDINGS, link: LINK_STANDINGS, chain: Object.fromEntries(steps) }[sort];
    const offered = Object.keys(wordings).filter((standing) => groups.has(standing));
    const standing = offered.includes(choices.standing) ? choices.standing : offered[0];
    const posts = corpus.posts.filter((post) => groups.get(standing)?.has(post));

    const place = corpus.places.find((one) => one.place === choices.place)?.label ?? choices.place;
    const filters = [
      corpus.name,
      choices.q && `“${choices.q}”`,
      place,
      choices.from && `from ${choices.from}`,
      choices.to && `to ${choices.to}`,
    ];
    fill(this.find(".chosen h3"), title, " ", html("span", { class: "quiet" }, filters.filter(Boolean).join(" · ")));
    const standings = this.find(".standings");
    const hadFocus = standings.contains(document.activeElement);
    const tab = (one) => {
      const words = `${wordings[one]}: ${counted(postsIn([...groups.get(one)]), "post")}`;
      return button(() => this.narrow({ standing: one }), { "aria-pressed": one === standing }, words);
    };
    fill(standings, offered.map(tab));
    if (hadFocus) standings.querySelector("[aria-pressed=true]")?.focus();
    const only = sort === "type" && choices.type && standing === "reported" ? findings[0] : null;
    fill(
      this.find(".about"),
      posts.length === 0 && html("p", {}, "No post matches. Try other words, or clear the filters."),
      GUESSES[standing] && html("p", {}, GUESSES[standing]),
      html("p", {}, sinceWords(posts, corpus), only && !this.isFiltered && typeWords(only)),
      only && particulars(only, posts, (q) => this.narrow({ q })),
    );
    this.timeline.show(corpus, posts, choices);
    this.map.show(corpus, posts);
    this.postList.show(corpus, posts, choices);
  }

  drawGraph() {
    const { group, link, type } = this.choices;
    const key = keyOf(this.filterKey, group);
    if (key !== this.graphKey) {
      this.graphKey = key;
      const stated = this.listed("link").filter((finding) => finding.shown > 0);
      const byCause = Map.groupBy(stated, (finding) => finding.events[0]);
      this.links = stated.map((finding) => ({
        finding,
        cause: finding.events[0],
        effect: finding.events[1],
        weight: finding.shown,
        // A cause's later effects count for less, or the disaster's own would crowd out all that follows from them.
        interest: finding.shown / (byCause.get(finding.events[0]).indexOf(finding) + 1),
        width: 1 + 7 * Math.sqrt(finding.shown / Math.max(stated[0].shown, 20)),
        tone: "reported",
        summary: counted(finding.shown, "post"),
      }));
      const graph = { links: this.links, causes: [], effects: [], roominess: 1.7, atFirst: CASCADES_AT_FIRST };
      if (stated.length) this.pane.show(graph);
      else this.pane.showNothing("No post here states a link.");
    }
    const picked = this.links.find((one) => one.finding.name === link);
    const touching = this.links.find((one) => one.finding.types.includes(type))?.finding;
    if (picked && !this.pane.shapes.has(picked)) this.pane.reveal(picked);
    this.pane.highlight(picked ?? touching?.events[touching.types.indexOf(type)] ?? null);
  }
}

const groupTitle = (group) => GROUP_TITLES[group] ?? group;
const listHeading = (words) => html("li", { class: "group" }, words);

function limitWords(corpus) {
  const [all, quoted] = [postsIn(corpus.posts), corpus.posts.filter((post) => post.text !== undefined).length];
  return [
    corpus.sample_every > 1 && `Counts are of a sample of one post in ${figure(corpus.sample_every)}.`,
    corpus.is_tallied
      ? "An earlier version of Knockon made these results. It kept only links and a few of their posts, so a post with " +
        "two links can count twice. Run the experiment again for what happened and for every post."
      : `Search covers the ${counted(all, "post")} in which something was found.`,
    quoted < all &&
      !corpus.is_tallied &&
      `This page has the words of ${figure(quoted)} of them: lifelines first, and each finding’s surest posts. ` +
        "The others are in every count, but search finds them only by place and type.",
    "Handles, phone numbers and addresses are masked.",
  ]
    .filter(Boolean)
    .join(" ");
}
