"""Finds a pair's published graph."""

from dataclasses import dataclass

from ..storage.workspace import Workspace
from .query import ask, reading
from .statements import sql_files


@dataclass(frozen=True)
class Link:
    cause: str
    effect: str
    support: int
    origin: str
    verdicts: str | None = None


@dataclass(frozen=True)
class Published:
    experiment: str
    model: str
    method: str
    mode: str
    links: list[Link]
    other_models: list[str]


def find_graph(workspace: Workspace, cause: str, effect: str, wanted: dict[str, object]) -> Published | None:
    """`wanted` holds the model, method, mode, iterations and seed; None stands for any."""
    if not workspace.database.exists():
        return None
    queries = sql_files("explain")
    with reading(workspace) as connection:
        graphs = connection.execute(queries["graphs"], {"cause": cause, "effect": effect, **wanted}).fetchall()
        if not graphs:
            return None
        graph_id, experiment, model, method, mode = graphs[0]
        links = [Link(*row) for row in ask(connection, queries["links"], [experiment, graph_id]).rows]
    return Published(experiment, model, method, mode, links, sorted({graph[2] for graph in graphs} - {model}))
