// What the chosen posts say: since when, of which things and figures, and the posts themselves, a page at a time.

const POSTS_A_PAGE = 10;
const THINGS_SHOWN = 12;
const UNITS_SHOWN = 3;

function sinceWords(posts, corpus) {
  const first = posts.reduce((least, post) => Math.min(least, post.time ?? Infinity), Infinity);
  if (first === Infinity) return "";
  const follows = (gap) => gap.kind === "hole" && gap.end <= first && first - gap.end < DAY;
  const doubt = corpus.gaps.some(follows) ? ", just after a hole in the collection, so it may have begun earlier" : "";
  return `First collected ${timeWords(first)}${doubt}. `;
}

function typeWords({ trend, trend_hours, trend_low, trend_high, authors, elsewhere }) {
  const ratio = trend_high !== undefined && `${trend_low.toFixed(1)} to ${trend_high.toFixed(1)}`;
  return [
    authors && `From ${counted(authors, "author")}. `,
    trend in TREND_MARKS && ratio
      ? `It is ${trend}: its share of posts in the last ${spanWords(trend_hours * HOUR)} is ${ratio} times that ` +
        "of the span before (95% interval). "
      : "Too few posts for a trend. ",
    elsewhere > 0 && `Not counted: ${counted(elsewhere, "post")} about another region or storm.`,
  ];
}

const commonestFirst = (groups) => [...groups.values()].sort((a, b) => b.length - a.length);

function particulars(finding, posts, search) {
  const said = posts.flatMap(({ things = [], time }) =>
    things.filter(([of]) => of === finding.finding).map(([, thing, amount, unit]) => ({ thing, amount, unit, time })),
  );
  const hasFigure = (one) => one.amount !== null && one.unit !== null;
  const named = said.filter((one) => !hasFigure(one));
  const things = commonestFirst(Map.groupBy(named, (one) => folded(one.thing)));
  const units = commonestFirst(Map.groupBy(said.filter(hasFigure), (one) => one.unit));
  const chip = (same) =>
    button(() => search(same[0].thing), {}, same[0].thing, same.length > 1 && html("b", {}, ` ${figure(same.length)}`));
  const more = (all, shown) => all.length > shown && html("span", { class: "quiet" }, `and ${all.length - shown} more`);
  return [
    things.length > 0 &&
      html(
        "p",
        { class: "things" },
        "To whom or what:",
        things.slice(0, THINGS_SHOWN).map(chip),
        more(things, THINGS_SHOWN),
      ),
    units.length > 0 &&
      html(
        "div",
        { class: "figures" },
        "Figures as stated, never added up:",
        units
          .slice(0, UNITS_SHOWN)
          .map((same) =>
            html(
              "p",
              {},
              html("b", {}, `${same[0].unit === "not stated" ? "no unit" : same[0].unit}: `),
              rangesByDay(same),
            ),
          ),
        more(units, UNITS_SHOWN),
      ),
  ];
}

function rangesByDay(stated) {
  const inOrder = stated.toSorted((a, b) => a.time - b.time);
  return [...Map.groupBy(inOrder, ({ time }) => (time === null ? "no date" : dayWords(time)))]
    .map(([day, own]) => {
      const amounts = own.map((one) => one.amount).sort((a, b) => a - b);
      return `${distinct([amounts[0], amounts.at(-1)])
        .map(figure)
        .join(" to ")} (${day})`.replaceAll(" ", "\u00a0");
    })
    .join(", ");
}

class PostList {
  constructor(card, onTurn) {
    this.card = card;
    this.turners = [...card.querySelectorAll("[data-turn]")];
    for (const turner of this.turners) {
      turner.addEventListener("click", async () => {
        await onTurn(String(this.page + Number(turner.dataset.turn)));
        bringIntoView(card);
      });
    }
  }

  show(corpus, posts, { order, page }) {
    const quoted = posts.filter((post) => post.text !== undefined);
    const sign = { earliest: 1, latest: -1 }[order];
    if (sign) quoted.sort((a, b) => (a.time === null) - (b.time === null) || sign * (a.time - b.time));
    const pages = Math.max(Math.ceil(quoted.length / POSTS_A_PAGE), 1);
    this.page = Math.min(Math.max(parseInt(page) || 1, 1), pages);
    const start = (this.page - 1) * POSTS_A_PAGE;
    const shown = quoted.slice(start, start + POSTS_A_PAGE);
    fill(this.card.querySelector("ol"), listItems(shown.map((post) => citation(corpus, post))));
    const unquoted = postsIn(posts) - quoted.length;
    this.card.querySelector(".pages .note").textContent =
      (shown.length
        ? `${figure(start + 1)} to ${figure(start + shown.length)} of ${counted(quoted.length, "post")}. `
        : "") + (unquoted ? `${figure(unquoted)} more are counted, but their words are not in this page.` : "");
    this.card.hidden = posts.length === 0;
    this.turners[0].disabled = this.page === 1;
    this.turners[1].disabled = this.page === pages;
  }
}

function citation(corpus, { text, time, place, url, claims }) {
  const reads = claims
    .map(([number, standing]) => [corpus.findings[number], standing])
    .filter(([finding]) => finding.sort === "type")
    .map(([finding, standing]) => (standing === "reported" ? finding.name : `${finding.name} (${standing})`));
  const facts = [time === null ? "No time" : timeWords(time), place?.label, reads.join(", ")];
  const original = url && [" · ", html("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, "Original")];
  return html("blockquote", {}, html("p", {}, text), html("cite", {}, facts.filter(Boolean).join(" · "), original));
}
