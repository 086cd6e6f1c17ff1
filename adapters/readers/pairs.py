"""Cause and effect pairs: PolarIs as published, and users' own."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from .reading import Reading, RowError, Tally
from .records import Record, read_records
from .relations import (
    CAUSE_NAMES,
    EFFECT_NAMES,
    PAIR_ID_NAMES,
    POLARITY_NAMES,
    check_meaning,
    event,
    pair_hash,
    pair_id,
    sign,
)
from .scan.columns import Fields

_FIELDS = Fields(
    {"pair_id": PAIR_ID_NAMES, "cause": CAUSE_NAMES, "effect": EFFECT_NAMES, "polarity": POLARITY_NAMES},
    required=(("cause",), ("effect",)),
)
_SCHEMA = pl.Schema(dict.fromkeys(_FIELDS.usual, pl.String()))


def read_pairs(paths: Sequence[Path], columns: Mapping[str, str], limit: int | None) -> Reading:
    """The first `limit` usable pairs, in the files' order, each id once."""
    seen: dict[str, tuple[tuple[str, str], str]] = {}

    def use(record: Record, tally: Tally) -> None:
        cause, effect = event(record, "cause"), event(record, "effect")
        polarity = sign(record, "polarity") or "positive"
        identity, content = pair_id(record), (pair_hash(cause, effect), polarity)
        if identity in seen:
            earlier, place = seen[identity]
            if earlier[0] != content[0]:
                raise RowError(f'the id "{identity}" belongs to another pair, at {place}')
            if earlier != content:
                raise RowError(f"the same pair has the opposite polarity at {place}")
            tally.duplicates += 1
            return
        seen[identity] = (content, f"{record.file}, line {record.line}")
        if limit is not None and len(tally.rows) >= limit:
            tally.sampled_out += 1
        else:
            tally.rows.append((identity, cause, effect, polarity))

    return read_records(paths, _FIELDS.choosing(columns), use, check_meaning).reading(_SCHEMA)
