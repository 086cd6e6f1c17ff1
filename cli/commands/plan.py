import argparse
from collections import Counter
from dataclasses import astuple, fields

from ...adapters.lake.workspace import Workspace
from ...adapters.progress import listening
from ...adapters.readers.experiment_file import read_experiment
from ...examples import EXAMPLE
from ...flows.forecast import Pending, forecast
from ...flows.watcher import warnings_to
from ..progress import ProgressDisplay
from ..terminal import print_rows, print_table, say

_COLUMNS = [field.name for field in fields(Pending)]
_MOST_ALIKE = 3


def run(options: argparse.Namespace) -> int:
    experiment = read_experiment(options.experiment or EXAMPLE)
    with listening(warnings_to(ProgressDisplay())):
        pending = forecast(experiment, Workspace.at(options.home))

    if options.format != "table":
        print_rows(_COLUMNS, [astuple(work) for work in pending], options.format)
    elif not pending:
        say(f"Nothing to compute: the workspace has every result of {experiment.name}.")
    else:
        print_table(_COLUMNS, _folded(pending))
        calls = sum(work.calls for work in pending)
        say(f"\nAbout {calls:,} new LLM call{'s' * (calls != 1)}." if calls else "\nNo new LLM calls.", "bold")
        if experiment.budget.calls is not None and calls > experiment.budget.calls:
            say(f"The budget allows {experiment.budget.calls:,} a run.")
    return 0


def _folded(pending: list[Pending]) -> list[tuple[object, ...]]:
    """Many small steps that run for the same reason make one line."""
    alike = Counter((work.stage, work.why) for work in pending if work.pairs is None)
    rows: dict[tuple[object, ...], None] = {}
    for work in pending:
        count = alike[work.stage, work.why]
        subject = f"{count} of them" if count > _MOST_ALIKE else work.subject
        rows[work.stage.replace("_", " "), subject, work.pairs, work.calls or None, work.why] = None
    return list(rows)
