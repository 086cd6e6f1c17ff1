"""A row of the sheet of least certain pairs."""

import unicodedata
from collections.abc import Sequence

from ....adapters.llm.journal import storable
from ....adapters.readers.reading import RowError
from ....adapters.readers.records import Record
from ....adapters.readers.review_sheet import ANSWERS, NOT_A_CAUSE, NOT_AN_EFFECT, YES, Key
from ....data_contracts.event_types import TYPES
from ....models.classifiers.corpus import Span
from ....models.tweets.annotation import find_words, overlap
from .reviewed import Reviewed, answer_in, choice_in

PAIR_ANSWERS = ("causal", "right_cause_type", "right_effect_type")


def note_shown(record: Record, key: Key, reviewed: Reviewed) -> None:
    cells = [_folded(_words(record, role)) for role in ("cause", "effect")]
    reviewed.correction.shown.update(span for span in key.spans if _holds(reviewed.text, span, cells))


def note_pair(record: Record, key: Key | None, reviewed: Reviewed) -> bool:
    """Says whether the row adds anything."""
    correction, answer = reviewed.correction, answer_in(record, "causal", ANSWERS)
    cause = _span(record, "cause", reviewed.text, key.spans if key else ())
    effect = _span(record, "effect", reviewed.text, key.spans[::-1] if key else ())
    if overlap(cause, effect):
        raise RowError("the cause and the effect are the same words of the tweet")
    types = reviewed.news(correction.types, [cause], choice_in(record, "right_cause_type", TYPES))
    types |= reviewed.news(correction.types, [effect], choice_in(record, "right_effect_type", TYPES))
    is_new = answer is not None and reviewed.note_answer((cause, effect), answer, record)

    correction.as_read = correction.as_read or (key.as_read if key else None)
    correction.types |= types
    if answer in (NOT_A_CAUSE, NOT_AN_EFFECT):
        correction.not_events.add(cause if answer == NOT_A_CAUSE else effect)
    elif answer:
        # A claim that was answered "no" stays so.
        correction.is_causal.setdefault((cause, effect), answer == YES)
    return is_new or bool(types)


def _span(record: Record, role: str, text: str, exported: Sequence[Span]) -> Span:
    """The exported span while the cell still holds its words; otherwise where the cell's words are."""
    words = _words(record, role)
    if span := next((span for span in exported if _holds(text, span, [_folded(words)])), None):
        return span
    if not (span := find_words(text, words)):
        raise RowError(f'the {role} "{words[:40]}" is not in the tweet: copy it as it stands there')
    return span


def _words(record: Record, role: str) -> str:
    """Not `Record.text`, which takes "none" or "NA" for an empty cell."""
    return " ".join(storable(str(record.values.get(role) or "")).split()).lstrip("'")


def _holds(text: str, span: Span, folded_cells: Sequence[str]) -> bool:
    return span[0] < span[1] <= len(text) and _folded(text[slice(*span)]) in folded_cells


def _folded(words: str) -> str:
    return " ".join(unicodedata.normalize("NFC", words).casefold().lstrip("'").split())
