"""Builds one pair's graph in this process, with no Prefect or Dask."""

import asyncio
from collections.abc import Mapping

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.graphs import GraphsSpec
from ...data_contracts.experiment.models import ModelSpec
from ...models.graphs.assemble import assemble
from ...models.graphs.graph import Graph, Pair
from ...models.graphs.methods import draft
from ..devices import claim_devices, count_gpus
from ..identities import Identities
from ..llm.calls import CallStore
from ..llm.connect import Access, connect
from ..storage.workspace import Workspace
from .asking import with_devices

# In place of a run id, on the calls that no run made.
SINGLE_GRAPH = "single graph"


async def build_one(pair: Pair, models: Mapping[str, ModelSpec], spec: GraphsSpec, workspace: Workspace) -> Graph:
    """Several models are a crowd. Replies are stored in the workspace, where runs find them too."""
    if not (pair.cause.strip() and pair.effect.strip()):
        raise InputError("The cause and the effect must each name an event.")
    if recorded := [name for name, model in models.items() if model.kind == "recorded"]:
        raise InputError(f"{recorded[0]!r} has recorded chains and cannot be asked. Name a live model.")
    if spec.min_agreement > len(models):
        raise InputError(f"min_agreement is {spec.min_agreement}, more than the number of models. Lower it.")

    gpus = sum(model.gpus for model in models.values() if model.kind == "vllm")
    with workspace.locked(), claim_devices(gpus and min(gpus, count_gpus())) as devices:
        identities = Identities(workspace)
        access = {name: Access(model, identities.of(model)) for name, model in models.items()}
        identities.save()
        async with connect(with_devices(access, devices), CallStore(workspace.calls), SINGLE_GRAPH) as connections:
            generate = {name: connection.generate for name, connection in connections.items()}
            teams = [generate] if spec.crowd == "collaborative" else [{n: g} for n, g in generate.items()]
            drafts = await asyncio.gather(*(draft(pair, team, spec, spec.seeds[0]) for team in teams))
    return assemble(pair, drafts, spec.method, spec.mode, spec.min_agreement)
