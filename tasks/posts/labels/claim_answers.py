"""A row of a random sample's sheet: its verdict on the claim as drawn, and what that changes in the tweet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import polars as pl

from ....adapters.readers.reading import RowError
from ....adapters.readers.records import Record
from ....adapters.readers.review_sheet import NO, YES, Key
from ....data_contracts.event_types import STATUSES, TYPES, Status
from ....data_contracts.tables.labels import REVIEW_ANSWERS
from ....models.classifiers.corpus import Span
from ....models.tweets.annotation import Annotation
from .reviewed import Claim, Reviewed, answer_in, choice_in

CLAIM_ANSWERS = ("correct", "right_type", "right_status", "right_cause_type")


@dataclass(frozen=True)
class _Mending:
    types: dict[Span, str] = field(default_factory=dict)
    statuses: dict[Span, Status] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.types or self.statuses)


def note_claim(record: Record, key: Key, reviewed: Reviewed) -> bool:
    """Says whether the row adds anything."""
    assert key.as_read and key.draw
    correction, as_read = reviewed.correction, key.as_read
    types = [as_read.meanings[span].type for span in key.spans]
    claim = Claim(types[0] if len(types) == 2 else None, types[-1])
    answer = answer_in(record, "correct", (YES, NO))
    try:
        mending, fault = _mending(record, as_read, key.spans, reviewed), None
    except RowError as error:
        if answer is None:
            raise
        # Mostly a "no" has a right type, so losing these answers would flatter the precision.
        mending, fault = _Mending(), RowError(f'{error}. Only its "{answer}" is used')
    if answer is None and not mending:
        raise RowError("the right type and status are those of the claim: answer yes or no under `correct`")
    reviewed.note_answer(claim, answer or NO, record)
    is_new = (claim, key.draw) not in reviewed.drawn
    reviewed.drawn[claim, key.draw] = answer == YES

    correction.as_read = correction.as_read or as_read
    correction.shown |= as_read.events
    is_new |= bool(mending.types.keys() - correction.types or mending.statuses.keys() - correction.statuses)
    correction.types |= mending.types
    correction.statuses |= mending.statuses
    if answer == YES and not claim.cause:
        correction.confirmed[key.spans[0]] = as_read.meanings[key.spans[0]]
    elif answer == NO and not mending:
        _withdraw(claim, as_read, key.spans, reviewed)
    if fault:
        raise fault
    return is_new


def answers_frame(reviewed: Sequence[Reviewed]) -> pl.DataFrame:
    rows = [
        (one.tweet_ids[0], "link" if claim.cause else "report", *claim, draw.by_type, draw.classifier_id, is_correct)
        for one in reviewed
        for (claim, draw), is_correct in one.drawn.items()
    ]
    return pl.DataFrame(rows, REVIEW_ANSWERS.schema(without=("corpus",)), orient="row").sort(pl.all())


def _mending(record: Record, as_read: Annotation, spans: Sequence[Span], reviewed: Reviewed) -> _Mending:
    """The types and statuses that the row gives, where they differ from the claim's."""
    correction, mending = reviewed.correction, _Mending()
    cause_type = choice_in(record, "right_cause_type", TYPES)
    if cause_type and len(spans) == 1:
        raise RowError("a report has no cause: give its type under `right_type`")
    for span, kind in ((spans[0], cause_type), (spans[-1], choice_in(record, "right_type", TYPES))):
        if kind and kind != as_read.meanings[span].type:
            reviewed.news(correction.types, alike := _alike(span, as_read), kind)
            mending.types.update(dict.fromkeys(alike, kind))
    if (status := choice_in(record, "right_status", STATUSES)) and status != as_read.meanings[spans[-1]].status:
        reviewed.news(correction.statuses, alike := _alike(spans[-1], as_read), status)
        mending.statuses.update(dict.fromkeys(alike, status))
    return mending


def _withdraw(claim: Claim, as_read: Annotation, spans: Sequence[Span], reviewed: Reviewed) -> None:
    if not claim.cause:
        reviewed.correction.not_events.update(_alike(spans[0], as_read))
        return
    of_type = ([span for span, meaning in as_read.meanings.items() if meaning.type == kind] for kind in claim)
    reviewed.correction.is_causal.update({(a, b): False for a, b in product(*of_type) if a != b})


def _alike(span: Span, as_read: Annotation) -> list[Span]:
    """A claim is about a type, so a second event of that type and status would only make it again."""
    meaning = as_read.meanings[span]
    return [
        other for other, one in as_read.meanings.items() if (one.type, one.status) == (meaning.type, meaning.status)
    ]
