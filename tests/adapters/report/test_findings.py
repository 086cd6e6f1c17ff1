"""The report's findings, in its file and in headless Chromium."""

import json

import pytest
from playwright.sync_api import expect

from knockon.adapters.report import findings
from knockon.adapters.report.coasts import map_around
from knockon.adapters.report.writing import write_report
from knockon.models.reader import measured
from knockon.models.tweets.place_labels import place_label
from tests.adapters.report.flood import FLOOD_POSTS
from tests.adapters.report.sample import MARKUP
from tests.adapters.report.test_writing import block, sections
from tests.released.archive import unpack

expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def listed(page, which):
    return page.locator(f".{which} button > :first-child")


def choose(page, which, name):
    page.locator(f".{which} button").filter(has=page.get_by_text(name, exact=True)).click()


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("Katy, TX, US", "Katy, Texas"),
        ("Ambattur, IN", "Ambattur, India"),
        ("Gary, IN, US", "Gary, Indiana"),
        ("Texas", "Texas"),
        ("Here, there", "Here, there"),
    ],
)
def test_a_place_is_named_in_words(name, label):
    assert place_label(name) == label


def test_the_file_opens_on_the_disaster_and_holds_no_personal_detail(flood_report):
    text, held = flood_report.read_text("utf-8"), block(flood_report, "findings-0")
    assert sections(flood_report) == ["findings", "run"]
    assert "1 May to 3 May 2030" in text and "Nothing was collected from 1 May 11:00 to 3 May 06:00 UTC" in text
    assert "<b>29</b>posts" in text and "<b>1</b>training or test post" in text
    assert "mail [email]" in text and "ann@example.org" not in text
    for secret in ("1204", "555-0142", "ann_b", "javascript:", "another coast"):
        assert secret not in json.dumps(held["posts"])
    sure = held["classifiers"][0]["how_sure"]
    assert f"never saw, {measured.LINK_PRECISION:.0%} of the links" in sure
    assert "40 of 50 links were right" in sure and "1 of 9" not in sure


def test_far_reports_do_not_stretch_the_map():
    places = [(29.8, -95.4, 70), (28, -97, 10), (34, -118, 10), (32, 35, 10)]
    drawn = map_around([dict(zip(("latitude", "longitude", "reports"), place, strict=True)) for place in places])
    (west, _), (east, _) = drawn["view"]
    assert -100 < west < -97 and -95.4 < east < -92
    assert "Corpus Christi" in [name for name, *_ in drawn["towns"]] and drawn["sheets"][-1]["states"]


def test_search_and_filters(visit, flood_report):
    page = visit(flood_report)
    types, search = listed(page, "happened"), page.get_by_label("Search posts, things and places")
    expect(types).to_have_text(["power outage", "road closure", "water outage", "flood"])
    expect(page.locator(".happened button > b")).to_have_text(["2", "1", "1", str(FLOOD_POSTS)])
    expect(listed(page, "caused")).to_contain_text(["flood → power outage", "cyclone Ada →", "cyclone Bo →"])
    for words, found in [
        ("road", ["road closure"]),
        ("mill BRIDGE", ["road closure"]),
        ("india", ["water outage"]),
        ("houston", ["power outage", "flood"]),
        ("volcano", []),
    ]:
        search.fill(words)
        expect(types).to_have_text(found)
    expect(page.locator(".about")).to_contain_text("No post matches")
    expect(page.locator(".map .note")).to_contain_text("0 of 0 posts")

    page.get_by_role("button", name="Clear").click()
    page.locator("[name=what]").select_option(label="Lifelines: all")
    page.locator("[name=from]").fill("2030-05-03")
    expect(page.locator(".standings button")).to_have_text(["Reported: 3 posts", "Expected: 1 post"])
    page.locator("[name=place]").select_option(label="Austin, Texas")
    expect(page.locator(".posts blockquote p")).to_have_text([f"Mill Bridge is shut {MARKUP}"])
    assert page.locator("img").count() == 0


def test_every_post_is_cited(visit, flood_report):
    page = visit(flood_report)
    quotes = page.locator(".posts blockquote p")
    choose(page, "happened", "power outage")
    expect(quotes).to_have_text(["Flood cut power to 4,000 customers", "Dark at [address], call [phone] [user]"])
    expect(page.locator(".posts cite").first).to_contain_text("1 May 2030, 06:00 UTC · Houston, Texas")
    expect(page.locator(".posts a")).to_have_attribute("href", "https://example.org/p1")
    expect(page.locator(".figures p")).to_have_text(["customers: 4,000 (1 May)"])

    choose(page, "caused", "flood → power outage")
    expect(page.locator(".standings button")).to_have_text(["Stated: 1 post", "Implied: 1 post"])
    choose(page, "caused", "rain → flood → power outage in Houston, Texas")
    page.get_by_role("button", name="flood → power outage: 1 post").first.click()
    expect(quotes).to_have_text(["Flood cut power to 4,000 customers"])

    choose(page, "happened", "flood")
    seen = set()
    for span in ("1 to 10", "11 to 20", "21 to 23"):
        if seen:
            page.get_by_role("button", name="Next").click()
        expect(page.locator(".pages .note")).to_have_text(f"{span} of 23 posts.")
        seen.update(quotes.all_text_contents())
    assert len(seen) == FLOOD_POSTS
    expect(page.get_by_role("button", name="Next")).to_be_disabled()


def test_the_charts_follow_the_choice_and_the_map_keeps_its_view(visit, flood_report):
    page = visit(flood_report)
    expect(page.locator(".timeline .note")).to_contain_text("Each bar is 6 hours")
    expect(page.locator(".column title")).to_contain_text(["24 posts, of 90 collected", "3 posts, of 40 collected"])
    expect(page.locator(".hole text")).to_have_text("nothing collected")
    page.locator(".place").last.hover()
    expect(page.locator(".place:hover title")).to_contain_text("Houston, Texas: 24 posts")

    opening = page.locator(".base").get_attribute("transform")
    page.locator(".map .picture").press("ArrowLeft")
    moved = page.locator(".base").get_attribute("transform")
    page.locator(".web .event").filter(has_text="power outage").click()
    expect(page.locator(".column title")).to_contain_text(["1 post, of 90", "1 post, of 40"])
    expect(page.locator(".map .note")).to_contain_text("2 of 2 posts")
    assert opening != moved == page.locator(".base").get_attribute("transform")


def test_the_address_holds_the_choices(visit, flood_report):
    page = visit(flood_report)
    page.get_by_label("Search posts, things and places").press_sequentially("houston")
    choose(page, "happened", "power outage")
    page.get_by_role("link", name="Run", exact=True).click()
    sent = visit(flood_report, f"#{page.url.partition('#')[2]}")
    page.reload()
    for one in (sent, page):
        expect(one.locator(".chosen h3").first).to_have_text("power outage bayou · “houston”")
        expect(one.locator("[name=q]")).to_have_value("houston")
    for title in ("power outage bayou · “houston”", "Everything found bayou · “houston”", "Everything found bayou"):
        page.go_back()
        expect(page.locator(".chosen h3").first).to_have_text(title)

    stale = visit(flood_report, "#findings?corpus=gone&link=a&from=soon&page=-4&by=x")
    expect(stale.locator(".about")).to_contain_text("No post matches")


def test_a_freshly_opened_page_prints_every_part(visit, flood_report, report):
    page = visit(flood_report, viewport={"width": 720, "height": 200})
    page.emulate_media(media="print")
    for part in (".chosen-posts rect", ".place", ".posts blockquote", ".web .event", ".caused button"):
        expect(page.locator(part).first).to_be_visible()
    cut_off = "lists => lists.filter(list => list.scrollHeight > list.clientHeight + 1).length"
    assert page.locator(".lists .choices, .web .canvas").evaluate_all(cut_off) == 0
    assert page.evaluate("scrollY") == 0

    page = visit(report, viewport={"width": 720, "height": 200})
    expect(page.locator("[data-draw]:not([data-drawn])")).to_have_count(0)


def test_on_a_phone_a_tap_shows_its_result_and_a_swipe_scrolls(visit, flood_report):
    page = visit(flood_report, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".happened button").first.tap()
    expect(page.locator(".chosen h3").first).to_contain_text("power outage")
    expect(page.locator(".standings")).to_be_in_viewport()

    touch = page.context.new_cdp_session(page)
    for chart in (".timeline .picture", ".map .picture"):
        page.locator(chart).evaluate("chart => chart.scrollIntoView({ block: 'center' })")
        before = page.evaluate("scrollY")
        for kind, y in [("touchStart", 420), *(("touchMove", y) for y in range(400, 260, -20))]:
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 180, "y": y}]})
        page.wait_for_function("before => scrollY > before + 50", arg=before)
        touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})


def test_the_cap_spares_lifelines_keeps_the_counts_and_says_so(visit, flood_workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(findings, "MAX_QUOTED_POSTS", 5)
    page = visit(write_report(flood_workspace, "study", tmp_path / "cut.html"), "#findings?group=lifeline")
    expect(page.locator(".limits")).to_contain_text(
        "28 posts in which something was found. This page has the words of 5"
    )
    expect(page.locator(".pages .note")).to_have_text("1 to 4 of 4 posts.")
    page.locator("[name=what]").select_option(label="flood")
    expect(page.locator(".standings")).to_have_text("Reported: 23 posts")
    expect(page.locator(".pages .note")).to_contain_text("23 more are counted")


def test_the_first_release_s_workspace_shows_its_cascades(visit, tmp_path):
    page = visit(write_report(unpack(tmp_path), "study", tmp_path / "old.html"))
    expect(page.locator(".limits")).to_contain_text("An earlier version")
    expect(page.locator(".sure")).to_contain_text("has not been measured")
    choose(page, "caused", "flooding → damage")
    expect(page.locator(".posts blockquote")).to_have_count(2)
    expect(page.locator(".chosen-posts rect").first).to_be_visible()
