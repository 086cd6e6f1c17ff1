"""Times how long a report takes to open in headless Chromium, and then to search its posts or draw a large graph."""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

_DRAWN_AT = """() => new MutationObserver(() => (window.drawnAt ??= document.querySelector("section[data-drawn]") &&
    performance.now())).observe(document, { subtree: true, attributeFilter: ["data-drawn"] })"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("--search", default="", help="words to find in the posts, or the large graph's pair")
    options = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for _ in range(3):
            page = browser.new_page(offline=True)
            page.add_init_script(f"({_DRAWN_AT})()")
            page.goto(options.report.resolve().as_uri())
            seconds = page.wait_for_function("() => window.drawnAt").json_value() / 1000
            print(f"first section: {seconds:.2f} s, {_processor_seconds(page):.2f} s of the page's CPU")

        if page.locator("#findings").count():
            before = _processor_seconds(page)
            page.get_by_label("Search posts, things and places").fill(options.search)
            found = page.locator(".standings").text_content()
            print(f"search: {found}, {_processor_seconds(page) - before:.2f} s of the page's CPU")
        if not page.locator("#explorer").count():
            return
        page.get_by_label("Search causes and effects").fill(options.search)
        page.keyboard.press("Enter")
        page.wait_for_timeout(1000)
        chooser = page.get_by_label("Model", exact=True)
        chooser.select_option(index=chooser.locator("option").count() - 1)
        before = _processor_seconds(page)
        page.get_by_label("Links shown").first.press("End")
        print(f"{page.inner_text('output')}: {_processor_seconds(page) - before:.2f} s of the page's CPU")


def _processor_seconds(page):
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    return next(m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "ProcessTime")


if __name__ == "__main__":
    main()
