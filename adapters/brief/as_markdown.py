"""A brief as Markdown, with nothing cut. No text in it is read as markup."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from ..export.typesetting import markdown_text
from . import wording
from .content import Brief, Cell, Chain, Citation, Section

# What some viewers would turn into a link, a mention or an emoji by themselves, and what opens a link.
_LIVE = re.compile(r"[\[#@]|:(?=//|[a-z_+-]+:)|(?<=\w)\.(?=[^\W\d_]{2})")


def as_markdown(brief: Brief) -> str:
    return "\n\n".join(_blocks(brief)) + "\n"


def _blocks(brief: Brief) -> Iterator[str]:
    names = [_text(subject.name) for subject in brief.subjects]
    is_pair = len(names) > 1
    yield f"# {_text(brief.title)}"
    for name, subject in zip(names, brief.subjects, strict=True):
        yield f"**{name}**: " * is_pair + _text(subject.extent)
    for section in brief.sections:
        yield f"## {_text(section.title)}"
        yield from _side_by_side(section, names) if is_pair else _listed(section)
    yield "## What led to what, as posts state it"
    for name, subject in zip(names, brief.subjects, strict=True):
        if is_pair:
            yield f"### {name}"
        yield "\n".join(map(_chain, subject.chains)) or "No post states that one event caused another."
    yield "## Notes"
    for note in brief.notes:
        yield f"**{note.label}.** {_text(note.text)}"


def _listed(section: Section) -> Iterator[str]:
    for row in section.rows:
        first, *rest = _lines(row.cells[0])
        yield "\n".join([f"**{_text(row.title)}**: {first}", *(f"- {line}" for line in rest)])


def _side_by_side(section: Section, names: Sequence[str]) -> Iterator[str]:
    rows = [
        [f"**{_text(row.title)}**", *("<br>".join(_lines(cell)) for cell in row.cells)]
        for row in section.rows
        if len(row.cells) > 1
    ]
    if rows:
        yield "\n".join(f"| {' | '.join(row)} |" for row in (["", *names], ["---"] * (len(names) + 1), *rows))
    yield from _listed(Section(section.title, tuple(row for row in section.rows if len(row.cells) == 1)))


def _lines(cell: Cell) -> Iterator[str]:
    if head := ", ".join(filter(None, (cell.count, cell.state, cell.trend))):
        yield _text(head) + _cited(cell.citations)
    for label, claims in cell.lists().items():
        items = ", ".join(
            " → ".join(_text(one.text) + _cited(one.citations) for one in claim.phrases) for claim in claims
        )
        yield f"{_text(label)}: {items}" if label else items
    for claim in cell.quotes():
        yield f"“{_text(claim.text)}”{_cited(claim.citations)}"


def _chain(chain: Chain) -> str:
    arrows = (f" ──{wording.counted(step.posts, 'post')}{_cited([step.citation])}──▶ " for step in chain.steps)
    boxes = [f"**{_text(event)}**" for event in chain.events]
    return f"- {boxes[0]}{''.join(map(str.__add__, arrows, boxes[1:]))} ({_text(chain.caption)})"


def _cited(citations: Sequence[Citation]) -> str:
    return "".join(
        f" [{one.when}]({quote(one.url, safe=':/?#@!&*+,;=%')})"
        if one.url
        else f" ({one.when}, post {_text(one.tweet_id)})"
        for one in {one.tweet_id: one for one in citations}.values()
    )


def _text(text: str) -> str:
    # Entities come first, and hold a # of their own.
    return re.sub(r"&\\#(?=\d+;)", "&#", _LIVE.sub(r"\\\g<0>", markdown_text(text)))
