"""Gathers stored graphs and calls into the tables that are published."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake import drafts
from ...adapters.lake.batches import batch_index, read_batches
from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.frames import scan
from ...adapters.lake.lake import Lake
from ...adapters.llm.calls import CallStore
from ...data_contracts.tables.catalog import TABLES
from ...data_contracts.tables.graphs import GRAPH_CALLS, LLM_CALLS, PAIR_FAILURES, SETUPS
from .assembling import SCHEMAS
from .plan import GRAPHS_STAGE


def tabulate_graphs(
    lake: Lake, setup: Mapping[str, str], keys: Mapping[str, str], failures: Mapping[str, str], folder: Path
) -> None:
    """`keys` and `failures` give, by pair id, the stored graph or why it could not be built."""
    index = batch_index(lake, GRAPHS_STAGE)
    graphs = _identified(setup, "key", keys)
    for name, schema in SCHEMAS.items():
        stored = read_batches(index, keys.values(), name, schema)
        # Stored columns win: a chain's model is the member, not the crowd.
        rows = stored.join(graphs, on="key", maintain_order="right_left").select(TABLES[name].schema().names())
        if name == PAIR_FAILURES.name:
            unanswered = _identified(setup, "reason", failures).with_columns(will_retry=True)
            rows = pl.concat([rows, unanswered.select(rows.columns)])
        rows.write_parquet(folder / f"{name}.parquet")


def _identified(setup: Mapping[str, str], column: str, by_pair: Mapping[str, str]) -> pl.DataFrame:
    graph_ids = [fingerprint(setup["setup_id"], setup["dataset"], pair_id)[:16] for pair_id in by_pair]
    columns = {"graph_id": graph_ids, "pair_id": list(by_pair), column: list(by_pair.values())}
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    return frame.with_columns(pl.lit(value).alias(name) for name, value in setup.items())


def tabulate_calls(lake: Lake, store: CallStore, model_key: str, draft_keys: Sequence[str], folder: Path) -> None:
    lists = pl.Schema({name: drafts.SCHEMA[name] for name in ("key", "call_ids")})
    used = read_batches(batch_index(lake, drafts.STAGE), draft_keys, drafts.STAGE, lists)
    call_ids = used.lazy().select(call_id=pl.col("call_ids").explode())
    calls = store.scan().filter(model_key=model_key).join(call_ids, on="call_id", how="semi")
    calls.select(LLM_CALLS.schema(without=("model",)).names()).sink_parquet(folder / f"{LLM_CALLS.name}.parquet")


def tabulate_setups(
    rows: Sequence[Mapping[str, Any]], graph_folders: Sequence[Path], store: CallStore, folder: Path
) -> None:
    bans = (
        pl.concat(scan(graphs, GRAPH_CALLS.name) for graphs in graph_folders)
        .join(store.scan().select("call_id", "bans_applied").drop_nulls(), on="call_id")
        .group_by("setup_id")
        .agg(pl.col("bans_applied").all())
    )
    setups = pl.LazyFrame(list(rows), SETUPS.schema(without=("bans_applied",)))
    setups.join(bans, on="setup_id", how="left", maintain_order="left").sink_parquet(folder / f"{SETUPS.name}.parquet")
