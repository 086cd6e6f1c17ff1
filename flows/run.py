"""The main job: brings every result of an experiment up to date."""

from ..data_contracts.experiment.experiment import Experiment
from ..tasks.identities import Identities
from ..tasks.progress import listening
from ..tasks.storage.records import RunRecord
from ..tasks.storage.workspace import Workspace
from .environment import set_library_defaults
from .ledger import Run
from .plan import Plan
from .watcher import STARTING, Watcher, warnings_to


def run_experiment(experiment: Experiment, workspace: Workspace, watcher: Watcher) -> RunRecord:
    set_library_defaults()
    with workspace.locked(), listening(warnings_to(watcher)):
        run = Run.begin(workspace, experiment)
        try:
            _bring_up_to_date(run, experiment, watcher)
        except BaseException as error:
            run.fail(error)
            raise
        run.show()
    return run.record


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
