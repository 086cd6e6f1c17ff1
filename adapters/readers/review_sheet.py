"""The review spreadsheets' columns, answers and keys, which writing them and reading them share."""

import base64
import hashlib
import json
import re
import zlib
from dataclasses import astuple, dataclass

from ...models.classifiers.corpus import Span
from ...models.tweets.annotation import Annotation, Meaning
from .reading import RowError

PAIR_COLUMNS = (
    *("tweet_id", "text", "cause", "effect", "causal", "probability"),
    *("cause_type", "effect_type", "right_cause_type", "right_effect_type", "key"),
)
CLAIM_COLUMNS = ("tweet_id", "text", "claim", "correct", "right_type", "right_status", "right_cause_type", "key")
YES, NO, NOT_A_CAUSE, NOT_AN_EFFECT = ANSWERS = ("yes", "no", "cause is not an event", "effect is not an event")

TEXT_HASH_DIGITS = 16
# It starts with a letter, so that no spreadsheet takes it for a number, a date or a formula.
_KEY = re.compile(rf"t([0-9a-f]{{{TEXT_HASH_DIGITS}}})((?:/\d{{1,9}}-\d{{1,9}}){{1,2}})(?:/([a-z2-7]{{1,32000}}))?")


def text_hash(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:TEXT_HASH_DIGITS]


@dataclass(frozen=True)
class Draw:
    classifier_id: str
    by_type: bool


@dataclass(frozen=True)
class Key:
    """Names a row by its text and its spans, which outlast a rounded id, another sample and another reader."""

    text_hash: str
    # A report's event, or a cause and its effect.
    spans: tuple[Span, ...]
    # The whole tweet, so that any one row tells what stays as it was. It holds none of the tweet's words.
    as_read: Annotation | None = None
    # Where the row is a claim that was drawn at random.
    draw: Draw | None = None

    def __str__(self) -> str:
        named = f"t{self.text_hash}" + "".join(f"/{start}-{end}" for start, end in self.spans)
        return f"{named}/{_packed(self.as_read, self.draw)}" if self.as_read else named

    @classmethod
    def parse(cls, cell: str) -> "Key":
        unknown = RowError(f'the key "{cell[:60]}" is not one that `knockon review` wrote: restore it')
        if not (match := _KEY.fullmatch(cell.lower())):
            raise unknown
        spans = tuple((int(start), int(end)) for start, end in re.findall(r"(\d+)-(\d+)", match[2]))
        try:
            as_read, draw = _unpacked(match[3]) if match[3] else (None, None)
        except (ValueError, TypeError, LookupError, zlib.error):
            raise unknown from None
        if (len(spans) == 1 and not draw) or (as_read and not as_read.events.issuperset(spans)):
            raise unknown
        return cls(match[1], spans, as_read, draw)


def _packed(as_read: Annotation, draw: Draw | None) -> str:
    """zlib's checksum shows a key that was cut or typed over, and base 32 survives a change of letter case."""
    numbers = {span: number for number, span in enumerate(sorted(as_read.events))}
    events = [(*span, *astuple(as_read.meanings[span])) for span in numbers]
    links = sorted((numbers[cause], numbers[effect]) for cause, effect in as_read.links)
    text = json.dumps([events, links, draw and astuple(draw)], separators=(",", ":"))
    return base64.b32encode(zlib.compress(text.encode())).decode().rstrip("=").lower()


def _unpacked(packed: str) -> tuple[Annotation, Draw | None]:
    events, links, draw = json.loads(zlib.decompress(base64.b32decode(packed + "=" * (-len(packed) % 8), True)))
    meanings = {
        (start, end): Meaning(kind, status, thing and tuple(thing)) for start, end, kind, status, thing in events
    }
    spans = list(meanings)
    linked = frozenset((spans[cause], spans[effect]) for cause, effect in links)
    return Annotation(frozenset(spans), linked, meanings), Draw(*draw) if draw else None
