"""One graph at a time, for notebooks and scripts."""

import asyncio
import tempfile
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import TIMEOUT_MAX
from typing import TYPE_CHECKING, Any

from ..adapters.lake.workspace import Workspace
from ..adapters.readers.experiment_file import validated
from ..data_contracts.errors import InputError, KnockonError
from ..data_contracts.experiment.graphs import PAPER_SEED, GraphsSpec
from ..data_contracts.experiment.models import ModelSpec
from ..flows.single import build_one
from ..models.graphs import metrics
from ..models.graphs.graph import Graph, Pair
from .notices import as_warnings

if TYPE_CHECKING:
    import networkx

Model = str | Path | Mapping[str, Any]


def build_graph(
    cause: str,
    effect: str,
    model: Model | Sequence[Model],
    *,
    seed: int = PAPER_SEED,
    home: str | Path | None = None,
    **settings: Any,
) -> Graph:
    """Has a model explain how `cause` leads to `effect`.

    `model` is a model id or folder, which runs in this process; a dict with the keys of a `[models.NAME]`
    section; or a list of either, which is a crowd. `settings` are the keys of a `[[graphs]]` section, such as
    `method`, `mode` and `iterations`. With `home`, replies are stored in that workspace and never asked for twice.

    Where the replies make no graph, the result has no edges and its `failure` says why. Where a reply cannot be
    had, `KnockonError` is raised.
    """
    if taken := sorted(settings.keys() & {"models", "pairs", "seeds", "matchers"}):
        raise InputError(f"{taken[0]} is a key for experiments. One graph takes `model` and `seed`.")
    models: dict[str, ModelSpec] = {}
    for number, given in enumerate([model] if isinstance(model, str | Path | Mapping) else model, start=1):
        if not isinstance(given, str | Path | Mapping):
            raise InputError("A model is an id, a folder, or a dict with the keys of a [models.NAME] section.")
        spec = validated(ModelSpec, given if isinstance(given, Mapping) else {"name": str(given)}, "model")
        models[f"{spec.name} #{number}" if spec.name in models else str(spec.name)] = spec
    section = validated(GraphsSpec, {**settings, "models": list(models), "seeds": [seed]}, "build_graph")

    with tempfile.TemporaryDirectory(prefix="knockon-") as scratch, as_warnings():
        return _wait_for(build_one(Pair(cause, effect), models, section, Workspace.at(home or scratch)))


def measure(graph: Graph) -> metrics.Metrics:
    """The paper's structural metrics."""
    if not graph.edges:
        raise KnockonError(f"There is no graph to measure: {graph.failure}.")
    return metrics.measure((edge.cause, edge.effect) for edge in graph.edges)


def to_networkx(graph: Graph) -> "networkx.DiGraph[str]":
    """Edges carry `support`, `models` and `origin`."""
    import networkx

    digraph: networkx.DiGraph[str] = networkx.DiGraph(cause=graph.pair.cause, effect=graph.pair.effect)
    for edge in graph.edges:
        digraph.add_edge(edge.cause, edge.effect, support=len(edge.chains), models=edge.models, origin=edge.origin)
    return digraph


def _wait_for(building: Coroutine[Any, Any, Graph]) -> Graph:
    """In a thread, since a notebook's own event loop is already running. An interrupt cancels the work."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(building)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                # Once polars has installed its signal handler, only a wait with a timeout sees Ctrl-C.
                return thread.submit(loop.run_until_complete, task).result(TIMEOUT_MAX)
            finally:
                loop.call_soon_threadsafe(task.cancel)
    finally:
        loop.close()
