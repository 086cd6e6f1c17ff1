import argparse

from ...examples import EXAMPLE
from ...flows.run import run_experiment
from ...tasks.experiment_file import read_experiment
from ...tasks.storage.workspace import Workspace
from ...tasks.warehouse.summary import closing_line, summarise
from ..progress import ProgressDisplay
from ..terminal import print_table, say


def run(options: argparse.Namespace) -> int:
    experiment = read_experiment(options.experiment or EXAMPLE)
    workspace = Workspace.at(options.home)
    with ProgressDisplay() as display:
        record = run_experiment(experiment, workspace, display)

    for title, answer in summarise(workspace, experiment.name).items():
        print_table(answer.columns, answer.rows, title)
    say(f"\n{closing_line(record)}", "bold")
    if options.experiment is None:
        say("The example's pairs, reference and tweets are invented. `knockon init` starts an experiment of your own.")
    say(f'Results are in {workspace.database}. Try: knockon sql "SHOW TABLES"')
    return 0 if record.status == "succeeded" else 1
