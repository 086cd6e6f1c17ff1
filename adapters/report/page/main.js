// Draws each part when it comes near the screen, so that the page opens at once however much it holds.

const DRAWERS = { explorer: drawExplorer, board: drawBoard, curves: drawCurves, cascades: drawCascades };

async function drawPart(part) {
  try {
    await DRAWERS[part.dataset.draw](part);
    part.dataset.drawn = "";
  } catch (error) {
    part.prepend(html("p", { class: "alert" }, `This part could not be drawn: ${error.message}`));
    throw error;
  }
}

const nearby = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearby.unobserve(target);
      drawPart(target);
    }
  },
  { rootMargin: "200px" },
);
for (const part of document.querySelectorAll("[data-draw]")) {
  // A board's height depends on its rows, and a jump to a later section must not land short.
  if (part.dataset.draw === "board") drawPart(part);
  else nearby.observe(part);
}

const reading = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      document.querySelector(`nav [href="#${target.id}"]`).setAttribute("aria-current", isIntersecting);
    }
  },
  { rootMargin: "-30% 0px -70%" },
);
for (const section of document.querySelectorAll("section")) reading.observe(section);
