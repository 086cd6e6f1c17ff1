"""The main job: brings every result of an experiment up to date."""

from collections.abc import Callable
from pathlib import Path

from ..adapters.lake.records import RunRecord
from ..adapters.lake.workspace import Workspace
from ..adapters.llm.identities import Identities
from ..adapters.progress import listening
from ..adapters.report.writing import write_report_of_run
from ..data_contracts.experiment.experiment import Experiment
from .environment import set_library_defaults
from .ledger import Run
from .plan import Plan
from .watcher import STARTING, Watcher, warnings_to


def run_experiment(
    experiment: Experiment, workspace: Workspace, watcher: Watcher, on_report: Callable[[Path], None] | None = None
) -> RunRecord:
    """`on_report` is given the report's path, after a failed run too."""
    set_library_defaults()
    with workspace.locked(), listening(warnings_to(watcher)):
        run = Run.begin(workspace, experiment)
        try:
            _bring_up_to_date(run, experiment, watcher)
        except BaseException as error:
            run.fail(error)
            if isinstance(error, Exception):  # whoever interrupts a run does not want to wait
                _leave_report(run, watcher, on_report)
            raise
        run.show()
        _leave_report(run, watcher, on_report)
    return run.record


def _leave_report(run: Run, watcher: Watcher, on_report: Callable[[Path], None] | None) -> None:
    try:
        path = write_report_of_run(run.workspace, run.record)
    except Exception as error:  # the run is on record by now, and its own outcome is what counts
        watcher.warn(f"This run's report was not written: {error}\n`knockon report` tries again.")
    else:
        if on_report:
            on_report(path)


def _bring_up_to_date(run: Run, experiment: Experiment, watcher: Watcher) -> None:
    identities = Identities(run.workspace)
    plan = Plan.of(experiment, run.workspace, identities)
    identities.save()
    if plan.has_work():
        watcher.progress(STARTING, 0)
        from .pipeline import run_pipeline  # seconds of imports, which an unchanged rerun is spared

        run_pipeline(run, plan, watcher)
    else:
        run.check_sources(plan)
        run.publish(plan, watcher)
