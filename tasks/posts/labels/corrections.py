"""Reads correction spreadsheets, and accounts for each of their rows."""

import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import duckdb

from ....adapters.llm.journal import storable
from ....adapters.readers.columns import Fields, name_key
from ....adapters.readers.reading import Rejection, RowError, Tally
from ....adapters.readers.records import Record, read_records
from ....adapters.readers.review_sheet import (
    ANSWERS,
    NO,
    NOT_A_CAUSE,
    NOT_AN_EFFECT,
    TEXT_HASH_DIGITS,
    YES,
    Key,
    text_hash,
)
from ....adapters.readers.tweets.labels import MAX_EVENTS
from ....models.classifiers.corpus import Span
from ....models.tweets.annotation import Link, find_words, overlap
from ....models.tweets.correction import Correction

_NAMES = ("key", "tweet_id", "cause", "effect", "causal")
_FIELDS = Fields(
    {name: (name,) for name in _NAMES},
    required=(("causal",), ("cause",), ("effect",), ("key", "tweet_id")),
    fixed=_NAMES,
)
_SPELLINGS = {
    **{name_key(answer): answer for answer in ANSWERS},
    **dict.fromkeys(("y", "true", "1"), YES),
    **dict.fromkeys(("n", "false", "0"), NO),
}

_NAMED_TWEETS = f"""
SELECT tweet_id, text FROM tweets
WHERE text IN (
    SELECT text FROM tweets
    WHERE tweet_id IN (SELECT unnest($ids::VARCHAR[]))
        OR left(md5(text), {TEXT_HASH_DIGITS}) IN (SELECT unnest($hashes::VARCHAR[]))
)
ORDER BY posted_at, strlen(tweet_id), tweet_id
"""


@dataclass
class Reviewed:
    """One text of the corpus, and what the spreadsheets say of it."""

    text: str
    # The tweets that have this text, earliest first, and whether each has labels.
    labelled: dict[str, bool] = field(default_factory=dict)
    correction: Correction = field(default_factory=Correction)
    answers: dict[Link, tuple[str, Record]] = field(default_factory=dict)

    @property
    def tweet_ids(self) -> list[str]:
        """Every labelled copy is corrected, so that none contradicts another. Otherwise one is enough."""
        named = [i for _, record in self.answers.values() if (i := _tweet_id(record)) in self.labelled]
        return [i for i, labelled in self.labelled.items() if labelled] or [*map(str, named), *self.labelled][:1]


def read_corrections(
    paths: Sequence[Path], database: duckdb.DuckDBPyConnection, labelled: Container[str]
) -> tuple[list[Reviewed], Tally]:
    """`database` has the corpus as `tweets`, and `labelled` the ids that have labels. Blank rows are sampled out."""
    rows: list[tuple[Record, Key | None, str | None]] = []

    def collect(record: Record, tally: Tally) -> None:
        cell = record.text("key")
        rows.append((record, Key.parse(cell) if cell else None, _tweet_id(record)))
        tally.sampled_out += 1  # until it turns out to have an answer

    tally = read_records(paths, _FIELDS, collect)
    named = {"ids": [i for _, key, i in rows if not key], "hashes": [key.text_hash for _, key, _ in rows if key]}
    by_hash: dict[str, Reviewed] = {}
    by_id: dict[str | None, Reviewed] = {}
    for tweet_id, text in database.execute(_NAMED_TWEETS, named).fetchall():
        by_id[tweet_id] = by_hash.setdefault(text_hash(text), Reviewed(text))
        by_id[tweet_id].labelled[tweet_id] = tweet_id in labelled

    # A tweet may stand unanswered in an earlier file, with the events of an earlier tagger.
    answered = {(record.file, key.text_hash) for record, key, _ in rows if key and _has_answer(record)}
    for record, key, tweet_id in rows:
        reviewed = by_hash.get(key.text_hash) if key else by_id.get(tweet_id)
        if reviewed and key and (record.file, key.text_hash) in answered:
            cells = [_folded(_words(record, role)) for role in ("cause", "effect")]
            reviewed.correction.shown.update(span for span in key.pair if _holds(reviewed.text, span, cells))
        if not _has_answer(record):
            continue
        tally.sampled_out -= 1
        try:
            _note(record, key, reviewed or _absent(key, tweet_id), tally)
        except RowError as error:
            tally.rejections.append(Rejection(record.file, record.line, str(error), record.raw))

    usable = [reviewed for reviewed in by_hash.values() if reviewed.answers and _count(reviewed, tally)]
    tally.rejections.sort(key=lambda rejection: (rejection.file, rejection.line))
    return usable, tally


def _has_answer(record: Record) -> bool:
    return (cell := record.values.get("causal")) is not None and bool(str(cell).strip())


def _tweet_id(record: Record) -> str | None:
    """Spreadsheets guard a long number as '123 or ="123"."""
    return (record.text("tweet_id") or "").strip("'=\"") or None


def _absent(key: Key | None, tweet_id: str | None) -> Reviewed:
    if key:
        raise RowError("the corpus no longer has a tweet with this text: its files or its sample have changed")
    raise RowError(f'the corpus has no tweet with the id "{tweet_id or ""}": restore the key, or give the id as text')


def _note(record: Record, key: Key | None, reviewed: Reviewed, tally: Tally) -> None:
    cell = record.text("causal") or str(record.values["causal"])
    if (answer := _SPELLINGS.get(name_key(cell))) is None:
        raise RowError(f'the answer is "{cell[:40]}": choose one of {", ".join(ANSWERS)}')
    cause = _span(record, "cause", reviewed.text, key.pair if key else ())
    effect = _span(record, "effect", reviewed.text, key.pair[::-1] if key else ())
    if overlap(cause, effect):
        raise RowError("the cause and the effect are the same words of the tweet")
    if (cause, effect) in reviewed.answers:
        earlier, where = reviewed.answers[cause, effect]
        if earlier != answer:
            raise RowError(f'the same pair has the answer "{earlier}" at {where.file}, line {where.line}')
        tally.duplicates += 1
        return
    reviewed.answers[cause, effect] = answer, record
    if answer in (NOT_A_CAUSE, NOT_AN_EFFECT):
        reviewed.correction.not_events.add(cause if answer == NOT_A_CAUSE else effect)
    else:
        reviewed.correction.is_causal[cause, effect] = answer == YES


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


def _count(reviewed: Reviewed, tally: Tally) -> bool:
    """Keeps or rejects a tweet's answers together, and says which."""
    reason = _fault(reviewed)
    for _, record in reviewed.answers.values():
        if reason:
            tally.rejections.append(Rejection(record.file, record.line, reason, record.raw))
        else:
            tally.rows.append(())
    return reason is None


def _fault(reviewed: Reviewed) -> str | None:
    correction = reviewed.correction
    if len(correction.shown | correction.events) > MAX_EVENTS:
        return f"the tweet has more than {MAX_EVENTS} events"
    for a, b in combinations(sorted(correction.events), 2):
        if overlap(a, b) and not correction.shown.issuperset((a, b)):
            first, second = (reviewed.text[slice(*span)] for span in (a, b))
            return f'the events "{first}" and "{second}" overlap: use one of them in all of the tweet\'s rows'
    if not any(reviewed.labelled.values()) and (unanswered := correction.open_pairs()):
        cause, effect = (reviewed.text[slice(*span)] for span in unanswered[0])
        return (
            f'the tweet has no other labels, and {len(unanswered)} of its pairs have no answer, such as "{cause}" → '
            f'"{effect}": answer all of its rows, or none'
        )
    return None
