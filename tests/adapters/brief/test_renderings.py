import re

import pytest
from markdown_it import MarkdownIt

from knockon.adapters.brief import topics
from knockon.adapters.brief.as_html import as_html
from knockon.adapters.brief.as_markdown import as_markdown
from knockon.adapters.brief.composing import compose
from knockon.adapters.brief.content import citations
from knockon.cli.main import main
from tests.adapters.brief.sample import LONG_NAMES, MARKUP, everything
from tests.adapters.report.conftest import browser  # noqa: F401
from tests.fakes.results import workspace_with


@pytest.mark.parametrize("corpora", [["gale"], ["gale", "thaw"]])
def test_markdown_keeps_text_as_text_and_links_every_citation(workspace, corpora):
    brief = compose(workspace, corpora, unmasked=True)
    blocks = MarkdownIt().enable("table").parse(as_markdown(brief))
    tokens = [token for block in blocks for token in block.children or ()]
    assert MARKUP in "".join(token.content for token in tokens if token.type == "text")
    assert {token.content for token in tokens if token.type in ("html_inline", "image", "code_inline")} <= {"<br>"}
    links = {token.attrs["href"] for token in tokens if token.type == "link_open"}
    assert len(links) == len({one.url for one in citations(brief) if one.url})
    assert all(link.startswith("https://example.org/") for link in links)


@pytest.mark.slow
def test_the_command_writes_a_page_that_runs_and_fetches_nothing(workspace, browser, tmp_path):  # noqa: F811
    target = tmp_path / "brief.html"
    assert main(["brief", "gale", "--to", str(target), "--unmasked", "--home", str(workspace.root)]) == 0
    page = browser.new_page(offline=True)
    page.goto(target.as_uri())
    assert MARKUP in page.inner_text("main")
    assert page.locator("script, img, link, iframe").count() == 0
    links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.getAttribute('href'))")
    assert set(links) == {one.url for one in citations(compose(workspace, ["gale"], unmasked=True)) if one.url}
    assert "Cut for room" not in page.inner_text("footer")


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    return workspace_with(tmp_path_factory.mktemp("crowded"), everything())


@pytest.mark.slow
@pytest.mark.parametrize("corpora", [LONG_NAMES[:1], LONG_NAMES])
def test_the_fullest_brief_prints_on_one_a4_sheet_in_any_font(crowded, browser, corpora):  # noqa: F811
    page = browser.new_page(offline=True)
    page.set_content(as_html(compose(crowded, corpora, since="2024-10-09")))
    page.emulate_media(media="print")
    # The page hides what overflows, which alone would keep it to one sheet.
    page.add_style_tag(content="main { max-height: none }")
    for style in ("main {}", "main { font-family: monospace; letter-spacing: 0.3mm }"):
        page.add_style_tag(content=style)
        pdf = page.pdf(prefer_css_page_size=True)
        (width, height), *more = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf)
        assert (round(float(width) / 72 * 25.4), round(float(height) / 72 * 25.4), more) == (210, 297, [])
    assert {topics.title(name) for name in topics.LIFELINE_TYPES} <= set(page.locator("h3").all_inner_texts())
    assert re.search(r"Cut for room\. .*rows", page.inner_text("footer"))
