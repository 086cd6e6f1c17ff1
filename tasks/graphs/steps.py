"""The steps that turn an experiment's stored graphs into its tables and verdicts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from ...adapters.lake.workspace import Workspace
from ...adapters.llm.calls import CallStore
from ...data_contracts.tables.graphs import LLM_CALLS, SETUPS
from ..references.steps import verdict_steps
from ..step import Step
from .assembling import SCHEMAS
from .plan import GraphPlan, GraphSet, Recipe
from .tabulating import tabulate_calls, tabulate_graphs, tabulate_setups

_TABLES_VERSION = 1


@dataclass(frozen=True)
class GraphSteps:
    """In the order in which they run."""

    tables: tuple[Step, ...]
    matches: tuple[Step, ...]
    verdicts: tuple[Step, ...]
    summaries: tuple[Step, ...]


def graph_steps(
    plan: GraphPlan, workspace: Workspace, failures: Mapping[str, str], revision_of: Callable[[str], str]
) -> GraphSteps:
    """`failures` says why each missing draft is missing; a graph that needs one is a failure too."""
    tables = [_tables(graphs, workspace, failures) for graphs in plan.sets]
    matches, verdicts = verdict_steps(plan, tables, revision_of)
    return GraphSteps(
        (*tables, *_calls(plan, workspace, failures)), matches, verdicts, tuple(_setups(plan, workspace, tables))
    )


def failure_of(recipe: Recipe, failures: Mapping[str, str]) -> str | None:
    return next((failures[key] for _, key in recipe.drafts if key in failures), None)


def _tables(graphs: GraphSet, workspace: Workspace, failures: Mapping[str, str]) -> Step:
    setup = {
        "setup_id": graphs.setup.id,
        "dataset": graphs.dataset,
        "method": graphs.setup.section.method,
        "model": graphs.setup.model,
        "mode": graphs.setup.section.mode,
    }
    failed = {i: reason for i, recipe in graphs.recipes.items() if (reason := failure_of(recipe, failures))}
    keys = {pair_id: recipe.key for pair_id, recipe in graphs.recipes.items() if pair_id not in failed}
    return Step(
        workspace.lake,
        "graph_tables",
        _TABLES_VERSION,
        subject=graphs.subject,
        inputs={"set-up": setup, "graphs": keys, "failures": failed},
        work=partial(tabulate_graphs, workspace.lake, setup, keys, failed),
        tables=tuple(SCHEMAS),
    )


def _calls(plan: GraphPlan, workspace: Workspace, failures: Mapping[str, str]) -> Iterator[Step]:
    names: dict[str, str] = {}
    drafts: dict[str, set[str]] = {}
    for question in plan.questions.values():
        for name in question.models:
            model_key = plan.members[name].key
            names.setdefault(model_key, name)
            if question.key not in failures:
                drafts.setdefault(model_key, set()).add(question.key)
    for model_key, keys in drafts.items():
        yield Step(
            workspace.lake,
            LLM_CALLS.name,
            _TABLES_VERSION,
            subject=names[model_key],
            inputs={"model": model_key, "graphs": sorted(keys)},
            work=partial(tabulate_calls, workspace.lake, CallStore(workspace.calls), model_key, list(keys)),
            tables=(LLM_CALLS.name,),
            constants={"model": names[model_key]},
        )


def _setups(plan: GraphPlan, workspace: Workspace, tables: list[Step]) -> Iterator[Step]:
    if rows := sorted((setup.row() for setup in plan.setups), key=lambda row: row["setup_id"]):
        yield Step(
            workspace.lake,
            SETUPS.name,
            _TABLES_VERSION,
            subject="all",
            inputs={"set-ups": rows},
            work=partial(tabulate_setups, rows, [step.folder for step in tables], CallStore(workspace.calls)),
            needs=tuple(sorted(tables, key=lambda step: step.key)),
            tables=(SETUPS.name,),
        )
