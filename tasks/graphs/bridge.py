"""The bridge: a corpus's strongest cascades, restated by an LLM as pairs to build graphs for."""

from collections.abc import Mapping
from dataclasses import asdict

import polars as pl

from ...adapters.lake.fingerprint import fingerprint
from ...adapters.lake.frames import read
from ...adapters.lake.workspace import Workspace
from ...adapters.llm.calls import CallStore
from ...adapters.llm.identities import Identities
from ...data_contracts.experiment.experiment import Experiment
from ...data_contracts.experiment.labels import CascadePairs
from ...data_contracts.tables.catalog import INPUT_TABLES
from ...data_contracts.tables.graphs import PAIRS
from ...data_contracts.tables.labels import CASCADE_PAIRS
from ...models.tweets.rewriting import rewriting_request
from ..calls import live_model
from ..inputs.pairs import Ingested
from ..step import Step
from .restating import restate_cascades


def bridge_steps(
    experiment: Experiment, workspace: Workspace, identities: Identities, cascades: Mapping[str, Step]
) -> dict[str, Step]:
    """The step that makes each `[pairs]` section that comes from a corpus's `cascades`."""
    return {
        name: bridge_step(name, spec, cascades[spec.cascades], experiment, workspace, identities)
        for name, spec in experiment.pairs.items()
        if isinstance(spec, CascadePairs)
    }


def bridged_pairs(bridge: Step) -> Ingested:
    """Until the bridge is done, it has no pairs."""
    return Ingested(bridge, read(bridge.folder, PAIRS.name) if bridge.done else pl.DataFrame(schema=PAIRS.schema()))


def bridge_step(
    name: str, spec: CascadePairs, cascades: Step, experiment: Experiment, workspace: Workspace, identities: Identities
) -> Step:
    model = live_model(spec.model, f"pairs.{name}", experiment, identities)
    return Step(
        workspace.lake,
        CASCADE_PAIRS.name,
        version=2,
        subject=f"pairs.{name}",
        inputs={
            "model": model.identity.key,
            "prompt": fingerprint(asdict(rewriting_request("a cause", "an effect", ["any tweet"]))),
            "limit": spec.limit,
        },
        title=f"restate the cascades of {spec.cascades}: {spec.model}",
        work=restate_cascades,
        arguments=(model, CallStore(workspace.calls), spec.limit, cascades),
        tables=(PAIRS.name, *INPUT_TABLES, CASCADE_PAIRS.name),
        constants={"source": f"pairs.{name}", "dataset": name, "corpus": spec.cascades, "model": spec.model},
        calls=spec.limit,
        asks=(model,),
        shapes_plan=True,
    )
