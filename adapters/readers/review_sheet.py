"""The correction spreadsheet's columns, answers and keys, which writing it and reading it share."""

import hashlib
import re
from dataclasses import dataclass

from ...models.tweets.annotation import Link
from .reading import RowError

COLUMNS = ("tweet_id", "text", "cause", "effect", "causal", "probability", "key")
YES, NO, NOT_A_CAUSE, NOT_AN_EFFECT = ANSWERS = ("yes", "no", "cause is not an event", "effect is not an event")

TEXT_HASH_DIGITS = 16
# It starts with a letter, so that no spreadsheet takes it for a number, a date or a formula.
_KEY = re.compile(rf"t([0-9a-f]{{{TEXT_HASH_DIGITS}}})/(\d{{1,9}})-(\d{{1,9}})/(\d{{1,9}})-(\d{{1,9}})")


def text_hash(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:TEXT_HASH_DIGITS]


@dataclass(frozen=True)
class Key:
    """Names a pair by its text and its spans, which outlast a rounded id, another sample and another tagger."""

    text_hash: str
    pair: Link

    def __str__(self) -> str:
        return f"t{self.text_hash}" + "".join(f"/{start}-{end}" for start, end in self.pair)

    @classmethod
    def parse(cls, cell: str) -> "Key":
        if not (match := _KEY.fullmatch(cell.lower())):
            raise RowError(f'the key "{cell[:60]}" is not one that `knockon review` wrote: restore it, or empty it')
        a, b, c, d = map(int, match.groups()[1:])
        return cls(match[1], ((a, b), (c, d)))
