"""The bridge: a corpus's strongest cascades, restated by an LLM as pairs to build graphs for."""

from dataclasses import asdict

from ...adapters.lake.fingerprint import fingerprint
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
from ..step import Step, deferred


def bridge_step(
    name: str, spec: CascadePairs, cascades: Step, experiment: Experiment, workspace: Workspace, identities: Identities
) -> Step:
    """A plan also needs `labels.calls.call_steps` of all its steps, once, to publish their calls in `llm_calls`."""
    model = live_model(spec.model, f"pairs.{name}", experiment, identities)
    return Step(
        workspace.lake,
        CASCADE_PAIRS.name,
        version=1,
        subject=f"pairs.{name}",
        inputs={
            "model": model.identity.key,
            "prompt": fingerprint(asdict(rewriting_request("a cause", "an effect", ["any tweet"]))),
            "limit": spec.limit,
        },
        work=deferred(
            ".tasks.graphs.restating.restate_cascades", model, CallStore(workspace.calls), spec.limit, cascades.folder
        ),
        needs=(cascades,),
        tables=(PAIRS.name, *INPUT_TABLES, CASCADE_PAIRS.name),
        constants={"source": f"pairs.{name}", "dataset": name, "corpus": spec.cascades, "model": spec.model},
        calls=spec.limit,
        uses_model=model.spec.kind == "embedded",
        gpus=model.spec.gpus if model.spec.kind == "vllm" else 0,
    )
