"""What pairs, references and recorded chains share: a cause, an effect, a polarity and an id."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...data_contracts.errors import InputError
from .reading import RowError
from .records import Record
from .scan.columns import Fields, name_key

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
    *("sign", "relation", "relationship", "direction", "influence", "weight"),
)
# These name a cause and an effect only beside each other: alone, a source is as often a citation.
_EDGE_ENDS = {"cause": ("source", "from"), "effect": ("target", "to")}

_POSITIVE = (
    *("positive", "pos", "+", "++", "plus", "same", "up", "↑", "more", "positive_correlation", "leads to", "→", "->"),
    *("results in", "contributes to", "worsens", "drives", "triggers", "enables", "amplifies", "exacerbates"),
    *(verb + s for verb in ("produce", "cause", "increase", "raise", "promote", "strengthen") for s in ("", "s")),
    "increasing",
)
_NEGATIVE = (
    *("negative", "neg", "-", "--", "−", "–", "minus", "opposite", "inverse", "down", "↓", "less", "decreasing"),
    *("do_not_produce", "does_not_produce", "does_not_cause", "doesn't cause", "negative_correlation"),
    *(
        verb + s
        for verb in ("prevent", "decrease", "reduce", "lower", "inhibit", "mitigate", "weaken")
        for s in ("", "s")
    ),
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
    if number := re.fullmatch(r"([+−-]?)(\d*[.,]?\d*[1-9][\d.,]*)", text):
        return "negative" if number[1] in ("-", "−") else "positive"
    if name_key(text) not in _SIGNS:
        raise RowError(
            f'the {name} is "{text[:40]}": write positive or negative, or set columns = {{ {name} = "" }} if its'
            " column means something else"
        )
    return _SIGNS[name_key(text)]


def check_meaning(path: Path, fields: Fields, columns: Mapping[str, Sequence[Any]]) -> None:
    """Refuses a sheet whose cause, effect or sign may stand in a column of another name."""
    names = list(columns)
    found = fields.match(names)
    others = [name for at, name in enumerate(names) if name and not any(at in places for places in found.values())]
    ends = {end: names[found[end][0]] for end in _EDGE_ENDS}
    loose = [end for end, name in ends.items() if name_key(name) in _EDGE_ENDS[end] and end not in fields.chosen]
    if len(loose) == 1 and others:
        raise InputError(
            f'{path}: "{ends[loose[0]]}" may hold the {loose[0]} or something else, such as a citation, beside'
            f' {", ".join(others[:10])}. Name the right column, as in columns = {{ {loose[0]} = "{others[0]}" }}.'
        )
    for name in () if "polarity" in {*found, *fields.chosen} else others:
        words = [name_key(word) for value in columns[name] if value is not None and (word := str(value).strip())]
        if {_SIGNS.get(word) for word in words} == {"positive", "negative"}:
            raise InputError(
                f'{path}: "{name}" seems to hold signs. Set columns = {{ polarity = "{name}" }}, or polarity = "" if'
                " it does not."
            )


def pair_id(record: Record) -> str:
    """The file's own id or, where it gives none, a hash of the cause and the effect."""
    own = record.text("pair_id")
    return own or pair_hash(event(record, "cause"), event(record, "effect"))


def pair_hash(cause: str, effect: str) -> str:
    """The same for any letter case and spacing."""
    events = [" ".join(text.casefold().split()) for text in (cause, effect)]
    return hashlib.sha256(json.dumps(events).encode()).hexdigest()[:16]
