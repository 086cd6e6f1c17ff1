"""Keeps a pair's last published graph, marked as stale, for as long as its model gives no new one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake.frames import scan, write_table
from ...adapters.lake.lake import is_whole
from ...adapters.lake.records import RunRecord
from ...data_contracts.tables.catalog import TABLES
from ...data_contracts.tables.graphs import GRAPH_CALLS, GRAPH_METRICS, LLM_CALLS, PAIR_FAILURES, PAIRS, SETUPS
from ..step import Step
from .assembling import SCHEMA, GraphSet
from .tabulating import STAGE, VERSION, Tabulated

_TABLES = tuple(name for name in SCHEMA if name != PAIR_FAILURES.name)
# An earlier set-up's graphs stand in for the one that shares most of these with it.
_LIKENESS = ("setup_id", "mode", "crowd", "min_agreement", "iterations", "seed", "settings", "prompt_hash")


class Published:
    """The files of an experiment's last published run."""

    def __init__(self, root: Path, record: RunRecord | None) -> None:
        self._parts = [((root / part.path).parent, part) for part in (record.parts if record else ())]

    def folders(self, table: str) -> list[tuple[Path, Mapping[str, str]]]:
        return [(folder, part.labels) for folder, part in self._parts if part.table == table and is_whole(folder)]

    def rows(self, table: str, *columns: str) -> pl.DataFrame:
        frames = [_with(scan(folder, table), labels).select(columns) for folder, labels in self.folders(table)]
        return pl.concat([pl.LazyFrame(schema=TABLES[table].schema()).select(columns), *frames]).collect()


def stale_graphs(sets: Sequence[GraphSet], last: Published) -> list[Tabulated]:
    if not (failing := [graphs for graphs in sets if graphs.pairs["failure"].is_not_null().any()]):
        return []
    setups = last.rows(SETUPS.name, *SETUPS.schema(without=("bans_applied", "stale"))).to_dicts()
    earlier = last.rows(GRAPH_METRICS.name, "graph_id", "setup_id", "dataset", "pair_id", "nodes", "edges").join(
        last.rows(PAIRS.name, "dataset", "pair_id", "cause", "effect"), on=["dataset", "pair_id"]
    )
    current, found = {graphs.setup.id for graphs in sets}, []
    for graphs in failing:
        now, wanted = graphs.setup.row(), graphs.pairs.drop_nulls("failure")
        others = current - {now["setup_id"]}
        alike = [
            s
            for s in setups
            if (s["model"], s["method"]) == (now["model"], now["method"]) and s["setup_id"] not in others
        ]
        for setup in sorted(alike, key=lambda s: (-sum(s[name] == now[name] for name in _LIKENESS), s["setup_id"])):
            kept = earlier.filter(setup_id=setup["setup_id"], dataset=graphs.dataset)
            kept = kept.join(wanted, on=["pair_id", "cause", "effect"], how="semi").sort("graph_id")
            if len(kept):
                found.append(_carried(graphs, setup | {"stale": True}, kept, last))
                wanted = wanted.join(kept, on="pair_id", how="anti")
                earlier = earlier.join(kept, on="graph_id", how="anti")
    return found


def _carried(graphs: GraphSet, setup: Mapping[str, Any], kept: pl.DataFrame, last: Published) -> Tabulated:
    subject = f"stale graphs of {graphs.step.subject}, from set-up {setup['setup_id']}"
    step = Step(
        graphs.step.lake,
        STAGE,
        VERSION,
        subject=subject,
        title=f"keep the {subject}",
        # Not the folders, or each night of an outage would publish the same rows anew.
        inputs={"stale graphs": kept.rows()},
        work=carry_graphs,
        arguments=([folder for folder, _ in last.folders(GRAPH_METRICS.name)], kept.select("graph_id")),
        tables=_TABLES,
    )
    return Tabulated(step, setup, graphs.dataset, graphs.setup.matchers)


def carry_graphs(earlier: Sequence[Path], graph_ids: pl.DataFrame, folder: Path) -> None:
    for name in _TABLES:
        # Of a pair that failed under the same set-up, the earlier folders hold only the stale graph's rows.
        rows = pl.concat((scan(one, name).with_columns(stale=True) for one in earlier), how="diagonal")
        write_table(rows.join(graph_ids.lazy(), on="graph_id", how="semi").collect(), TABLES[name], folder)


def stale_calls(stale: Sequence[Tabulated], current: Sequence[Step], last: Published) -> Step:
    return Step(
        stale[0].step.lake,
        LLM_CALLS.name,
        VERSION,
        subject="stale graphs",
        title="keep the calls behind stale graphs",
        inputs={},
        work=carry_calls,
        arguments=(last.folders(LLM_CALLS.name), [one.step for one in stale], list(current)),
        tables=(LLM_CALLS.name,),
    )


def carry_calls(
    earlier: Sequence[tuple[Path, Mapping[str, str]]], stale: Sequence[Path], current: Sequence[Path], folder: Path
) -> None:
    calls = pl.LazyFrame(schema=LLM_CALLS.schema())
    calls = pl.concat([calls, *(_with(scan(one, LLM_CALLS.name), labels) for one, labels in earlier)], how="diagonal")
    calls = calls.join(pl.concat(scan(one, GRAPH_CALLS.name) for one in stale), on="call_id", how="semi")
    for one in current:
        calls = calls.join(scan(one, LLM_CALLS.name), on="call_id", how="anti")
    write_table(calls.collect(), LLM_CALLS, folder)


def _with(rows: pl.LazyFrame, constants: Mapping[str, str]) -> pl.LazyFrame:
    return rows.with_columns(**{name: pl.lit(value) for name, value in constants.items()})
