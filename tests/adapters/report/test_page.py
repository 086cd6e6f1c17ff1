"""The report in headless Chromium."""

import re
from itertools import combinations

from playwright.sync_api import expect

from tests.adapters.report.sample import FORMULA, LINK, MARKUP, QUOTE, TANGLE

expect.set_options(timeout=30_000)

_MIDDLE = """line => {
    const { x, y } = line.getPointAtLength(line.getTotalLength() / 2).matrixTransform(line.getScreenCTM());
    return [x, y];
}"""
_BOXES = """events => events.map(event => {
    const { left, right, top, bottom } = event.querySelector("rect").getBoundingClientRect();
    return { name: event.querySelector("title").textContent, left, right, top, bottom };
})"""

_HIDDEN_LINKS = """canvas => {
    const boxes = [...canvas.querySelectorAll(".event rect")].map(rect => rect.getBoundingClientRect());
    const isCovered = ({ x, y }) =>
        boxes.some(b => b.left + 1 < x && x < b.right - 1 && b.top + 1 < y && y < b.bottom - 1);
    return [...canvas.querySelectorAll(".line")].filter(line => {
        const [length, toScreen] = [line.getTotalLength(), line.getScreenCTM()];
        const points = Array.from({ length: 40 }, (_, i) => line.getPointAtLength(length * i / 39));
        return points.some(point => isCovered(point.matrixTransform(toScreen)));
    }).map(line => line.parentNode.textContent);
}"""


def pick_pair(page, words):
    page.get_by_label("Search causes and effects").fill(words)
    expect(page.locator("#explorer .found")).to_have_text("1 pair found")
    page.locator("#explorer .finder button").click()
    expect(page.locator("#explorer .heading h3")).to_contain_text(words, ignore_case=True)


def link(page, cause, effect):
    return page.locator(".canvas .link").filter(has_text=f"{cause} → {effect}:")


def click_link(page, cause, effect):
    line = link(page, cause, effect).locator(".line")
    line.evaluate("line => line.scrollIntoView({ block: 'center' })")
    page.mouse.click(*line.evaluate(_MIDDLE))


def drawn(page, selector):
    page.locator(selector).scroll_into_view_if_needed()
    page.wait_for_selector(f"{selector}[data-drawn]")
    return page.locator(selector)


def test_search_pick_a_graph_click_an_edge_and_compare(page):
    pick_pair(page, "smog")
    pick_pair(page, "OUTAGE")
    inspector = page.locator("#explorer .inspector")
    expect(page.locator("#explorer .event title")).to_have_text(["rain", "flood", "cloud", "outage"])

    click_link(page, "rain", "flood")
    for words in ("Stated in 4 chains by", "Supported", "reading “rain” as “rainfall”", QUOTE, "Chapter 2"):
        expect(inspector).to_contain_text(words)
    expect(inspector.locator(".chips li")).to_have_text(["ash", "elm"])
    click_link(page, "cloud", "outage")
    expect(inspector).to_contain_text("No model stated this link")

    # Verdicts differ in more than colour, and support shows as width.
    style = "line => [getComputedStyle(line).strokeDasharray, parseFloat(getComputedStyle(line).strokeWidth)]"
    links = [link(page, *ends) for ends in (("rain", "flood"), ("flood", "cloud"), ("cloud", "outage"))]
    dashes, widths = zip(*(one.locator(".line").evaluate(style) for one in links), strict=True)
    assert len(set(dashes)) == 3 and widths[0] > widths[1]
    assert [one.locator(".mark").all_text_contents() for one in links] == [["✓"], ["✕"], []]

    page.get_by_role("button", name="Side by side").click()
    expect(page.locator(".event.shared title")).to_have_text(["flood", "Flood"])
    click_link(page, "Flood", "outage")
    expect(inspector).to_contain_text("the reference has no path between them")
    pick_pair(page, "smog")
    expect(page.locator("#explorer .canvas").last).to_have_text(f"This model has no graph of this pair. {MARKUP}")


def test_a_stale_graph_is_marked_though_its_set_up_is_current(page):
    models = page.get_by_label("Model", exact=True).locator("option")
    pick_pair(page, "outage")
    expect(models).to_have_text(["ash", "elm (stale)"])
    pick_pair(page, "smog")
    expect(models).to_have_text(["ash", "elm (no graph)"])


def test_the_keyboard_alone_reaches_the_evidence(page):
    page.get_by_label("Search causes and effects").focus()
    page.keyboard.type("rain")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    for _ in range(10):
        page.keyboard.press("Tab")
        if page.locator(".event:focus").count():
            break
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#explorer .inspector")).to_contain_text("Chapter 2")


def test_a_large_cyclic_graph_runs_from_cause_to_effect_with_no_overlap(page):
    pick_pair(page, "smog")
    expect(page.locator("#explorer output").first).to_have_text(re.compile(rf"^\d\d of {len(TANGLE)} links"))
    expect(page.locator("#explorer .event.end")).to_have_count(2)
    page.locator("#explorer").get_by_label("Links shown").first.press("End")
    expect(page.locator("#explorer .canvas .link")).to_have_count(len(TANGLE))

    boxes = {box["name"]: box for box in page.locator("#explorer .event").evaluate_all(_BOXES)}
    assert len(boxes) == 170
    sides = (("left", "right"), ("top", "bottom"))
    for a, b in combinations(boxes.values(), 2):
        assert any(a[far] < b[near] or b[far] < a[near] for near, far in sides), (a, b)
    assert page.locator("#explorer .canvas").first.evaluate(_HIDDEN_LINKS) == []
    cause, effect = boxes.pop("smog"), boxes.pop("asthma")
    assert any(all(cause[far] < box[near] < effect[near] for box in boxes.values()) for near, far in sides)


def test_every_part_draws_and_users_text_stays_text(page):
    pick_pair(page, "drop table")
    click_link(page, MARKUP, FORMULA)
    expect(page.locator("#explorer .inspector h4")).to_have_text(f"{MARKUP} → {FORMULA}")
    expect(page.locator("#run tbody tr").first.locator("td").last).to_have_text(MARKUP)
    expect(page.locator("[data-block=scores] tbody tr")).to_contain_text([f"{LINK}cast0.8000.750 to 0.850"])
    expect(page.locator("[data-block=ablations] tbody tr")).to_contain_text(["−0.100−0.150 to −0.050"])

    curves = drawn(page, "[data-draw=curves]")
    expect(curves.locator("figure:visible h3")).to_have_text(["Precision and recall", "Training loss", "Validation"])
    curves.locator(".point").first.hover(force=True)
    expect(curves.locator(".hovertext")).to_contain_text(LINK)

    expect(page.locator("[data-block=scores] .note")).to_contain_text("the corpus “storm”")
    assert page.locator("img, a[href=x], .chart a").count() == 0

    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
