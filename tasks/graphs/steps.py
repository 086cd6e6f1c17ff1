"""The steps that turn an experiment's stored graphs into its tables and verdicts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from ...data_contracts.tables.graphs import LLM_CALLS, SETUPS
from ...data_contracts.tables.validity import EVENT_MATCHES, LINK_VERDICTS
from ..llm.calls import CallStore
from ..step import Step
from ..storage.workspace import Workspace
from .assembling import SCHEMAS
from .plan import GraphPlan, GraphSet, Recipe
from .tabulating import tabulate_calls, tabulate_graphs, tabulate_setups
from .validating import gather_matches, validate

_TABLES_VERSION = 1
_VALIDATION_VERSION = 2


@dataclass(frozen=True)
class GraphSteps:
    """In the order in which they run."""

    tables: tuple[Step, ...]
    verdicts: tuple[Step, ...]
    summaries: tuple[Step, ...]


def graph_steps(
    plan: GraphPlan, workspace: Workspace, failures: Mapping[str, str], revision_of: Callable[[str], str]
) -> GraphSteps:
    """`failures` says why each missing draft is missing; a graph that needs one is a failure too."""
    tables = [_tables(graphs, workspace, failures) for graphs in plan.sets]
    verdicts = [
        step for graphs, table in zip(plan.sets, tables, strict=True) for step in _verdicts(plan, graphs, table)
    ]
    return GraphSteps(
        (*tables, *_calls(plan, workspace, failures)),
        tuple(verdicts),
        (*_matches(verdicts), *_setups(plan, workspace, tables)),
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
            labels={"model": names[model_key]},
        )


def _verdicts(plan: GraphPlan, graphs: GraphSet, tables: Step) -> Iterator[Step]:
    for name, reference in plan.references.items():
        for matcher in graphs.setup.matchers:
            yield Step(
                tables.lake,
                "verdicts",
                _VALIDATION_VERSION,
                subject=f"{graphs.subject} against {name} ({matcher})",
                inputs={"matcher": matcher},
                work=partial(validate, tables.folder, reference.step.folder),
                needs=(tables, reference.step),
                tables=(LINK_VERDICTS.name,),
                labels={"reference": name, "matcher": matcher},
            )


def _matches(verdicts: list[Step]) -> Iterator[Step]:
    groups: dict[tuple[str, str], list[Step]] = {}
    for step in verdicts:
        groups.setdefault((step.labels["reference"], step.labels["matcher"]), []).append(step)
    for (reference, matcher), steps in groups.items():
        yield Step(
            steps[0].lake,
            EVENT_MATCHES.name,
            _VALIDATION_VERSION,
            subject=f"{reference} ({matcher})",
            inputs={},
            work=partial(gather_matches, [step.folder for step in steps]),
            needs=tuple(sorted(steps, key=lambda step: step.key)),
            tables=(EVENT_MATCHES.name,),
            labels=steps[0].labels,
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
