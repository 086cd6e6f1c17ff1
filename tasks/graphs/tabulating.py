"""Gathers stored graphs, their calls and their set-ups into the tables that are published."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake import drafts
from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.frames import scan, write_table
from ...adapters.lake.memo import Memo
from ...adapters.llm.calls import CallStore
from ...data_contracts.experiment.graphs import Matcher
from ...data_contracts.tables.catalog import TABLES
from ...data_contracts.tables.graphs import GRAPH_CALLS, LLM_CALLS, PAIR_FAILURES, SETUPS
from ..calls import write_calls
from ..step import Step, Unkeyed
from .assembling import SCHEMA, GraphSet

STAGE, VERSION = "graph_tables", 2


@dataclass(frozen=True)
class Tabulated:
    """Some graphs of one set-up and data set, as tables."""

    step: Step
    # Its row in `setups`.
    setup: Mapping[str, Any]
    dataset: str
    matchers: tuple[Matcher, ...]


def tabulated(graphs: GraphSet) -> Tabulated:
    setup, pairs = graphs.setup.row(), graphs.pairs.select("pair_id", "key", "failure")
    shared = {name: setup[name] for name in ("setup_id", "method", "model", "mode")} | {"dataset": graphs.dataset}
    step = Step(
        graphs.step.lake,
        STAGE,
        VERSION,
        subject=graphs.step.subject,
        title=f"tabulate {graphs.step.subject}",
        inputs={"set-up": shared, "graphs": {pair_id: failure or key for pair_id, key, failure in pairs.rows()}},
        work=tabulate_graphs,
        arguments=(Unkeyed(graphs.step), shared, pairs),
        tables=tuple(SCHEMA),
    )
    return Tabulated(step, setup, graphs.dataset, graphs.setup.matchers)


def tabulate_graphs(graphs: Path, shared: Mapping[str, str], pairs: pl.DataFrame, folder: Path) -> None:
    graph_ids = [fingerprint(shared["setup_id"], shared["dataset"], pair_id)[:16] for pair_id in pairs["pair_id"]]
    pairs = pairs.with_columns(
        **{name: pl.lit(value) for name, value in shared.items()},
        graph_id=pl.Series(graph_ids, dtype=pl.String),
        stale=False,
    )
    stored = Memo(graphs).read(pairs.filter(pl.col("failure").is_null()), SCHEMA)
    for name in SCHEMA:
        # Stored columns win: a chain's model is the member, not the crowd.
        rows = stored.filter(pl.col(name).list.len() > 0).select(*pairs.columns, row=name).explode("row")
        rows = rows.with_columns(pl.col("row").struct.unnest())
        if name == PAIR_FAILURES.name:
            unanswered = pairs.drop_nulls("failure").with_columns(reason="failure", will_retry=True)
            rows = pl.concat([rows, unanswered], how="diagonal")
        write_table(rows, TABLES[name], folder)


def call_tables(asking: Sequence[Step], store: CallStore) -> Iterator[Step]:
    """A step for each model's rows in `llm_calls`. `asking` holds the steps that make drafts."""
    by_model: dict[str, tuple[str, list[Step]]] = {}
    for step in asking:
        for name, model in step.arguments[0].items():
            by_model.setdefault(model.identity.key, (name, []))[1].append(step)
    for model_key, (name, steps) in by_model.items():
        keys = [step.items.select("key").unique() for step in steps if step.items is not None]
        digests = pl.concat(
            s.memos[0].read(k, pl.Schema({"digest": pl.String})) for s, k in zip(steps, keys, strict=True)
        )
        yield Step(
            steps[0].lake,
            LLM_CALLS.name,
            VERSION,
            subject=name,
            title=f"tabulate the calls to {name}",
            inputs={"model": model_key, "graphs": [sum(map(len, keys)), sorted(digests["digest"])]},
            work=tabulate_calls,
            arguments=(store, model_key, [(Unkeyed(step), of_step) for step, of_step in zip(steps, keys, strict=True)]),
            tables=(LLM_CALLS.name,),
            constants={"model": name},
        )


def tabulate_calls(store: CallStore, model_key: str, asked: Sequence[tuple[Path, pl.DataFrame]], folder: Path) -> None:
    lists = pl.Schema({"call_ids": drafts.SCHEMA["call_ids"]})
    used = pl.concat(Memo(memo).read(keys, lists) for memo, keys in asked)
    write_calls(store, model_key, used.lazy().select(call_id=pl.col("call_ids").explode()), folder)


def setups_table(tables: Sequence[Tabulated], calls: Sequence[Step]) -> Step:
    # A set-up is stale only if none of its graphs is this run's.
    setups = {one.setup["setup_id"]: one.setup for one in sorted(tables, key=lambda one: not one.setup["stale"])}
    rows = [setups[setup_id] for setup_id in sorted(setups)]
    upstream = (sorted(steps, key=lambda step: step.key) for steps in ([one.step for one in tables], calls))
    return Step(
        tables[0].step.lake,
        SETUPS.name,
        VERSION,
        subject="all",
        title="tabulate the set-ups",
        inputs={"set-ups": rows},
        work=tabulate_setups,
        arguments=(rows, *upstream),
        tables=(SETUPS.name,),
    )


def tabulate_setups(
    rows: Sequence[Mapping[str, Any]], graphs: Sequence[Path], calls: Sequence[Path], folder: Path
) -> None:
    applied = pl.LazyFrame(schema={"call_id": pl.String, "bans_applied": pl.Boolean})
    applied = pl.concat([applied, *(scan(one, LLM_CALLS.name).select("call_id", "bans_applied") for one in calls)])
    bans = (
        pl.concat(scan(one, GRAPH_CALLS.name) for one in graphs)
        .join(applied.drop_nulls(), on="call_id")
        .group_by("setup_id")
        .agg(pl.col("bans_applied").all())
    )
    setups = pl.LazyFrame(list(rows), SETUPS.schema(without=("bans_applied",)))
    write_table(setups.join(bans, on="setup_id", how="left", maintain_order="left").collect(), SETUPS, folder)
