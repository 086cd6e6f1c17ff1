"""What a brief says, apart from how it is set. All its text is plain, and masked unless the user asked otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Citation:
    corpus: str
    tweet_id: str
    # What the post is cited for, as a sentence that can be checked against it.
    claim: str
    text: str
    when: str
    url: str | None


@dataclass(frozen=True)
class Phrase:
    text: str
    citations: tuple[Citation, ...]


@dataclass(frozen=True)
class Claim:
    # Claims with one label are set as one list. A quote has none.
    label: str
    # Several are the stages of a figure that moved, and are set with arrows between them.
    phrases: tuple[Phrase, ...]
    # Where room is short, the greatest product of this and its row's weight stays.
    weight: float
    is_quote: bool = False

    @classmethod
    def of(cls, label: str, text: str, citation: Citation, weight: float, is_quote: bool = False) -> Self:
        return cls(label, (Phrase(text, (citation,)),), weight, is_quote)

    @property
    def text(self) -> str:
        return " → ".join(phrase.text for phrase in self.phrases)

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(citation for phrase in self.phrases for citation in phrase.citations)


@dataclass(frozen=True)
class Cell:
    """What one corpus says of a row. The `count`, `state` and `trend` rest on the `citations`."""

    count: str = ""
    state: str = ""
    trend: str = ""
    citations: tuple[Citation, ...] = ()
    claims: tuple[Claim, ...] = ()

    def lists(self) -> dict[str, list[Claim]]:
        lists: dict[str, list[Claim]] = {}
        for claim in self.claims:
            if not claim.is_quote:
                lists.setdefault(claim.label, []).append(claim)
        return lists

    def quotes(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.is_quote]


@dataclass(frozen=True)
class Row:
    title: str
    # One for each corpus.
    cells: tuple[Cell, ...]
    weight: float = 1
    is_required: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Step:
    posts: int
    citation: Citation


@dataclass(frozen=True)
class Chain:
    caption: str
    events: tuple[str, ...]
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Subject:
    """One corpus: its name, its dates and size, and its chains, the strongest first."""

    name: str
    extent: str
    chains: tuple[Chain, ...]


@dataclass(frozen=True)
class Note:
    label: str
    text: str


@dataclass(frozen=True)
class Brief:
    title: str
    subjects: tuple[Subject, ...]
    sections: tuple[Section, ...]
    notes: tuple[Note, ...]


def citations(brief: Brief) -> Iterator[Citation]:
    """Every cited post with the claim that it is cited for, each pair once."""
    cells = [cell for section in brief.sections for row in section.rows for cell in row.cells]
    in_rows = (one for cell in cells for part in (cell, *cell.claims) for one in part.citations)
    in_chains = (step.citation for subject in brief.subjects for chain in subject.chains for step in chain.steps)
    yield from dict.fromkeys([*in_rows, *in_chains])
