"""Finds a pair's published graph, and what the references say of it."""

from dataclasses import dataclass

from ...models.graphs.findings import Finding, findings
from ..lake.workspace import Workspace
from .query import ask, reading
from .statements import sql_files


@dataclass(frozen=True)
class DrawnEdge:
    cause: str
    effect: str
    support: int
    origin: str


@dataclass(frozen=True)
class Break:
    """A chain's first invalid link."""

    chain: int
    reference: str
    position: int
    cause: str
    effect: str


@dataclass(frozen=True)
class KeyEvent:
    reference: str
    event: str
    captured_by: str | None


@dataclass(frozen=True)
class Published:
    experiment: str
    model: str
    method: str
    mode: str
    stale: bool
    links: list[DrawnEdge]
    other_models: list[str]
    pair_findings: list[Finding]
    link_findings: list[Finding]
    breaks: list[Break]
    key_events: list[KeyEvent]


def find_graph(workspace: Workspace, cause: str, effect: str, wanted: dict[str, object]) -> Published | None:
    """`wanted` holds the model, method, mode, iterations and seed; None stands for any."""
    if not workspace.database.exists():
        return None
    queries = sql_files("explain")
    with reading(workspace) as connection:
        graphs = ask(connection, queries["graphs"], {"cause": cause, "effect": effect, **wanted}).rows
        if not graphs:
            return None
        graph_id, experiment, model, method, mode, stale = graphs[0]
        answers = {
            name: ask(connection, query, [experiment, graph_id]) for name, query in queries.items() if name != "graphs"
        }
    return Published(
        experiment,
        model,
        method,
        mode,
        stale,
        links=[DrawnEdge(*row) for row in answers["links"].rows],
        other_models=sorted({graph[2] for graph in graphs} - {model}),
        pair_findings=findings(answers["pair_findings"].named_rows()),
        link_findings=findings(answers["link_findings"].named_rows()),
        breaks=[Break(*row) for row in answers["breaks"].rows],
        key_events=[KeyEvent(*row) for row in answers["key_events"].rows],
    )
