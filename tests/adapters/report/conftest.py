import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from knockon.adapters.report.writing import write_report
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
def page(browser, report):
    """The report, open. The test fails if the page logs an error, opens a dialog or asks for anything."""
    faults = []
    page = browser.new_page(viewport={"width": 1366, "height": 860}, offline=True)
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.partition("#")[0] != report.as_uri() and faults.append(request.url))
    page.goto(report.as_uri())
    page.wait_for_selector("#explorer[data-drawn]")
    yield page
    page.close()
    assert faults == []
