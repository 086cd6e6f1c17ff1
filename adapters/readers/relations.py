"""What pairs, references and recorded chains share: a cause, an effect, a polarity and an id."""

import hashlib
import json
import re

from .columns import name_key
from .reading import RowError
from .records import Record

MAX_EVENT_CHARACTERS = 2_000

# The published sets' columns come first: PolarIs also has an `ID` and a `Cause`, which are other things.
PAIR_ID_NAMES = ("pair_id", "custom_id", "id")
CAUSE_NAMES = (
    "Aggregated_cause v2.0",
    "Cause_no_quantifier",
    "cause",
    "causes",
    "cause_text",
    "source",
    "from",
)
EFFECT_NAMES = (
    "Aggregated_effect v2.0",
    "Effect_no_quantifier",
    "effect",
    "effects",
    "effect_text",
    "target",
    "to",
)
POLARITY_NAMES = (
    "polarity",
    "Positive/negative",
    "Positive_or_negative",
    "Causation: Positive/Negative (causes/doesn't cause or produce/do_not_produce)",
)

_POSITIVE = ("positive", "pos", "+", "produce", "produces", "cause", "causes", "positive_correlation")
_NEGATIVE = (
    *("negative", "neg", "-", "prevent", "prevents", "do_not_produce", "does_not_produce"),
    *("does_not_cause", "doesn't cause", "negative_correlation"),
)
_SIGNS = {name_key(word): words[0] for words in (_POSITIVE, _NEGATIVE) for word in words}


def event(record: Record, name: str) -> str:
    text = record.text(name)
    if text is None:
        raise RowError(f"the {name} is empty")
    if len(text) > MAX_EVENT_CHARACTERS:
        raise RowError(f"the {name} is longer than {MAX_EVENT_CHARACTERS:,} characters")
    return text


def sign(record: Record, name: str) -> str | None:
    """`positive` or `negative`, from any of the usual words."""
    text = record.text(name)
    if text is None:
        return None
    if number := re.fullmatch(r"([+-]?)1([.,]0+)?", text):
        return "negative" if number[1] == "-" else "positive"
    if name_key(text) not in _SIGNS:
        raise RowError(f'the {name} is "{text[:40]}": write positive or negative')
    return _SIGNS[name_key(text)]


def pair_id(record: Record) -> str:
    """The file's own id or, where it gives none, a hash of the cause and the effect."""
    own = record.text("pair_id")
    return own or pair_hash(event(record, "cause"), event(record, "effect"))


def pair_hash(cause: str, effect: str) -> str:
    """The same for any letter case and spacing."""
    events = [" ".join(text.casefold().split()) for text in (cause, effect)]
    return hashlib.sha256(json.dumps(events).encode()).hexdigest()[:16]
