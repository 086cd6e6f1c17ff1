"""HTML and Markdown as plain text."""

import html
import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

BLOCKS = "p, div, li, tr, blockquote, pre, h1, h2, h3, h4, h5, h6, dt, dd, section, article, figcaption"
_MARKDOWN_SIGNS = re.compile(r"[*_~`#>\\\[|<&]|^\s*[-+]", re.MULTILINE)
# Markup's own line breaks mean nothing, so the true ones are marked before the text is taken.
_BREAK = "\u2029"


def html_text(markup: str) -> str:
    """Paragraphs and line breaks become new lines."""
    from selectolax.lexbor import LexborHTMLParser

    if "<" not in markup:
        return html.unescape(markup).strip()
    page = LexborHTMLParser(markup)
    page.strip_tags(["script", "style", "head"])
    for node in page.css(f"{BLOCKS}, br"):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    for node in page.css("td, th"):
        node.insert_after(" ")
    lines = (" ".join(line.split()) for line in page.text().split(_BREAK))
    return "\n".join(line for line in lines if line)


def markdown_html(text: str) -> str:
    return _markdown().render(text)


def markdown_text(text: str) -> str:
    return html_text(markdown_html(text)) if _MARKDOWN_SIGNS.search(text) else re.sub(r"\s*\n\s*", "\n", text.strip())


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"breaks": True})
