"""Builds and checks one pair's graph in this process, with no Prefect or Dask."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..adapters.devices import count_gpus
from ..adapters.lake.frames import read
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.calls import CallStore
from ..adapters.llm.connect import Access
from ..adapters.llm.identities import Identities
from ..adapters.progress import report_warning
from ..data_contracts.errors import InputError
from ..data_contracts.experiment.experiment import BudgetSpec, Experiment
from ..data_contracts.experiment.graphs import GraphsSpec, Matcher
from ..data_contracts.experiment.models import ModelSpec
from ..data_contracts.tables.sources import REJECTED_ROWS
from ..data_contracts.tables.validity import REFERENCE_PAIRS
from ..models.graphs.assemble import assemble
from ..models.graphs.findings import Finding, findings
from ..models.graphs.graph import Graph, Pair
from ..models.graphs.methods import draft, expected_calls
from ..tasks.asking import consulting
from ..tasks.calls import mining_model
from ..tasks.loaded import keeping_loaded
from ..tasks.references.judging import evidence_frame, judged, verdict_frame, with_statements
from ..tasks.references.matchers import matchers_for
from ..tasks.references.sources import plan_reference
from ..tasks.run_context import RunContext, within
from ..tasks.step import with_upstream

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
    run = RunContext(SINGLE_GRAPH, BudgetSpec(), gpus and min(gpus, count_gpus()))
    with workspace.locked(), within(run):
        identities = Identities(workspace, asks_servers=True)
        access = {name: Access(model, identities.of(model)) for name, model in models.items()}
        identities.save()
        async with consulting(access, CallStore(workspace.calls)) as panel:
            answers = await panel.ask(
                spec.teams(models),
                lambda team, generate: draft(pair, {name: generate[name] for name in team}, spec, spec.seeds[0]),
                lambda _: expected_calls(spec),
            )
    if errors := [answer.error for answer in answers if answer.error and not answer.result]:
        raise errors[0]
    drafts = [answer.result for answer in answers if answer.result]
    return assemble(pair, drafts, spec.method, spec.mode, spec.min_agreement)


def check_links(
    links: Sequence[tuple[str, str]], experiment: Experiment, matchers: Sequence[Matcher], workspace: Workspace
) -> list[Finding]:
    """By the experiment's references. What is mined, embedded and matched is stored where runs find it too."""
    found: list[Finding] = []
    with workspace.locked(), keeping_loaded():
        identities = Identities(workspace, asks_servers=True)
        for name, spec in experiment.reference.items():
            reference = plan_reference(workspace, name, spec, mining_model(name, experiment, identities))
            for step in with_upstream([reference.step]):
                with within(RunContext(SINGLE_GRAPH, experiment.budget, min(step.vllm_gpus, count_gpus()))):
                    step.run()
            folder = reference.step.folder
            _check_rows(name, folder)
            for matcher in matchers_for(matchers, workspace.lake, reference, identities.revision_of):
                *_, judgements = judged(links, matcher, folder)
                quoted = with_statements(evidence_frame(judgements), folder)
                rows = verdict_frame(judgements, folder).join(
                    quoted, on=["cause", "effect"], how="left", maintain_order="left_right"
                )
                found += findings({**row, "reference": name, "matcher": matcher.name} for row in rows.to_dicts())
        identities.save()
    return found


def _check_rows(name: str, folder: Path) -> None:
    edges, rejected = read(folder, REFERENCE_PAIRS.name), read(folder, REJECTED_ROWS.name)
    if len(rejected):
        first = rejected.row(0, named=True)
        problem = (
            f"{len(rejected):,} rows of the reference {name} cannot be used, "
            f"the first at {first['file']}, line {first['line']}: {first['reason']}."
        )
        if edges.is_empty():
            raise InputError(problem)
        report_warning(problem)
