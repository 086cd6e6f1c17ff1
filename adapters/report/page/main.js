// Draws the parts from the top down, so that the first shows at once and all are there when the page is printed.

const DRAWERS = { findings: drawFindings, explorer: drawExplorer, board: drawBoard, curves: drawCurves };

async function drawPart(part) {
  try {
    await DRAWERS[part.dataset.draw](part);
    part.dataset.drawn = "";
  } catch (error) {
    part.prepend(html("p", { class: "alert" }, `This part could not be drawn: ${error.message}`));
    reportError(error);
  }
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

keepChoicesInLinks();
for (const part of document.querySelectorAll("[data-draw]")) {
  await drawPart(part);
  // The parts above the address's section have pushed it down.
  if (part.dataset.draw !== "curves") scrollToAddress();
}
