"""Reads review spreadsheets, and accounts for each of their rows."""

from collections.abc import Container, Sequence
from itertools import combinations
from pathlib import Path

import duckdb

from ....adapters.readers.reading import Rejection, RowError, Tally
from ....adapters.readers.records import Record, read_records
from ....adapters.readers.review_sheet import TEXT_HASH_DIGITS, Key, text_hash
from ....adapters.readers.scan.columns import Fields
from ....adapters.readers.tweets.labels import MAX_EVENTS
from ....models.tweets.annotation import overlap
from .claim_answers import CLAIM_ANSWERS, note_claim
from .pair_answers import PAIR_ANSWERS, note_pair, note_shown
from .reviewed import Reviewed, cell_in, tweet_id_in

_NAMES = tuple(dict.fromkeys(("key", "tweet_id", "cause", "effect", *PAIR_ANSWERS, *CLAIM_ANSWERS)))
# A sheet of claims needs only `correct` and `key`.
_FIELDS = Fields(
    {name: (name,) for name in _NAMES},
    required=(("causal", "correct"), ("cause", "correct"), ("effect", "correct"), ("key", "tweet_id")),
    fixed=_NAMES,
)

_NAMED_TWEETS = f"""
SELECT tweet_id, text FROM tweets
WHERE text IN (
    SELECT text FROM tweets
    WHERE tweet_id IN (SELECT unnest($ids::VARCHAR[]))
        OR left(md5(text), {TEXT_HASH_DIGITS}) IN (SELECT unnest($hashes::VARCHAR[]))
)
ORDER BY posted_at, strlen(tweet_id), tweet_id
"""


def read_corrections(
    paths: Sequence[Path], database: duckdb.DuckDBPyConnection, labelled: Container[str]
) -> tuple[list[Reviewed], Tally]:
    """`database` has the corpus as `tweets`, and `labelled` the ids that have labels. Blank rows are sampled out."""
    rows: list[tuple[Record, Key | None, str | None, bool]] = []

    def collect(record: Record, tally: Tally) -> None:
        key = Key.parse(cell) if (cell := record.text("key")) else None
        rows.append((record, key, tweet_id_in(record), _has_answer(record, key)))
        tally.sampled_out += 1  # until it turns out to have an answer

    tally = read_records(paths, _FIELDS, collect)
    named = {"ids": [i for _, key, i, _ in rows if not key], "hashes": [key.text_hash for _, key, *_ in rows if key]}
    by_hash: dict[str, Reviewed] = {}
    by_id: dict[str | None, Reviewed] = {}
    for tweet_id, text in database.execute(_NAMED_TWEETS, named).fetchall():
        by_id[tweet_id] = by_hash.setdefault(text_hash(text), Reviewed(text))
        by_id[tweet_id].labelled[tweet_id] = tweet_id in labelled

    # A tweet may stand unanswered in an earlier file, with the events of an earlier reader.
    answered = {(record.file, key.text_hash) for record, key, _, has_answer in rows if key and has_answer}
    for record, key, tweet_id, has_answer in rows:
        reviewed = by_hash.get(key.text_hash) if key else by_id.get(tweet_id)
        if reviewed and key and (record.file, key.text_hash) in answered:
            note_shown(record, key, reviewed)
        if not has_answer:
            continue
        tally.sampled_out -= 1
        try:
            _note(record, key, reviewed or _absent(key, tweet_id), tally)
        except RowError as error:
            tally.rejections.append(Rejection(record.file, record.line, str(error), record.raw))

    usable = [one for one in by_hash.values() if (one.records or one.drawn) and _count(one, tally)]
    tally.rejections.sort(key=lambda rejection: (rejection.file, rejection.line))
    return usable, tally


def _is_claim(record: Record, key: Key | None) -> bool:
    return key.draw is not None if key else "causal" not in record.values and "correct" in record.values


def _has_answer(record: Record, key: Key | None) -> bool:
    answer, *mendings = CLAIM_ANSWERS if _is_claim(record, key) else PAIR_ANSWERS
    return bool(cell_in(record, answer)) or any(map(record.text, mendings))


def _absent(key: Key | None, tweet_id: str | None) -> Reviewed:
    if key:
        raise RowError("the corpus no longer has a tweet with this text: its files or its sample have changed")
    raise RowError(f'the corpus has no tweet with the id "{tweet_id or ""}": restore the key, or give the id as text')


def _note(record: Record, key: Key | None, reviewed: Reviewed, tally: Tally) -> None:
    if not _is_claim(record, key):
        is_new = note_pair(record, key, reviewed)
    elif key:
        is_new = note_claim(record, key, reviewed)
    else:
        raise RowError("the row has no key, which alone says what was claimed: restore it")
    if is_new:
        reviewed.records.append(record)
    else:
        tally.duplicates += 1


def _count(reviewed: Reviewed, tally: Tally) -> bool:
    """Keeps or rejects a tweet's answers together, and says which."""
    reason = _fault(reviewed)
    for record in reviewed.records:
        if reason:
            tally.rejections.append(Rejection(record.file, record.line, reason, record.raw))
        else:
            tally.rows.append(())
    return reason is None


def _fault(reviewed: Reviewed) -> str | None:
    correction = reviewed.correction
    if len(correction.shown | correction.applied_to(None).events) > MAX_EVENTS:
        return f"the tweet has more than {MAX_EVENTS} events"
    for a, b in combinations(sorted(correction.events), 2):
        if overlap(a, b) and not correction.shown.issuperset((a, b)):
            first, second = (reviewed.text[slice(*span)] for span in (a, b))
            return f'the events "{first}" and "{second}" overlap: use one of them in all of the tweet\'s rows'
    if not correction.as_read and not any(reviewed.labelled.values()) and (unanswered := correction.open_pairs()):
        cause, effect = (reviewed.text[slice(*span)] for span in unanswered[0])
        return (
            f'the tweet has no other labels, and {len(unanswered)} of its pairs have no answer, such as "{cause}" → '
            f'"{effect}": answer all of its rows, or none'
        )
    return None
