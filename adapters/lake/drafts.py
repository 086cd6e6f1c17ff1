"""How drafts are stored: one row each, whether a live model or a recorded file gave it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl
from pydantic import TypeAdapter

from ...models.graphs.graph import Draft
from .batches import read_batches

STAGE = "drafts"
VERSION = 1
SCHEMA = pl.Schema({"key": pl.String, "draft": pl.String, "call_ids": pl.List(pl.String)})
# Stands for a lone model's name, so that experiments which name it differently share its drafts.
UNNAMED = ""

_JSON = TypeAdapter(Draft)


def as_json(draft: Draft) -> str:
    return _JSON.dump_json(draft).decode()


def load_drafts(index: Mapping[str, Path], keys: Iterable[str]) -> dict[str, tuple[Draft, list[str]]]:
    """Each draft, and the calls that went into it."""
    rows = read_batches(index, keys, STAGE, SCHEMA).iter_rows()
    return {key: (_JSON.validate_json(draft), call_ids) for key, draft, call_ids in rows}


def signed(draft: Draft, model: str) -> Draft:
    """The draft with its lone model's name filled in."""
    chains = (replace(chain, models=tuple(name or model for name in chain.models)) for chain in draft.chains)
    return replace(draft, chains=tuple(chains))
