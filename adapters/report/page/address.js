// Every choice lives in the address, as #section?name=value, so that reloading, Back and a sent link all keep it.

const addressListeners = [];
let hasReaderMoved = false;

function readAddress(hash = location.hash) {
  const [, section, query] = hash.match(/^#?([^?]*)\??(.*)$/);
  return { section, choices: Object.fromEntries(new URLSearchParams(query)) };
}

// An empty value takes a choice away. Typing replaces the last address, so that Back does not undo letter by letter.
function choose(section, changes, { replace = false } = {}) {
  const query = new URLSearchParams(Object.entries({ ...readAddress().choices, ...changes }).filter(([, v]) => v));
  const hash = `#${section}${query.size ? "?" : ""}${query}`;
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
  return tellListeners();
}

const tellListeners = () => Promise.all(addressListeners.map((listener) => listener(readAddress().choices)));

function followAddress(listener) {
  addressListeners.push(listener);
  return listener(readAddress().choices);
}

function scrollToAddress() {
  const { section, choices } = readAddress();
  const target = document.getElementById(section);
  const hasChoices = Object.keys(choices).length > 0;
  if (!hasReaderMoved) ((hasChoices && target?.querySelector(".filters")) || target)?.scrollIntoView();
}

function keepChoicesInLinks() {
  addEventListener("popstate", tellListeners);
  for (const name of ["wheel", "pointerdown", "keydown"]) addEventListener(name, () => (hasReaderMoved = true));
  for (const link of document.querySelectorAll("a[href^='#']:not([href*='?'])")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const target = document.getElementById(link.hash.slice(1));
      choose(target.id, {});
      target.tabIndex = -1;
      target.focus({ preventScroll: true });
      target.scrollIntoView();
    });
  }
}
