"""The main job: brings every result of an experiment up to date."""

from collections.abc import Callable
from pathlib import Path

from ..adapters.lake.records import RunRecord
from ..adapters.lake.workspace import Workspace
from .environment import set_library_defaults
from .head_start import head_start
from .ledger import running
from .watcher import STARTING, Watcher


def run_experiment(
    experiment_file: Path,
    workspace: Workspace,
    watcher: Watcher,
    on_report: Callable[[Path], None] | None = None,
    retry_failed: bool = False,
) -> RunRecord:
    """`on_report` is given the report's path, after a failed run too."""
    set_library_defaults()
    with running(experiment_file, workspace, watcher, retry_failed, on_report) as run:
        if run.plan.has_work():
            watcher.progress(STARTING, 0)
            with head_start(run) as begun:
                from .pipeline import run_flow  # seconds of imports, which an unchanged rerun is spared

                run_flow(run, experiment_file, retry_failed, begun)
        else:
            run.audit()
            run.publish()
    return run.record
