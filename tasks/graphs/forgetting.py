"""Has drafts made again, where their replies are gone or the user wants others."""

from collections.abc import Sequence

import polars as pl

from ...adapters.lake import drafts
from ...adapters.lake.memo import Memo
from ...adapters.lake.workspace import Workspace
from ...adapters.llm.calls import CallStore
from ...data_contracts.tables.graphs import PAIR_FAILURES
from .assembling import SCHEMA, GraphSet


def forget_unbacked_drafts(workspace: Workspace) -> None:
    """A draft must lead to its replies. Only for the holder of the workspace's lock, while nothing is asked."""
    memos = [Memo(folder) for folder in workspace.lake.root.glob(f"memos/{drafts.STAGE}-*")]
    stored = CallStore(workspace.calls).scan().select(call_ids="call_id").collect()

    def unbacked(rows: pl.DataFrame) -> pl.Series:
        return rows.explode("call_ids").drop_nulls().join(stored, on="call_ids", how="anti")["key"]

    for memo in memos:
        memo.forget(["call_ids"], unbacked)


def withdraw_failed_pairs(workspace: Workspace, sets: Sequence[GraphSet]) -> None:
    """Withdraws the replies that made no graph. A crowd's members keep those that gave chains."""
    store = CallStore(workspace.calls)
    failures = pl.Schema({PAIR_FAILURES.name: SCHEMA[PAIR_FAILURES.name]})
    outputs = pl.Schema({"call_ids": drafts.SCHEMA["call_ids"], "has_chains": pl.Boolean})
    for graphs in sets:
        assert graphs.step.items is not None
        failed = (
            graphs.step.memos[0].read(graphs.step.items, failures).filter(pl.col(PAIR_FAILURES.name).list.len() > 0)
        )
        for position, source in enumerate(graphs.sources):
            if source.asks:
                rows = source.memos[0].read(failed.select(key=pl.col("drafts").list.get(position)), outputs)
                rows = rows.filter(~pl.col("has_chains")) if len(graphs.sources) > 1 else rows
                for model in source.asks:
                    store.withdraw(model.identity.key, rows["call_ids"].explode().drop_nulls().to_list())
    store.compact()
    forget_unbacked_drafts(workspace)
