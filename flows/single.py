"""Builds and checks one pair's graph in this process, with no Prefect or Dask."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from ..adapters.devices import count_gpus
from ..adapters.lake.frames import read
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.calls import CallStore
from ..adapters.llm.connect import Access
from ..adapters.llm.identities import Identities
from ..adapters.progress import report_warning
from ..data_contracts.errors import InputError
from ..data_contracts.experiment.experiment import BudgetSpec
from ..data_contracts.experiment.graphs import GraphsSpec, Matcher
from ..data_contracts.experiment.models import ModelSpec
from ..data_contracts.experiment.section import Source
from ..data_contracts.tables.sources import REJECTED_ROWS
from ..data_contracts.tables.validity import REFERENCE_PAIRS, REFERENCE_STATEMENTS
from ..models.graphs.assemble import assemble
from ..models.graphs.findings import Finding, findings
from ..models.graphs.graph import Graph, Pair
from ..models.graphs.methods import draft, expected_calls
from ..tasks.asking import consulting
from ..tasks.inputs.pairs import ingest_reference
from ..tasks.references.judging import evidence_frame, judged, verdict_frame
from ..tasks.references.matchers import matcher_for
from ..tasks.run_context import RunContext, within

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
    links: Sequence[tuple[str, str]],
    references: Mapping[str, Source],
    matchers: Sequence[Matcher],
    workspace: Workspace,
) -> list[Finding]:
    """Embeddings and matches are stored in the workspace, where runs find them too."""
    found: list[Finding] = []
    with workspace.locked():
        identities = Identities(workspace)
        for name, source in references.items():
            step = ingest_reference(workspace.lake, name, source)
            step.run()
            edges = _usable_edges(name, step.folder)
            for matcher_name in matchers:
                matcher = matcher_for(matcher_name, workspace.lake, step.key, identities.revision_of)
                *_, judgements = judged(links, matcher, edges)
                rows = _with_statements(verdict_frame(judgements), evidence_frame(judgements), step.folder)
                found += findings({**row, "reference": name, "matcher": matcher_name} for row in rows.to_dicts())
        identities.save()
    return found


def _usable_edges(name: str, folder: Path) -> pl.DataFrame:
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
    return edges


def _with_statements(verdicts: pl.DataFrame, evidence: pl.DataFrame, reference_folder: Path) -> pl.DataFrame:
    edge = {"cause": "reference_cause", "effect": "reference_effect"}
    statements = read(reference_folder, REFERENCE_STATEMENTS.name).rename(edge)
    quoted = evidence.join(statements, on=list(edge.values()), maintain_order="left_right")
    return verdicts.join(quoted, on=list(edge), how="left", maintain_order="left_right")
