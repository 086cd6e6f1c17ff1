"""Results that are fingerprinted one pair at a time and stored many to a folder."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import polars as pl

from .fingerprint import fingerprint
from .frames import scan
from .lake import MANIFEST, Lake, is_whole, writing


def write_batch(lake: Lake, stage: str, keys: Sequence[str], tables: Mapping[str, pl.DataFrame]) -> None:
    """Each table has a `key` column that says which result a row belongs to."""
    with writing(lake.folder(stage, fingerprint(sorted(keys))), holds=keys) as folder:
        for name, rows in tables.items():
            rows.write_parquet(folder / f"{name}.parquet")


def batch_index(lake: Lake, stage: str) -> dict[str, Path]:
    """The folder that holds each stored result."""
    return {
        key: manifest.parent
        for manifest in sorted((lake.root / stage).glob(f"[!.]*/{MANIFEST}"))
        if is_whole(manifest.parent)
        for key in json.loads(manifest.read_bytes())["holds"]
    }


def read_batches(index: Mapping[str, Path], keys: Iterable[str], table: str, schema: pl.Schema) -> pl.DataFrame:
    """The rows of the given results, each from one folder even where two hold it."""
    by_folder: dict[Path, set[str]] = {}
    for key in keys:
        by_folder.setdefault(index[key], set()).add(key)
    scans = [
        scan(folder, table).filter(pl.col("key").is_in(list(held))).select(schema.names())
        for folder, held in by_folder.items()
    ]
    return pl.concat([pl.LazyFrame(schema=schema), *scans]).collect()
