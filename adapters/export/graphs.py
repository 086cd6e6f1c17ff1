"""Published graphs, chosen by filters, as NetworkX graphs and as files."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import duckdb
import networkx

from ...data_contracts.errors import InputError
from ..lake.workspace import Workspace
from ..warehouse.query import ask, reading
from ..warehouse.statements import sql_files
from .graph_filter import GraphFilter
from .graph_formats import FORMATS
from .targets import new_file, new_folder

_GRAPHS_PER_QUERY = 2000
_NAME_CHARACTERS = 100


def export_graphs(workspace: Workspace, wanted: GraphFilter, target: Path, form: str | None) -> int:
    """Writes one graph to a file, or any number to a folder, and counts them."""
    named = target.suffix.lower().removeprefix(".").replace("gv", "dot")
    if named in FORMATS and form not in (None, named):
        raise InputError(f"{target} is named as {named}, and --format is {form}. Leave --format out.")
    with reading(workspace) as connection:
        chosen = _choose(connection, wanted)
        if named not in FORMATS:
            form = form or "graphml"
            with new_folder(target) as folder:
                for number, graph in enumerate(_graphs(connection, chosen), 1):
                    name = f"{number:0{len(str(len(chosen)))}}-{_title(graph)}.{form}"
                    (folder / name).write_bytes(FORMATS[form](graph).encode())
        elif len(chosen) > 1:
            raise InputError(
                f"{len(chosen):,} graphs match, and {target} can hold one. "
                "Give a folder as --to, or narrow the choice with --model, --pair or --graph."
            )
        else:
            with new_file(target) as file:
                file.write_bytes(FORMATS[named](next(_graphs(connection, chosen))).encode())
    return len(chosen)


def _choose(connection: duckdb.DuckDBPyConnection, wanted: GraphFilter) -> list[dict[str, Any]]:
    if chosen := ask(connection, sql_files("export")["graphs"], asdict(wanted)).named_rows():
        return chosen
    given = " ".join(f"--{name} {value!r}" for name, value in asdict(wanted).items() if value is not None)
    if not given:
        raise InputError("The workspace has no graphs. Run an experiment with a [[graphs]] section.")
    raise InputError(f'No graph matches {given}. `knockon sql "FROM structure_summary"` shows what there is.')


def _graphs(connection: duckdb.DuckDBPyConnection, chosen: list[dict[str, Any]]) -> Iterator["networkx.DiGraph[str]"]:
    query = sql_files("export")["edges"]
    for start in range(0, len(chosen), _GRAPHS_PER_QUERY):
        some = chosen[start : start + _GRAPHS_PER_QUERY]
        keys = [[about[name] for about in some] for name in ("run_id", "graph_id")]
        edges = {(run_id, graph_id): edges for run_id, graph_id, edges in ask(connection, query, keys).rows}
        for about in some:
            yield _graph(about, edges[about["run_id"], about["graph_id"]])


def _graph(about: dict[str, Any], edges: list[dict[str, Any]]) -> "networkx.DiGraph[str]":
    """Nodes are numbered, and hold their event as `label`: an event can be any text, and an id cannot."""
    graph: networkx.DiGraph[str] = networkx.DiGraph(**{key: value for key, value in about.items() if value is not None})
    events = dict.fromkeys(edge[end] for edge in edges for end in ("cause", "effect"))
    ids = {event: f"n{number}" for number, event in enumerate(events)}
    roles = {about["cause"]: "cause", about["effect"]: "effect"}
    graph.add_nodes_from((ids[event], {"label": event, "role": roles.get(event, "step")}) for event in events)
    for edge in edges:
        facts = {key: edge[key] for key in ("support", "mentions", "models", "origin")}
        graph.add_edge(ids[edge["cause"]], ids[edge["effect"]], **facts, **dict(edge["verdicts"] or ()))
    return graph


def _title(graph: "networkx.DiGraph[str]") -> str:
    words = "{model} {method} {cause} to {effect}".format_map(graph.graph).lower()
    return re.sub(r"[^a-z0-9]+", "-", words)[:_NAME_CHARACTERS].strip("-")
