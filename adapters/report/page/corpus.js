// A scored corpus's posts and findings, and which of them a choice leaves. A post with no text stands for `count`.

const HOUR = 3600;
const DAY = 24 * HOUR;

const isoDay = (second) => new Date(second * 1000).toISOString().slice(0, 10);
const dayStart = (day) => Date.parse(day) / 1000;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
function dayWords(second) {
  const date = new Date(second * 1000);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}
const clockWords = (second) => new Date(second * 1000).toISOString().slice(11, 16);
const yearOf = (second) => new Date(second * 1000).getUTCFullYear();
const timeWords = (second) => `${dayWords(second)} ${yearOf(second)}, ${clockWords(second)} UTC`;
const postsIn = (posts) => posts.reduce((sum, post) => sum + post.count, 0);

function addTo(groups, key, item) {
  if (!groups.has(key)) groups.set(key, []);
  groups.get(key).push(item);
}

class Corpus {
  constructor(name, data) {
    Object.assign(this, data, { name });
    for (const finding of this.findings) {
      finding.name = finding.events.join(" → ") + (finding.where ? ` in ${finding.where}` : "");
      finding.words = folded(`${finding.name} ${finding.types?.join(" ") ?? ""}`);
      finding.types ??= finding.path.split(" → ").map((event) => event.split(" ")[0]);
    }
    this.posts = data.posts.map(([time, place, count, claims, text, url, things]) => ({
      time,
      place: this.places[place],
      count,
      claims,
      text,
      url,
      things,
    }));
    this.hasTypes = this.findings.some((finding) => finding.sort === "type");
  }

  // For each finding of the classifier, its posts that pass the filters, by what they say of it.
  filter(classifier, { q = "", place, from, to }) {
    const wanted = searchWords(q);
    const [start, end] = [dayStart(from) || -Infinity, dayStart(to) + DAY || Infinity];
    const isTimed = start > -Infinity || end < Infinity;
    const found = new Map();
    for (const post of this.posts) {
      if (place && post.place?.place !== place) continue;
      if (isTimed && (post.time === null || post.time < start || post.time >= end)) continue;
      if (wanted.length) post.words ??= folded(`${post.text ?? ""} ${post.place?.label ?? ""}`);
      const lacking = wanted.filter((word) => !post.words.includes(word));
      for (const [number, standing] of post.claims) {
        const finding = this.findings[number];
        if ((finding.classifier_id ?? classifier) !== classifier) continue;
        if (!lacking.every((word) => finding.words.includes(word))) continue;
        if (!found.has(finding)) found.set(finding, new Map());
        addTo(found.get(finding), standing, post);
      }
    }
    return found;
  }
}

// The posts of several findings by standing, each post once.
function postsByStanding(found, findings) {
  const groups = new Map();
  for (const finding of findings) {
    for (const [standing, posts] of found.get(finding) ?? []) {
      if (!groups.has(standing)) groups.set(standing, new Set());
      for (const post of posts) groups.get(standing).add(post);
    }
  }
  return groups;
}
