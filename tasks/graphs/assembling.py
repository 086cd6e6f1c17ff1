"""Assembles drafts into graphs, measures them and stores them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake.batches import write_batch
from ...adapters.lake.drafts import load_drafts, signed
from ...adapters.lake.lake import Lake
from ...adapters.progress import report_progress
from ...data_contracts.tables import graphs as tables
from ...models.graphs.graph import Graph
from .plan import GRAPHS_STAGE, Recipe

_IDENTIFYING = tuple(column.name for column in tables.GRAPH_COLUMNS)

# A stored graph belongs to no set-up or pair id: its key stands in for them.
SCHEMAS = {
    table.name: pl.Schema({"key": pl.String(), **table.schema(without=without)})
    for table, without in (
        (tables.CHAINS, ("graph_id",)),
        (tables.GRAPH_CALLS, _IDENTIFYING),
        (tables.GRAPH_EDGES, _IDENTIFYING),
        (tables.GRAPH_METRICS, _IDENTIFYING),
        (tables.GRAPH_REPAIRS, _IDENTIFYING),
        (tables.PAIR_FAILURES, _IDENTIFYING),
    )
}


def assemble_graphs(recipes: Sequence[Recipe], draft_index: Mapping[str, Path], lake: Lake) -> None:
    from ...models.graphs.assemble import assemble

    stored = load_drafts(draft_index, (key for recipe in recipes for _, key in recipe.drafts))
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in SCHEMAS}
    for done, recipe in enumerate(recipes, start=1):
        drafts = [signed(stored[key][0], model) for model, key in recipe.drafts]
        graph = assemble(recipe.pair, drafts, recipe.method, recipe.mode, recipe.min_agreement)
        call_ids = sorted({call_id for _, key in recipe.drafts for call_id in stored[key][1]})
        for table, row in _rows(graph, call_ids):
            row["key"] = recipe.key
            rows[table].append(row)
        report_progress(done, len(recipes))
    frames = {name: _frame(rows[name], schema) for name, schema in SCHEMAS.items()}
    write_batch(lake, GRAPHS_STAGE, [recipe.key for recipe in recipes], frames)


def _frame(rows: list[dict[str, Any]], schema: pl.Schema) -> pl.DataFrame:
    """Through Arrow, which converts the edges' lists many times faster than polars does."""
    import pyarrow

    return pl.DataFrame(pyarrow.Table.from_pylist(rows, pl.DataFrame(schema=schema).to_arrow().schema))


def _rows(graph: Graph, call_ids: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    from ...models.graphs.metrics import measure

    for call_id in call_ids:
        yield tables.GRAPH_CALLS.name, {"call_id": call_id}
    for repair in graph.repairs:
        yield tables.GRAPH_REPAIRS.name, {**vars(repair)}
    if not graph.edges:
        yield tables.PAIR_FAILURES.name, {"reason": graph.failure, "will_retry": False}
        return
    yield tables.GRAPH_METRICS.name, asdict(measure((edge.cause, edge.effect) for edge in graph.edges))
    for edge in graph.edges:
        yield tables.GRAPH_EDGES.name, {**vars(edge), "support": len(edge.chains)}
    for number, chain in enumerate(graph.chains):
        # The first event goes to the model that stated the first link.
        for position, (event, model) in enumerate(zip(chain.events, chain.models[:1] + chain.models, strict=False)):
            yield tables.CHAINS.name, {"model": model, "chain": number, "position": position, "event": event}
