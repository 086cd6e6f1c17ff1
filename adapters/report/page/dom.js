// Elements are built from nodes and never from markup, so no text can become any.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const figure = (number) => number.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const distinct = (values) => [...new Set(values)];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchWords = (query) => folded(query).match(/[^\s→]+/g) ?? [];
const keyOf = (...parts) => JSON.stringify(parts);
const eventsOf = (links) => distinct(links.flatMap((link) => [link.cause, link.effect]));
const linkWords = (link) => `${link.cause} → ${link.effect}`;
const linkLabel = (link) =>
  html("span", {}, html("bdi", {}, link.cause), html("span", { class: "arrow" }, " → "), html("bdi", {}, link.effect));

const offerByNumber = (select, names) => select.replaceChildren(...names.map((name, i) => new Option(name, i)));
const button = (click, attributes, ...words) => html("button", { type: "button", click, ...attributes }, words);

// On a narrow screen, what a tap opens lies below the list that was tapped.
function bringIntoView(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.6) element.scrollIntoView();
}

const listItems = (items) => items.map((item) => html("li", {}, item));

// Keeps the choice where it is still on offer.
function offer(select, labels) {
  const chosen = select.value;
  select.replaceChildren(...labels.map((label) => new Option(label, label)));
  if (labels.includes(chosen)) select.value = chosen;
}

function unpackText(name) {
  const encoded = atob(document.getElementById(`block-${name}`).textContent);
  const bytes = new Uint8Array(encoded.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = encoded.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const unpack = async (name) => JSON.parse(await unpackText(name));

let plotly;
// The page's policy lets it run by its hash.
const usePlotly = () => (plotly ??= unpackText("plotly").then((js) => document.head.append(html("script", {}, js))));

// Makes many items one stop for the Tab key, within which the arrow keys move.
function roveAmong(container, selector) {
  const items = () => [...container.querySelectorAll(selector)];
  container.addEventListener("focusin", ({ target }) => {
    if (target.matches(selector)) for (const item of items()) item.tabIndex = item === target ? 0 : -1;
  });
  container.addEventListener("keydown", (event) => {
    const all = items();
    const at = all.indexOf(event.target);
    const moves = {
      ArrowDown: at + 1,
      ArrowRight: at + 1,
      ArrowUp: at - 1,
      ArrowLeft: at - 1,
      Home: 0,
      End: all.length - 1,
    };
    if (at < 0 || !(event.key in moves)) return;
    event.preventDefault();
    all[moves[event.key]]?.focus();
  });
}
