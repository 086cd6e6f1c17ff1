"""How drafts are stored: one row each, in a memo if a live model gave it, and beside its source if a file did."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl
from pydantic import TypeAdapter

from ...models.graphs.graph import Draft
from .frames import read
from .memo import Memo

STAGE = "drafts"
SCHEMA = pl.Schema({"draft": pl.String, "call_ids": pl.List(pl.String)})
# Stands for a lone model's name, so that experiments which name it differently share its drafts.
UNNAMED = ""

_JSON = TypeAdapter(Draft)


def as_json(draft: Draft) -> str:
    return _JSON.dump_json(draft).decode()


def from_json(text: str, model: str) -> Draft:
    """With `model` for a lone model's name."""
    draft = _JSON.validate_json(text)
    chains = (replace(chain, models=tuple(name or model for name in chain.models)) for chain in draft.chains)
    return replace(draft, chains=tuple(chains))


def load_drafts(folder: Path, keys: Iterable[str], model: str) -> dict[str, tuple[Draft, list[str]]]:
    """Each draft, with `model` for a lone model's name, and the calls that went into it."""
    wanted = pl.DataFrame({"key": list(keys)}, {"key": pl.String})
    if (folder / f"{STAGE}.parquet").exists():
        rows = read(folder, STAGE, "key", *SCHEMA).join(wanted, on="key", how="semi")
    else:
        rows = Memo(folder).read(wanted, SCHEMA)
    return {key: (from_json(draft, model), call_ids) for key, draft, call_ids in rows.iter_rows()}
