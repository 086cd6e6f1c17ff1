"""A document's headings and paragraphs, in order, each with where it stands."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ....data_contracts.errors import InputError
from ..markup import BLOCKS, markdown_html
from ..scan.files import open_text, unreadable

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

MAX_TEXT_MEGABYTES = 50
MAX_PDF_PAGES = 10_000
_HTML, _MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown")
# A table of edges may be a .txt too, but none of these.
SURE_SUFFIXES = (*_HTML, *_MARKDOWN, ".pdf")
_SUFFIXES = (*SURE_SUFFIXES, ".txt", ".text")
# What browsers and converters save beside a page.
_ASSET = re.compile(r"(?i)\.(png|jpe?g|gif|svg|webp|ico|css|js|download|woff2?|ttf|bib)$")

_NO_TEXT = "script, style, head, nav, noscript, template, svg, math, pre, button, select"
_BLOCKS = f"{BLOCKS}, td, th, caption, body"
_APPARATUS = re.compile(r"(?i)caption|bibliograph|references?[_ -]|^references$|ref-list|doc-toc")
_CAPTION_START = re.compile(r"(?i)(fig(ure|\.)|table) \w?[\d.]*\d ?[.:|] ")
_MAX_DEPTH = 512
_BORDER, _FIELD = "\ue000", "\ue001"


class Block(NamedTuple):
    text: str
    # "paragraph 12", "page 3", or the paragraph's own id.
    place: str
    is_heading: bool = False
    # The markup says that it is a caption or a bibliography's entry.
    is_apparatus: bool = False


def documents_among(paths: Sequence[Path]) -> list[Path]:
    others = [path for path in paths if not (_ASSET.search(path.name) or path.parent.name.endswith("_files"))] or paths
    if refused := [str(path) for path in others if path.suffix.lower() not in _SUFFIXES]:
        raise InputError(
            f"{', '.join(refused)}: documents are HTML, PDF, Markdown or text. Save each as one of them, or leave it"
            ' out with a glob such as "papers/*.pdf".'
        )
    return list(others)


def blocks(path: Path) -> Iterator[Block]:
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        return _pdf_blocks(path)
    with open_text(path) as file:
        text = file.read(MAX_TEXT_MEGABYTES * 10**6 + 1)
    if len(text) > MAX_TEXT_MEGABYTES * 10**6:
        raise InputError(f"{path}: a document may hold {MAX_TEXT_MEGABYTES} MB. Split it.")
    if suffix in _HTML + _MARKDOWN:
        return _html_blocks(markdown_html(text) if suffix in _MARKDOWN else text, path)
    return (Block(text, f"paragraph {number}", is_heading) for number, (text, is_heading) in enumerate(_prose(text), 1))


def _html_blocks(markup: str, path: Path) -> Iterator[Block]:
    from selectolax.lexbor import LexborHTMLParser

    # Parsing takes the square of the depth.
    if len(re.findall(r"(?i)<(?:div|span|section)\b", markup)) - markup.count("</") > 20 * _MAX_DEPTH:
        raise InputError(f"{path}: over {20 * _MAX_DEPTH:,} tags are never closed. Save the page again.")
    page = LexborHTMLParser(re.sub(f"[{_BORDER}{_FIELD}]", " ", markup))
    page.strip_tags(list[str](_NO_TEXT.split(", ")), recursive=True)
    for node in page.css("sup"):
        if node.css_first("a") and node.css_first("sup sup") is None:  # a footnote's mark
            node.decompose(recursive=False)
    for node in page.css("br"):
        node.insert_after(" ")
    kinds: list[tuple[str | None, bool, bool]] = []
    # Text after an inner block goes on as its parent's.
    numbers: dict[int, int] = {}
    for node in page.css(_BLOCKS):
        outer = _outer(node, numbers)
        is_apparatus = node.tag in ("caption", "figcaption") or (outer is not None and kinds[outer][2])
        is_apparatus |= any(_APPARATUS.search(node.attributes.get(key) or "") for key in ("class", "id", "role"))
        numbers[node.mem_id] = len(kinds)
        kinds.append((node.attributes.get("id"), bool(re.fullmatch(r"h\d", node.tag or "")), is_apparatus))
        if outer is not None:
            node.insert_before(f"{_BORDER}{len(kinds) - 1}{_FIELD}")
            node.insert_after(f"{_BORDER}{outer}{_FIELD}")
    paragraphs = 0
    for piece in f"0{_FIELD}{page.text()}".split(_BORDER) if kinds else ():
        number, _, content = piece.partition(_FIELD)
        if text := " ".join(content.split()):
            identity, is_heading, is_apparatus = kinds[int(number)]
            paragraphs += not is_heading
            yield Block(text, f"paragraph {identity or paragraphs}"[:100], is_heading, is_apparatus)


def _outer(node: "LexborNode", numbers: dict[int, int]) -> int | None:
    parent = node.parent
    for _ in range(_MAX_DEPTH):
        if parent is None or parent.mem_id in numbers:
            break
        parent = parent.parent
    return numbers.get(parent.mem_id) if parent else None


def _pdf_blocks(path: Path) -> Iterator[Block]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as document:
            if len(document) > MAX_PDF_PAGES:
                raise InputError(f"{path}: a document may have {MAX_PDF_PAGES:,} pages. Split it.")
            pages = [page.get_textpage().get_text_bounded() for page in document]
    except pypdfium2.PdfiumError as error:
        raise unreadable(path, error) from error
    if not "".join(pages).strip():
        raise InputError(f"{path}: the PDF has no text, as a scan has not. Run it through OCR first.")
    for number, page in enumerate(pages, 1):
        # PDFium marks a hyphen at a line's end.
        text = re.sub("[\x02\ufffe]\\s*", "", page.replace("\r\n", "\n"))
        yield from (Block(text, f"page {number}", is_heading) for text, is_heading in _prose(text))


def _prose(text: str) -> Iterator[tuple[str, bool]]:
    """Joins wrapped lines. A paragraph ends at an empty line, or at a short one before a capital."""
    lines = [" ".join(line.split()) for line in text.split("\n")]
    lengths = sorted(len(line) for line in lines if line)
    full = min(0.8 * lengths[len(lengths) * 3 // 4], 80) if lengths else 0
    paragraph: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        paragraph += [line] * bool(line)
        is_short = len(line) < max(full, 25) or (line.endswith((".", "?", "!")) and len(line) > 120)
        if paragraph and (
            not following or _CAPTION_START.match(following) or (is_short and not following[0].islower())
        ):
            yield " ".join(paragraph), len(paragraph) == 1 and len(line) < 60 and not line.endswith((".", ")"))
            paragraph = []
