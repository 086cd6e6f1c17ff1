"""The graph explorer in headless Chromium, on graphs with the faults that paper mode keeps."""

import re

import pytest
from playwright.sync_api import expect
from scipy.stats import binomtest

from knockon.adapters.report.writing import write_report
from tests.adapters.report.sample import MARKUP, runs
from tests.adapters.report.test_page import click_link, link
from tests.fakes.results import RUN, add_runs, rows, workspace_with

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
PAIRS = {
    "1": ("High-latitude melt", "Sea level rise"),
    "11": ("Drought", "Famine"),
    "12": ("drought", "famine"),
    "7": ("Famine", "Drought"),
    "9": ("Smog", "Asthma"),
}
FAN = [f"gas {number}" for number in range(9)]
GRAPHS = {
    ("ash", "1"): [("Highlatitude melt", "Runoff", "supported"), ("Runoff", "Sea level rise", "supported")],
    ("elm", "1"): [
        ("High-latitude melt", "runoff", "feedback"),
        ("runoff", "warming", "wrong_sign"),
        ("warming", "Warming", "invalid"),
        ("Warming", " ", "valid"),
        *(("High-latitude melt", gas, "reversed" if gas in FAN[::2] else None) for gas in FAN),
        *((gas, "warming", None) for gas in FAN),
    ],
    ("ash", "11"): [("Drought", "crop losses", "supported"), ("crop losses", "Famine", "supported")],
    ("elm", "11"): [("Drought", "dust", "reversed"), ("dust", "Famine", None)],
    ("ash", "12"): [("drought", "thirst", None), ("thirst", "famine", None)],
    ("ash", "7"): [("Famine", "felling", None), ("felling", "Drought", None)],
}
FAILURES = [("ash", "9", "cut off", False), ("elm", "9", "The server is down.", True), ("elm", "12", "refusal", False)]
# As on a slow machine: nothing more is unpacked until `unpackHeld()`, which ends the newest first.
HOLD_UNPACKING = """() => {
    const [read, held] = [Response.prototype.text, []];
    Response.prototype.text = function () {
        return new Promise(give => held.push(async () => give(await read.call(this))));
    };
    window.unpackHeld = async () => {
        while (held.length) await held.pop()().then(() => new Promise(setTimeout));
        Response.prototype.text = read;
    };
}"""
SHARED = {"dataset": "mine", "method": "chains", "mode": "paper"}


def tables():
    found = {"graph_edges": [], "graph_metrics": [], "link_verdicts": []}
    for (model, pair), links in GRAPHS.items():
        graph = {"graph_id": model + pair, "setup_id": model, "model": model, "pair_id": pair, **SHARED}
        found["graph_metrics"].append(graph | {"edges": len(links), "stale": False, "has_cycle": True})
        for cause, effect, verdict in links:
            ends = graph | {"cause": cause, "effect": effect}
            found["graph_edges"].append(ends | {"support": 1, "models": [model], "origin": "model"})
            is_valid = verdict and verdict in ("supported", "feedback", "valid")
            judged = {"verdict": verdict or "not_verifiable", "is_valid": is_valid, "mentions": 3}
            found["link_verdicts"].append(ends | judged | {"reference": "book", "matcher": "semantic"})
    setups = [(model, model, [model]) for model in ("ash", "elm")]
    return found | {
        "runs": runs(),
        "pairs": rows("pair_id cause effect", *((key, *ends) for key, ends in PAIRS.items()), dataset="mine"),
        "setups": rows("setup_id model members", *setups, method="chains", mode="paper"),
        "pair_failures": rows("setup_id model pair_id reason will_retry", *((f[0], *f) for f in FAILURES), **SHARED),
    }


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_report(workspace_with(tmp_path_factory.mktemp("explorer"), tables()))


def listed(page, words):
    page.get_by_label("Search causes and effects").fill(words)
    return page.locator("#explorer .finder li")


def chosen(page, label="Model"):
    return page.get_by_label(label, exact=True).locator("option:checked")


def test_the_address_holds_the_pair_the_models_and_the_link(page):
    heading, details = page.locator("#explorer .heading h3"), page.locator("#explorer .inspector h4")
    expect(listed(page, "11")).to_have_count(1)
    page.locator("#explorer .finder button").click()
    expect(heading).to_contain_text("mine · 11")
    page.get_by_label("Model", exact=True).select_option(label="ash")
    page.get_by_role("button", name="Side by side").click()
    expect(page.locator("#explorer .pane:visible")).to_have_count(2)
    click_link(page, "Drought", "dust")
    expect(details).to_have_text("Drought → dust")
    page.reload()
    expect(heading).to_contain_text("mine · 11")
    expect(details).to_have_text("Drought → dust")
    expect(chosen(page, "Second model")).to_have_text("elm")
    page.go_back()
    expect(details).to_have_text("ash")
    page.go_back()
    expect(page.locator("#explorer .pane:visible")).to_have_count(1)
    page.go_back()
    expect(chosen(page)).to_have_text("elm")
    page.go_back()
    expect(heading).to_contain_text("High-latitude melt")


def test_an_address_that_names_nothing_opens_the_first_pair(visit, report):
    page = visit(report, "#explorer?pair=x&model=y&beside=y&only=constructor&picked=[1")
    expect(page.locator("#explorer .heading h3")).to_contain_text("High-latitude melt")


def test_each_pair_with_no_graph_is_named_with_its_reason(page):
    table = page.get_by_role("region", name="Pairs with no graph")
    expect(table.locator("tbody tr")).to_have_text(
        [
            re.compile("Smog → Asthma.*elm.*The server is down. The next run tries again."),
            re.compile("Smog → Asthma.*ash.*cut off at the token limit"),
            re.compile("drought → famine.*12.*elm.*refused"),
        ]
    )
    page.get_by_label("Pairs to list").select_option("missing")
    expect(page.locator(".finder li")).to_have_text([re.compile("drought"), re.compile("No model has a graph")])
    page.locator(".finder button").first.click()
    expect(page.locator("#explorer .canvas").first).to_contain_text("The model refused to answer.")
    page.locator(".finder button").last.click()
    expect(page.locator("#explorer .inspector")).to_contain_text("The server is down.")


def test_the_ends_differ_and_a_graphs_faults_are_named(page):
    remarks = page.locator("#explorer .remarks li")
    expect(remarks).to_have_text([re.compile(words) for words in ("marked as the effect", "blank", "drawn 2 times")])
    page.get_by_label("Model", exact=True).select_option(label="ash")
    expect(page.locator("#explorer .event.cause title")).to_have_text("Highlatitude melt")
    expect(remarks).to_have_count(0)
    fill = "boxes => boxes.map(box => getComputedStyle(box).fill)"
    assert len(set(page.locator("#explorer .event rect").evaluate_all(fill))) == 3


def test_each_verdict_has_a_badge_that_opens_its_own_link_and_is_in_the_legend(page):
    words = {"feedback": "↻ Supported, with", "wrong_sign": "± Wrong sign", "invalid": "✕ Invalid", "valid": "✓ Valid"}
    for cause, effect, verdict in (one for one in GRAPHS["elm", "1"] if one[2]):
        badge = link(page, cause, effect).locator(".mark").first
        badge.scroll_into_view_if_needed()
        box = badge.bounding_box()
        page.mouse.click(box["x"] + box["width"] * 0.75, box["y"] + box["height"] / 2)
        expect(page.locator("#explorer .inspector h4")).to_have_text(f"{cause} → {effect}")
        expect(page.locator("#explorer .verdict")).to_contain_text(words.get(verdict, "✕ Reversed"))
        expect(page.locator("#explorer .legend")).to_contain_text(badge.text_content())


def test_the_leaderboards_intervals_follow_from_its_counts(page):
    board = page.locator("#leaderboard")
    for measure, count in (("Accuracy against book (semantic)", 2), ("Links that book supports (semantic)", 2)):
        board.get_by_label("Measure").select_option(measure)
        expect(board.locator(".note")).to_contain_text(measure)
        expect(board.locator("tbody tr")).to_have_count(count)
        wholes = []
        for row in board.locator("tbody tr").all():
            *_, interval, basis = row.locator("td").all_text_contents()
            part, whole = map(int, re.findall(r"\d+", basis))
            expected = binomtest(part, whole).proportion_ci(method="wilson")
            assert [float(end) for end in interval.split(" to ")] == pytest.approx(expected, abs=6e-4)
            wholes.append(whole)
        expect(page.locator(".totals")).to_contain_text(
            f"{sum(wholes)}{'verdicts' if 'Acc' in measure else 'distinct'}"
        )
    page.reload()
    expect(board.get_by_label("Measure")).to_have_value(measure)


def test_side_by_side_takes_two_models_and_finds_twins_in_any_case(page):
    page.get_by_role("button", name="Side by side").click()
    expect(page.get_by_label("Second model").locator("option:disabled")).to_have_text(["elm"])
    expect(page.get_by_label("Model", exact=True).locator("option:disabled")).to_have_text(["ash"])
    shared = page.locator("#explorer .both button")
    expect(shared).to_have_text(["High-latitude melt", "runoff"])
    shared.last.click()
    expect(page.locator("#explorer .event.picked title")).to_have_text(["runoff", "Runoff"])


def test_search(page):
    for words, found in {
        "sea-level": ["High-latitude"],
        "sea levels": ["High-latitude"],
        "famine -> drought": ["^Famine"],
        "droughts → famines": ["mine · 11", "mine · 12"],
        "1": ["High-latitude"],
        "mine/12": ["mine · 12"],
        "dust -> famine": ["In a graph: dust → famine"],
        "???": [],
        "crop loss": ["In a graph: crop losses"],
    }.items():
        expect(listed(page, words)).to_have_text([re.compile(one) for one in found])
    page.locator(".finder button").click()
    expect(page.locator("#explorer .event title")).to_contain_text(["crop losses"])


@pytest.mark.parametrize("keys", [["Enter"], ["ArrowDown", "Enter"]])
def test_keys_that_follow_a_search_at_once_open_what_it_found(page, keys):
    page.evaluate(HOLD_UNPACKING)
    page.get_by_label("Search causes and effects").press_sequentially("felling")
    for key in keys:
        page.keyboard.press(key)
    page.evaluate("unpackHeld()")
    expect(page.locator("#explorer .heading h3")).to_contain_text("mine · 7")
    expect(page.locator(".finder :focus")).to_have_count(1)


def test_a_pair_that_is_slow_to_open_does_not_undo_a_later_choice(page):
    page.evaluate(HOLD_UNPACKING)
    page.locator(".finder button").filter(has_text="mine · 11").click()
    page.locator(".finder button").filter(has_text="mine · 12").click()
    page.evaluate("unpackHeld()")
    expect(page.locator("#explorer .heading h3")).to_contain_text("mine · 12")


def test_choosing_the_open_pair_again_does_not_undo_the_next_click(page):
    page.evaluate(HOLD_UNPACKING)
    page.locator(".finder button[aria-current=true]").click()
    page.locator("#explorer .event.cause").click()
    page.evaluate("unpackHeld()")
    expect(page.locator("#explorer .inspector h4")).to_have_text("High-latitude melt")


def test_no_search_is_offered_before_it_works(browser, report):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page = context.new_page()
        page.goto(report.as_uri())
        expect(page.locator("#explorer h2")).to_be_visible()
        expect(page.locator("#explorer input[type=search]")).to_be_hidden()


def test_a_pair_marked_as_contradicted_opens_on_a_model_that_is(page):
    page.get_by_label("Model", exact=True).select_option(label="ash")
    page.get_by_label("Pairs to list").select_option("contradicted")
    expect(page.locator(".finder li")).to_have_count(2)
    page.locator(".finder button").last.click()
    expect(page.locator("#explorer .canvas .mark")).to_have_text(["✕"])


def test_escape_leaves_a_links_details(page):
    page.locator("#explorer .inspector .choices button").first.click()
    expect(page.locator("#explorer .verdict")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#explorer .inspector h4")).to_have_text("elm")
    expect(page.locator(".link:focus")).to_have_count(1)


def test_on_a_phone_and_on_paper_nothing_is_out_of_sight(visit, report):
    page = visit(report, "#explorer?pair=mine/11", **PHONE)
    page.locator("#explorer .event").first.tap()
    expect(page.locator("#explorer .inspector h4")).to_have_text("Drought")
    expect(page.locator("#explorer .inspector h4")).to_be_in_viewport()
    overflowing = """cells => cells.filter(cell => {
        const box = cell.getBoundingClientRect();
        return !box.width || box.right > innerWidth || cell.scrollWidth > cell.clientWidth + 1;
    }).map(cell => cell.textContent)"""
    assert page.locator("#leaderboard td.figure, #explorer .heading h3").evaluate_all(overflowing) == []
    page = visit(report, viewport={"width": 700, "height": 900})
    page.emulate_media(media="print")
    assert page.locator("#leaderboard td.figure, #papers td").evaluate_all(overflowing) == []


def test_a_failed_run_shows_its_error_above_the_last_results_and_what_they_changed(visit, tmp_path):
    workspace = workspace_with(tmp_path, tables() | {"runs": []}, runs=[RUN | {"run_id": f"run-{n}"} for n in (1, 2)])
    history = [
        runs()[0] | {"settings": '{"limit": 3}'},
        runs(results_run_id="run-2")[0] | {"settings": '{"limit": 4}'},
        runs("failed", None, MARKUP)[0],
    ]
    add_runs(workspace, [RUN | run | {"run_id": f"run-{number}"} for number, run in enumerate(history, 1)])
    page = visit(write_report(workspace))
    expect(page.locator(".alert")).to_contain_text(f"The results below are those of run-2. {MARKUP}")
    page.get_by_role("link", name="Changes").click()
    expect(page.locator("#changes tbody td")).to_contain_text(["limit", "3", "4"])
    expect(page.locator("#changes h2")).to_be_in_viewport()
