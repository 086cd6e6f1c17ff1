import argparse

from ...adapters.lake.workspace import Workspace
from ...adapters.report.writing import write_report
from ..terminal import say


def run(options: argparse.Namespace) -> int:
    target = options.to and options.to.expanduser().absolute()
    say(str(write_report(Workspace.at(options.home), options.experiment, target)))
    return 0
