"""Chooses what fits on one A4 sheet. Lengths are in millimetres.

Every block of text is given a number of lines, and in print the page holds it to them. So the sheet's height is known
here, whatever fonts the reader has: a wider font can cost a block its last words, but never makes a second sheet.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from . import picture, wording
from .content import Brief, Cell, Citation, Claim, Note, Phrase, Row, Section, citations
from .type_sizes import POINT, Run, ems, line_count, words

MARGIN = 9
WIDTH, HEIGHT = 210 - 2 * MARGIN, 297 - 2 * MARGIN
TEXT_EM, SMALL_EM = 7.2 * POINT, 6.3 * POINT
MARK_EM = 5.2 * POINT
LINE, SMALL_LINE, SOURCE_LINE = 3, 2.7, 2.3
TITLE, HEADING, ROW_PADDING = 7, 4.4, 0.8
TITLE_COLUMN, GUTTER = 31, 2
_BOLD = 1.1
# Browsers round each block's height.
_SLACK = 3
_LEFT_OUT_LINES = 2
# Against a claim's weight: what it is worth to have a row at all.
_ROW_WEIGHT = 10

Place = tuple[int, int]
Source = tuple[str, str]


@dataclass(frozen=True)
class Sheet:
    brief: Brief
    strips: list[list[picture.Drawn]]
    # The posts that the rows cite by number, in order from 1.
    sources: dict[Source, Citation]
    sources_a_line: int

    def number(self, citation: Citation) -> int:
        return list(self.sources).index(_source(citation)) + 1


def fitted(brief: Brief) -> Sheet:
    """Rows and claims go in by their weight, each where there is still room for it."""
    is_pair = len(brief.subjects) > 1
    subjects, strips = [], []
    for subject in brief.subjects:
        prefix = f"{wording.shortened(subject.name, 16)}: " * is_pair
        own = picture.strips(subject.chains, prefix, WIDTH, 1 if is_pair else 2)
        subjects.append(replace(subject, chains=tuple(drawn.chain for strip in own for drawn in strip)))
        strips += own
    notes = sum(note_lines(note) for note in brief.notes) + _LEFT_OUT_LINES
    extents = max(extent_lines(subject.name, subject.extent, len(subjects)) for subject in subjects)
    room = HEIGHT - _SLACK - TITLE - extents * LINE - HEADING * (len(brief.sections) + 1) - notes * SMALL_LINE - LINE
    widest = max((ems(f"000 {one.when} ") for one in citations(brief)), default=0)
    a_line = int(WIDTH / (max(widest, ems("Posts cited: ") * _BOLD) * MARK_EM))
    sections = _filled(brief.sections, room - max(len(strips) * picture.HEIGHT, LINE), a_line)
    sources = {_source(one): one for section in sections for row in section.rows for one in _numbered(row)}
    kept = replace(brief, subjects=tuple(subjects), sections=sections)
    return Sheet(replace(kept, notes=(*brief.notes, *_left_out(brief, kept))), strips, sources, a_line)


def cell_width(cells: int) -> float:
    return (WIDTH - TITLE_COLUMN) / cells - GUTTER


def extent_lines(name: str, extent: str, subjects: int) -> int:
    if subjects == 1:
        return line_count(words(extent, TEXT_EM), WIDTH)
    return line_count([*words(name, TEXT_EM * _BOLD), *words(extent, TEXT_EM)], cell_width(subjects))


def title_lines(row: Row) -> int:
    return line_count(words(row.title, TEXT_EM * _BOLD), TITLE_COLUMN)


def facts_lines(cell: Cell, cells: int) -> int:
    return line_count(_facts(cell), cell_width(cells))


def quote_lines(quote: Claim, cells: int) -> int:
    return line_count([(quote.citations[0].when, SMALL_EM), *words(f"“{quote.text}”", TEXT_EM)], cell_width(cells))


def note_lines(note: Note) -> int:
    return line_count([*words(f"{note.label}.", SMALL_EM * _BOLD), *words(note.text, SMALL_EM)], WIDTH)


def _facts(cell: Cell) -> Iterator[Run]:
    yield from words(cell.count and f"{cell.count},", TEXT_EM * _BOLD)
    yield from words(cell.state and f"{cell.state},", TEXT_EM)
    yield from words(cell.trend, TEXT_EM * _BOLD)
    yield from _marks(cell)
    for label, claims in cell.lists().items():
        yield from words(label and f"{label}:", TEXT_EM * _BOLD)
        for claim in claims:
            for position, phrase in enumerate(claim.phrases):
                yield from words(f"→ {phrase.text}" if position else f"{phrase.text},", TEXT_EM)
                yield from _marks(phrase)


def _marks(cited: Cell | Phrase) -> list[Run]:
    return [("[00]", MARK_EM)] * len(cited.citations)


def _source(citation: Citation) -> Source:
    return citation.corpus, citation.tweet_id


def _numbered(row: Row) -> Iterator[Citation]:
    """In the order of reading. A quote has its time beside it."""
    for cell in row.cells:
        yield from cell.citations
        yield from (one for claims in cell.lists().values() for claim in claims for one in claim.citations)


def _height(row: Row) -> float:
    count = len(row.cells)
    lines = (facts_lines(cell, count) + sum(quote_lines(one, count) for one in cell.quotes()) for cell in row.cells)
    return max(title_lines(row), *lines) * LINE + ROW_PADDING


def _filled(sections: tuple[Section, ...], room: float, sources_a_line: int) -> tuple[Section, ...]:
    rows = {(s, r): row for s, section in enumerate(sections) for r, row in enumerate(section.rows)}
    # A claim that outweighs its row is one that the row makes no sense without.
    chosen = {id(claim) for row in rows.values() for claim in _claims(row) if claim.weight > _ROW_WEIGHT}
    wishes: list[tuple[float, Place, Claim | None]] = []
    for place, row in rows.items():
        wishes.append((row.weight * _ROW_WEIGHT + 1000 * row.is_required, place, None))
        wishes += [(row.weight * claim.weight, place, claim) for claim in _claims(row) if id(claim) not in chosen]

    kept: dict[Place, Row] = {}
    sources: set[Source] = set()
    for _, place, claim in sorted(wishes, key=lambda wish: -wish[0]):
        if claim and place not in kept:
            continue
        row = rows[place]
        cells = (
            replace(c, claims=tuple(one for one in c.claims if one is claim or id(one) in chosen)) for c in row.cells
        )
        fuller = replace(row, cells=tuple(cells))
        needed = _height(fuller) - (_height(kept[place]) if claim else 0)
        more_sources = sources.union(map(_source, _numbered(fuller)))
        if needed + math.ceil((len(more_sources) + 1) / sources_a_line) * SOURCE_LINE <= room:
            room, sources = room - needed, more_sources
            kept[place] = fuller
            chosen.add(id(claim))
    filled = (
        replace(section, rows=tuple(kept[place] for place in sorted(kept) if place[0] == number))
        for number, section in enumerate(sections)
    )
    return tuple(section for section in filled if section.rows)


def _claims(row: Row) -> list[Claim]:
    return [claim for cell in row.cells for claim in cell.claims]


def _left_out(whole: Brief, kept: Brief) -> list[Note]:
    before, after = ([row for section in brief.sections for row in section.rows] for brief in (whole, kept))
    titles = {row.title for row in after}
    rows = [row.title.lower() for row in sorted(before, key=lambda row: -row.weight) if row.title not in titles]
    details = sum(len(_claims(row)) for row in before if row.title in titles) - sum(len(_claims(row)) for row in after)
    chains = sum(len(a.chains) - len(b.chains) for a, b in zip(whole.subjects, kept.subjects, strict=True))
    counts = [wording.counted(count, noun) for count, noun in ((details, "detail"), (chains, "chain")) if count]
    for named in range(len(rows), -1, -1):
        listed = f"the rows on {wording.some(rows, named)}" if named else wording.counted(len(rows), "row")
        parts = [*counts, listed] if rows else counts
        note = Note("Cut for room", f"{'; '.join(parts)}. The brief's .md form has them.")
        if parts and note_lines(note) <= _LEFT_OUT_LINES:
            return [note]
    return []
