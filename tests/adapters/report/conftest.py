import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from knockon.adapters.report.writing import write_report
from tests.adapters.report.flood import FLOOD
from tests.adapters.report.sample import GRAPHS, TWEETS
from tests.fakes.results import RUN, TWIN, workspace_with


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    return workspace_with(tmp_path_factory.mktemp("report"), GRAPHS | TWEETS, runs=(RUN, TWIN))


@pytest.fixture(scope="session")
def report(workspace):
    return write_report(workspace, RUN["experiment"])


# Playwright keeps an event loop running, which other modules' tests must not find.
@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("KNOCKON_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("there is no Chromium on PATH; install one, or name it in KNOCKON_CHROMIUM")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page logs an error, opens a dialog or asks for anything."""
    faults, pages = [], []

    def open_report(file, address="", **device):
        page = browser.new_page(**{"viewport": {"width": 1366, "height": 860}, "offline": True} | device)
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda asked: asked.url.partition("#")[0] != file.as_uri() and faults.append(asked.url))
        page.goto(file.as_uri() + address)
        for section in page.locator("section[data-draw]").all():
            section.and_(page.locator("[data-drawn]")).wait_for()
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(visit, report):
    return visit(report)


@pytest.fixture(scope="session")
def flood_workspace(tmp_path_factory):
    return workspace_with(tmp_path_factory.mktemp("flood"), FLOOD, runs=(RUN, TWIN))


@pytest.fixture(scope="session")
def flood_report(flood_workspace):
    return write_report(flood_workspace, RUN["experiment"])
