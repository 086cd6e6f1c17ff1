"""What the review spreadsheets say of one text, and the cells that both kinds of sheet have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple, TypeVar

from ....adapters.readers.reading import RowError
from ....adapters.readers.records import Record
from ....adapters.readers.review_sheet import NO, YES, Draw
from ....adapters.readers.scan.columns import name_key
from ....models.classifiers.corpus import Span
from ....models.tweets.annotation import Link
from ....models.tweets.correction import Correction

Choice = TypeVar("Choice", bound=str)
_SHORT_ANSWERS = {"y": YES, "true": YES, "1": YES, "n": NO, "false": NO, "0": NO}
_MOST_LISTED = 4


class Claim(NamedTuple):
    # None for a report.
    cause: str | None
    event_type: str


@dataclass
class Reviewed:
    text: str
    # The tweets that have this text, earliest first, and whether each has labels.
    labelled: dict[str, bool] = field(default_factory=dict)
    correction: Correction = field(default_factory=Correction)
    # The rows that are used.
    records: list[Record] = field(default_factory=list)
    # Each answer, and the row that first gave it.
    answers: dict[Link | Claim, tuple[str, Record]] = field(default_factory=dict)
    # A claim may have come up in several draws.
    drawn: dict[tuple[Claim, Draw], bool] = field(default_factory=dict)

    @property
    def tweet_ids(self) -> list[str]:
        """Every labelled copy is corrected, so that none contradicts another. Otherwise one is enough."""
        named = [i for record in self.records if (i := tweet_id_in(record)) in self.labelled]
        return [i for i, labelled in self.labelled.items() if labelled] or [*map(str, named), *self.labelled][:1]

    def note_answer(self, about: Link | Claim, answer: str, record: Record) -> bool:
        """Says whether it is new."""
        earlier, where = self.answers.setdefault(about, (answer, record))
        if earlier != answer:
            what = "claim" if isinstance(about, Claim) else "pair"
            raise RowError(f'the same {what} has the answer "{earlier}" at {where.file}, line {where.line}')
        return where is record

    def news(self, known: Mapping[Span, Choice], spans: Iterable[Span], choice: Choice | None) -> dict[Span, Choice]:
        """What the choice of a type or a status adds to those known."""
        if choice is None:
            return {}
        if other := next((span for span in spans if known.get(span, choice) != choice), None):
            raise RowError(f'an earlier row has "{self.text[slice(*other)]}" as {known[other]}: keep one of the two')
        return {span: choice for span in spans if span not in known}


def tweet_id_in(record: Record) -> str | None:
    """Spreadsheets guard a long number as '123 or ="123"."""
    return (record.text("tweet_id") or "").strip("'=\"") or None


def cell_in(record: Record, column: str) -> str:
    """Not `Record.text`, which takes "none" or "N/A" for an empty cell."""
    return "" if (cell := record.values.get(column)) is None else str(cell).strip()


def answer_in(record: Record, column: str, answers: Sequence[str]) -> str | None:
    cell = cell_in(record, column)
    return _SHORT_ANSWERS.get(name_key(cell)) or _chosen(cell, "the answer", answers)


def choice_in(record: Record, column: str, choices: Sequence[Choice]) -> Choice | None:
    return _chosen(record.text(column), column, choices)


def _chosen(cell: str | None, name: str, choices: Sequence[Choice]) -> Choice | None:
    if not cell:
        return None
    if choice := next((choice for choice in choices if name_key(choice) == name_key(cell)), None):
        return choice
    if len(choices) <= _MOST_LISTED:
        raise RowError(f'{name} is "{cell[:40]}": choose one of {", ".join(choices)}')
    [nearest] = get_close_matches(cell[:40].lower(), choices, n=1, cutoff=0)
    raise RowError(f'{name} is "{cell[:40]}": choose one of the labelling guide\'s types, such as {nearest}')
