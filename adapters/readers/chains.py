"""Recorded chains: PolarIs as published, and a plain form with each chain as a list of events."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from .reading import Reading, RowError, Tally
from .records import Record, read_records, whole_characters
from .relations import CAUSE_NAMES, EFFECT_NAMES, PAIR_ID_NAMES, pair_id
from .scan.columns import Fields

_FIELDS = Fields(
    {
        "pair_id": PAIR_ID_NAMES,
        "cause": CAUSE_NAMES,
        "effect": EFFECT_NAMES,
        "chains": ("chains", "all_causal_chains"),
    },
    required=(("chains",), ("pair_id", "cause"), ("pair_id", "effect")),
    fixed=("pair_id", "cause", "effect", "chains"),
)
_SCHEMA = pl.Schema(dict.fromkeys(_FIELDS.usual, pl.String()) | {"chains": pl.List(pl.List(pl.String()))})
_NOT_CHAINS = 'chains must be lists of events, such as [["rain", "runoff", "flood"]]'


def read_chains(paths: Sequence[Path]) -> Reading:
    """One row for each pair. Events are exactly as recorded, blank ones included."""
    seen: dict[str, tuple[list[list[str]], str]] = {}

    def use(record: Record, tally: Tally) -> None:
        identity, chains = pair_id(record), _chains(record.values.get("chains"))
        if identity not in seen:
            tally.rows.append((identity, record.text("cause"), record.text("effect"), chains))
            seen[identity] = (chains, f"{record.file}, line {record.line}")
        elif seen[identity][0] == chains:
            tally.duplicates += 1
        else:
            raise RowError(f"this pair has other chains at {seen[identity][1]}: give all of them in one row")

    return read_records(paths, _FIELDS, use).reading(_SCHEMA)


def _chains(recorded: Any) -> list[list[str]]:
    if recorded is None:
        return []
    if not isinstance(recorded, list):
        raise RowError(_NOT_CHAINS)
    chains: list[Any] = []
    for chain in recorded:
        chains += _joined(chain.get("causal_relations")) if isinstance(chain, dict) else [chain]
    for chain in chains:
        if not isinstance(chain, list) or not all(isinstance(event, str) for event in chain):
            raise RowError(_NOT_CHAINS)
        whole_characters("".join(chain))
    return chains


def _joined(links: Any) -> list[list[Any]]:
    """PolarIs's links, which its tables count, differ in spacing from the `chain` beside them."""
    if not isinstance(links, list) or not all(isinstance(link, dict) for link in links):
        raise RowError(_NOT_CHAINS)
    chains: list[list[Any]] = []
    for link in links:
        if not chains or chains[-1][-1] != link.get("cause"):
            chains.append([link.get("cause")])
        chains[-1].append(link.get("effect"))
    return chains
