"""What a run would do, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..adapters.lake.records import RunRecord, last_published, read_records
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.calls import CallStore
from ..adapters.llm.identities import Identities
from ..adapters.progress import report_warning
from ..data_contracts.experiment.experiment import Experiment
from ..tasks.graphs.estimate import estimate_calls
from ..tasks.graphs.plan import GRAPHS_STAGE, GraphSet
from ..tasks.step import Step
from .plan import Plan, ingredients_of


@dataclass(frozen=True)
class Pending:
    stage: str
    subject: str
    pairs: int | None
    calls: int
    why: str


def forecast(experiment: Experiment, workspace: Workspace) -> list[Pending]:
    plan = Plan.of(experiment, workspace, Identities(workspace))
    for reason in plan.graphs.unavailable.values():
        report_warning(reason)
    last = last_published(read_records(workspace), experiment.name)
    steps = [Pending(s.stage, s.subject, None, s.calls, _why(s, last)) for s in plan.steps if not s.done]
    before = sum(not step.done for step in (*(source.step for source in plan.graphs.sources), *plan.tweets.steps))
    return [*steps[:before], *_pending_graphs(plan, last), *steps[before:]]


def _pending_graphs(plan: Plan, last: RunRecord | None) -> Iterator[Pending]:
    calls = estimate_calls(plan.missing_drafts(), plan.graphs.members, CallStore(plan.workspace.calls))
    missing = {recipe.key for recipe in plan.missing_graphs()}
    for graphs in plan.graphs.sets:
        if recipes := [recipe for recipe in graphs.recipes.values() if recipe.key in missing]:
            # Popped, since a draft is paid for once however many graphs use it.
            new_calls = sum(calls.pop(key, 0) for recipe in recipes for _, key in recipe.drafts)
            yield Pending(GRAPHS_STAGE, graphs.subject, len(recipes), new_calls, _why(graphs, last))


def _why(work: Step | GraphSet, last: RunRecord | None) -> str:
    name, now = ingredients_of(work)
    if last is None or name not in last.ingredients:
        return "new"
    changed = [key.strip() for key, value in now.items() if last.ingredients[name].get(key) != value]
    return f"changed: {', '.join(dict.fromkeys(changed))}" if changed else "unfinished in the last run"
