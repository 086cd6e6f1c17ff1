"""Build graphs: from pairs to drafts, graphs, metrics and verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..adapters.lake.records import RunRecord
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.calls import CallStore
from ..adapters.llm.identities import Identities
from ..data_contracts.experiment.experiment import Experiment
from ..data_contracts.experiment.graphs import Matcher
from ..tasks.graphs.assembling import GraphSet, assembled
from ..tasks.graphs.bridge import bridged_pairs
from ..tasks.graphs.drafting import Drafting
from ..tasks.graphs.setups import resolve_setups
from ..tasks.graphs.stale import Published, stale_calls, stale_graphs
from ..tasks.graphs.tabulating import call_tables, setups_table, tabulated
from ..tasks.references.matchers import matchers_for
from ..tasks.references.steps import known_cascades, verdict_steps
from ..tasks.step import Step
from .ingest import Files


@dataclass(frozen=True)
class Graphs:
    steps: list[Step]
    drafts: list[Step]
    sets: list[GraphSet]


def build_graphs(
    experiment: Experiment,
    workspace: Workspace,
    identities: Identities,
    files: Files,
    bridges: Mapping[str, Step],
    unanswered: Mapping[str, str],
    last: RunRecord | None,
) -> Graphs:
    """`bridges` make pairs of cascades, and `unanswered` says why this run could not get some drafts."""
    pairs = files.pairs | {name: bridged_pairs(step) for name, step in bridges.items()}
    setups = resolve_setups(experiment, identities, files.recorded, pairs)
    drafting = Drafting(workspace, setups, pairs, unanswered)
    sets = [
        assembled(setup, dataset, pairs[dataset], [drafting.of(setup, team, dataset) for team in setup.teams])
        for setup in setups
        for dataset in setup.datasets
    ]
    drafts, published = list(drafting.steps.values()), Published(workspace.root, last)
    stale = stale_graphs(sets, published)
    tables = [*map(tabulated, sets), *stale]
    calls = list(call_tables(drafts, CallStore(workspace.calls)))
    calls += [stale_calls(stale, calls, published)] if stale else []
    steps = [*drafts, *(graphs.step for graphs in tables), *calls, *([setups_table(tables, calls)] if tables else [])]

    steps += [reference.step for reference in files.references.values()]
    steps += [known_cascades(reference.step) for reference in files.references.values() if experiment.corpora]
    matchers: set[Matcher] = {name for setup in setups for name in setup.matchers} if setups else {"semantic"}
    for reference in files.references.values() if pairs else ():
        for matcher in matchers_for(sorted(matchers), workspace.lake, reference, identities.revision_of):
            steps += verdict_steps(
                reference.step, matcher, tables, {dataset: one.step for dataset, one in pairs.items()}
            )
    return Graphs(steps, drafts, sets)
