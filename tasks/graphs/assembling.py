"""Assembles drafts into graphs, and measures them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake.drafts import load_drafts
from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.memo import Memo
from ...data_contracts.experiment.graphs import GraphsSpec
from ...data_contracts.tables import graphs as tables
from ...models.graphs.graph import Graph, Pair
from ..inputs.pairs import Ingested
from ..step import Step, Unkeyed
from .drafting import Drafts
from .setups import Setup

STAGE = "graphs"
_VERSION = 2
_GRAPHS_PER_FILE = 500
_ON_PUBLISHING = (*(column.name for column in tables.GRAPH_COLUMNS), tables.STALE.name)

# A stored graph is one row, with a list of rows for each table. It belongs to no set-up or pair id.
SCHEMA = pl.Schema(
    {
        table.name: pl.List(
            pl.Struct(table.schema(without=("graph_id",) if table is tables.CHAINS else _ON_PUBLISHING))
        )
        for table in (
            tables.CHAINS,
            tables.GRAPH_CALLS,
            tables.GRAPH_EDGES,
            tables.GRAPH_METRICS,
            tables.GRAPH_REPAIRS,
            tables.PAIR_FAILURES,
        )
    }
)


@dataclass(frozen=True)
class GraphSet:
    """One set-up's graphs of one data set."""

    setup: Setup
    dataset: str
    step: Step
    # The step that holds each team's drafts.
    sources: tuple[Step, ...]
    # `pair_id`, `cause`, `effect` and the graph's `key`, or the `failure` that kept this run from one of its drafts.
    pairs: pl.DataFrame


def assembled(setup: Setup, dataset: str, pairs: Ingested, drafts: Sequence[Drafts]) -> GraphSet:
    section = setup.section
    way = fingerprint(_VERSION, section.method, section.mode, section.min_agreement, [one.model for one in drafts])
    words = pairs.rows.select("cause", "effect").rows()
    keys = [fingerprint(way, *row) for row in zip(words, *(one.rows["digest"] for one in drafts), strict=True)]
    rows = pairs.rows.select(
        "pair_id",
        "cause",
        "effect",
        key=pl.Series(keys, dtype=pl.String),
        drafts=pl.concat_list(pl.lit(one.rows["key"]) for one in drafts),
        failure=pl.coalesce(pl.lit(one.rows["failure"]) for one in drafts),
    )
    subject, memo = f"{setup.title} on {dataset}", Memo.of(pairs.step.lake, STAGE, way, setup.id)
    items = rows.filter(pl.col("failure").is_null()).select("key", "cause", "effect", "drafts")
    step = Step(
        pairs.step.lake,
        STAGE,
        _VERSION,
        subject=subject,
        title=f"assemble {subject}",
        inputs={**setup.ingredients, "pairs": dict(zip(rows["pair_id"], words, strict=True))},
        work=assemble_graphs,
        arguments=(section, [(one.model, Unkeyed(one.source)) for one in drafts], memo, Unkeyed(pairs.step)),
        items=items,
        memos=(memo,),
    )
    return GraphSet(setup, dataset, step, tuple(one.source for one in drafts), rows.drop("drafts"))


def assemble_graphs(
    section: GraphsSpec, sources: Sequence[tuple[str, Path]], memo: Memo, _pairs: Path, recipes: pl.DataFrame
) -> None:
    """Unites each pair's drafts in one graph, repaired in clean mode."""
    import pyarrow

    from ...models.graphs.assemble import assemble

    def built(chunk: pl.DataFrame) -> pl.DataFrame:
        stored = [load_drafts(folder, chunk["drafts"].list.get(i), model) for i, (model, folder) in enumerate(sources)]
        rows = []
        for cause, effect, keys in chunk.select("cause", "effect", "drafts").iter_rows():
            drafts, calls = zip(*(of_team[key] for of_team, key in zip(stored, keys, strict=True)), strict=True)
            graph = assemble(Pair(cause, effect), drafts, section.method, section.mode, section.min_agreement)
            rows.append(_row(graph, sorted(set().union(*calls))))
        # Through Arrow, which converts lists many times faster than polars does.
        return pl.DataFrame(pyarrow.Table.from_pylist(rows, pl.DataFrame(schema=SCHEMA).to_arrow().schema))

    memo.fill(recipes, built, _GRAPHS_PER_FILE)


def _row(graph: Graph, call_ids: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    from ...models.graphs.metrics import measure

    links = [(edge.cause, edge.effect) for edge in graph.edges]
    return {
        tables.CHAINS.name: list(_chain_steps(graph)) if links else [],
        tables.GRAPH_CALLS.name: [{"call_id": call_id} for call_id in call_ids],
        tables.GRAPH_EDGES.name: [{**vars(edge), "support": len(edge.chains)} for edge in graph.edges],
        tables.GRAPH_METRICS.name: [asdict(measure(links))] if links else [],
        tables.GRAPH_REPAIRS.name: [{**vars(repair)} for repair in graph.repairs],
        tables.PAIR_FAILURES.name: [] if links else [{"reason": graph.failure, "will_retry": False}],
    }


def _chain_steps(graph: Graph) -> Iterator[dict[str, Any]]:
    for number, chain in enumerate(graph.chains):
        # The first event goes to the model that stated the first link.
        for position, (event, model) in enumerate(zip(chain.events, chain.models[:1] + chain.models, strict=False)):
            yield {"model": model, "chain": number, "position": position, "event": event}
