"""What a run would do, and why."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..adapters.lake.records import last_published, read_records
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..adapters.progress import report_warning
from ..data_contracts.experiment.experiment import Experiment
from ..tasks.graphs.estimate import estimate_calls
from ..tasks.step import Step
from .plan import Plan


@dataclass(frozen=True)
class Pending:
    stage: str
    subject: str
    pairs: int | None
    calls: int
    why: str


def forecast(experiment: Experiment, workspace: Workspace) -> list[Pending]:
    last = last_published(read_records(workspace), experiment.name)
    plan = Plan(experiment, workspace, Identities(workspace), last)
    for problem in {member.problem for graphs in plan.graphs.sets for member in graphs.setup.members} - {None}:
        report_warning(str(problem))

    # Drafts are listed with their graphs, and the partitions of a step together.
    waiting: dict[tuple[str, str], list[Step]] = {}
    for step in plan.steps:
        if step not in plan.graphs.drafts and not step.done:
            waiting.setdefault((step.stage, step.subject), []).append(step)
    pending, now, calls_by_draft = [], plan.ingredients(), estimate_calls(plan.graphs.drafts)
    for (stage, subject), steps in waiting.items():
        pairs = [keys for step in steps if step.items is not None for keys in step.missing["drafts"].to_list()]
        # Popped, since a draft is paid for once however many graphs use it.
        calls = sum(step.calls for step in steps) + sum(calls_by_draft.pop(key, 0) for keys in pairs for key in keys)
        work = f"{stage}: {subject}"
        pending.append(
            Pending(stage, subject, len(pairs) or None, calls, _why(now[work], last and last.ingredients.get(work)))
        )
    return pending


def _why(now: Mapping[str, str], before: Mapping[str, str] | None) -> str:
    if before is None:
        return "new"
    changed = [name.strip() for name, value in now.items() if before.get(name) != value]
    return f"changed: {', '.join(dict.fromkeys(changed))}" if changed else "unfinished in the last run"
