// The chosen posts over time, above the volume of all posts. A hole in the collection is shaded, and is no zero.

const STRAY_SHARE = 0.01;
const LEAST_BAR_PIXELS = 4;
const LEAST_WIDTH = 160;
const TIMELINE = { height: 300, left: 38, chosen: [22, 176], volume: [212, 276] };

const isHole = (gap) => gap.kind === "hole";

function spanWords(seconds) {
  if (seconds % DAY === 0 && seconds > DAY) return counted(seconds / DAY, "day");
  return seconds < HOUR ? counted(Math.round(seconds / 60), "minute") : counted(+(seconds / HOUR).toFixed(1), "hour");
}

// The first and last of the [time, count] pairs, less strays where those would stretch the span to over twice.
function mainSpan(counts) {
  const sorted = counts.toSorted(([a], [b]) => a - b);
  let total = 0;
  const running = sorted.map(([, count]) => (total += count));
  const [first, last] = [STRAY_SHARE, 1 - STRAY_SHARE].map(
    (share) => sorted[running.findIndex((sum) => sum >= share * total)][0],
  );
  const whole = [sorted[0][0], sorted.at(-1)[0]];
  return whole[1] - whole[0] > 2 * (last - first + DAY) ? [first, last] : whole;
}

// A whole number of windows, which is a whole number of days or divides one where it can.
function barLength(window, least) {
  const days = Math.ceil(least / DAY);
  const tidy = [1, 2, 3, 6, 12, 24 * days].map((hours) => hours * HOUR);
  const whole = Math.max(Math.ceil(least / window), 1) * window;
  return whole === window ? window : (tidy.find((length) => length >= least && length % window === 0) ?? whole);
}

class Timeline {
  constructor(card, onPick) {
    Object.assign(this, { onPick, picture: card.querySelector(".picture"), note: card.querySelector(".note") });
    new ResizeObserver(() => this.corpus && this.picture.clientWidth !== this.width && this.draw()).observe(card);
  }

  show(corpus, posts, { from, to }) {
    Object.assign(this, { corpus, posts, from: dayStart(from), to: dayStart(to) + DAY - 1 });
    this.draw();
  }

  draw() {
    const { corpus, posts } = this;
    this.width = this.picture.clientWidth;
    const width = Math.max(this.width, LEAST_WIDTH);
    const timed = posts.filter((post) => post.time !== null).map((post) => [post.time, post.count]);
    if (!timed.length || !corpus.volume.length) {
      fill(this.picture);
      this.note.textContent = posts.length ? "None of these posts has a time." : "There are no posts to draw.";
      return;
    }
    const spans = [mainSpan(corpus.volume), mainSpan(timed)].flat();
    const first = Math.max(Math.min(...spans), this.from || -Infinity);
    const last = Math.min(Math.max(...spans), this.to || Infinity);
    const window = corpus.window_hours * HOUR;
    const length = barLength(window, ((last - first) * LEAST_BAR_PIXELS) / (width - TIMELINE.left));
    const origin = DAY % window === 0 ? 0 : corpus.volume[0][0];
    const start = origin + Math.floor((first - origin) / length) * length;
    const bars = Math.floor((last - start) / length) + 1;
    const end = start + bars * length;
    const x = (time) =>
      TIMELINE.left + ((width - TIMELINE.left) * (Math.min(Math.max(time, start), end) - start)) / (end - start);
    const [chosen, volume] = [timed, corpus.volume].map((counts) => {
      const sums = Array(bars).fill(0);
      for (const [time, count] of counts)
        if (time >= start && time < end) sums[Math.floor((time - start) / length)] += count;
      return sums;
    });
    const gaps = corpus.gaps.filter((gap) => gap.end >= start && gap.start < end);
    const column = (_, i) => {
      const [from, to] = [start + i * length, start + (i + 1) * length];
      const title = `From ${timeWords(from)}: ${counted(chosen[i], "post")}, of ${figure(volume[i])} collected`;
      const click = () => this.onPick(isoDay(from), isoDay(to - 1));
      const box = {
        x: x(from),
        width: x(to) - x(from),
        y: TIMELINE.chosen[0],
        height: TIMELINE.volume[1] - TIMELINE.chosen[0],
      };
      return volume[i] + chosen[i] > 0 && svg("rect", { class: "column", ...box, click }, svg("title", {}, title));
    };
    const rules = [...TIMELINE.chosen, ...TIMELINE.volume].map((y) => `M${TIMELINE.left} ${y}H${width}`).join("");
    const edges = (i) => [x(start + i * length), x(start + (i + 1) * length)];
    fill(
      this.picture,
      svg(
        "svg",
        { viewBox: `0 0 ${width} ${TIMELINE.height}`, role: "img", "aria-label": "Posts over time" },
        svg("path", { class: "tick", d: rules }),
        // Over the zero line, and under the bars of a window that a hole cuts short.
        gaps.filter(isHole).map((gap) => gapShape(gap, x)),
        timePanel("chosen", "These posts", chosen, edges),
        timePanel("volume", "All posts collected", volume, edges),
        timeTicks(start, end, x),
        chosen.map(column),
        gaps.filter((gap) => !isHole(gap)).map((gap) => gapShape(gap, x)),
      ),
    );
    const [all, dated] = [postsIn(posts), timed.reduce((sum, [, count]) => sum + count, 0)];
    const outside = dated - chosen.reduce((sum, count) => sum + count, 0);
    this.note.textContent = [
      `Each bar is ${spanWords(length)}, in UTC.`,
      gaps.some(isHole) && "Shaded: nothing was collected, so nothing is known.",
      !gaps.every(isHole) && "Dashes: a source starts or ends.",
      all > dated && `With no time: ${counted(all - dated, "post")}.`,
      outside > 0 && `Far outside these dates: ${counted(outside, "post")}.`,
    ]
      .filter(Boolean)
      .join(" ");
  }
}

function timePanel(name, title, counts, edges) {
  const [top, bottom] = TIMELINE[name];
  const most = Math.max(...counts, 1);
  const bar = (count, i) => {
    const [left, right] = edges(i);
    const height = Math.max(((bottom - top) * count) / most, 1);
    return (
      count > 0 && svg("rect", { x: left + 0.4, width: Math.max(right - left - 0.8, 0.8), y: bottom - height, height })
    );
  };
  const label = (y, count) => svg("text", { x: TIMELINE.left - 5, y: y + 4, "text-anchor": "end" }, figure(count));
  return svg(
    "g",
    { class: `${name}-posts` },
    svg("text", { x: TIMELINE.left, y: top - 8 }, title),
    label(top, most),
    label(bottom, 0),
    counts.map(bar),
  );
}

function timeTicks(start, end, x) {
  const least = ((end - start) * 58) / (x(end) - x(start));
  const step = [1, 3, 6, 12].map((hours) => hours * HOUR).find((one) => one >= least) ?? Math.ceil(least / DAY) * DAY;
  const unit = Math.min(step, DAY);
  const ticks = [];
  for (let time = Math.ceil(start / unit) * unit; time < end && x(time) < x(end) - 18; time += step) {
    const date = end - start > 365 * DAY ? isoDay(time).slice(0, 7) : dayWords(time);
    ticks.push(
      svg("path", { class: "tick", d: `M${x(time)} ${TIMELINE.volume[1]}v4` }),
      svg(
        "text",
        { x: x(time), y: TIMELINE.volume[1] + 17, "text-anchor": "middle" },
        time % DAY ? clockWords(time) : date,
      ),
    );
  }
  return ticks;
}

function gapShape({ kind, start, end }, x) {
  const [top, bottom] = [TIMELINE.chosen[0], TIMELINE.volume[1]];
  if (kind !== "hole") {
    const title = svg("title", {}, `A ${kind}: ${timeWords(start)}`);
    return svg("path", { class: "source", d: `M${x(start)} ${TIMELINE.volume[0]}V${bottom}` }, title);
  }
  const [left, right] = [x(start), x(end)];
  const transform = `translate(${(left + right) / 2 + 4} ${(top + TIMELINE.chosen[1]) / 2}) rotate(-90)`;
  return svg(
    "g",
    { class: "hole" },
    svg("title", {}, `Nothing was collected from ${timeWords(start)} to ${timeWords(end)}`),
    svg("rect", { x: left, width: right - left, y: top, height: bottom - top + 1 }),
    right - left > 14 && svg("text", { transform, "text-anchor": "middle" }, "nothing collected"),
  );
}
