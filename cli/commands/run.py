import argparse
from pathlib import Path

from ...adapters.lake.records import RunRecord
from ...adapters.lake.workspace import Workspace
from ...adapters.readers.experiment_file import read_experiment
from ...adapters.warehouse.summary import closing_line, summarise
from ...examples import EXAMPLE
from ...flows.run import run_experiment
from ..progress import ProgressDisplay
from ..terminal import print_table, say


def run(options: argparse.Namespace) -> int:
    experiment = read_experiment(options.experiment or EXAMPLE)
    workspace = Workspace.at(options.home)
    reports: list[Path] = []
    try:
        with ProgressDisplay() as display:
            record = run_experiment(experiment, workspace, display, reports.append)
        _summarise(workspace, record, is_example=options.experiment is None)
    finally:
        for report in reports:
            say(f"The report is {report}")
    return 0 if record.status == "succeeded" else 1


def _summarise(workspace: Workspace, record: RunRecord, is_example: bool) -> None:
    for title, answer in summarise(workspace, record.experiment).items():
        print_table(answer.columns, answer.rows, title)
    say(f"\n{closing_line(record)}", "bold")
    if is_example:
        say("The example's pairs, reference and tweets are invented. `knockon init` starts an experiment of your own.")
    say(f'Results are in {workspace.database}. Try: knockon sql "SHOW TABLES"')
