import argparse

from ...tasks.report.writing import write_report
from ...tasks.storage.workspace import Workspace
from ..terminal import say


def run(options: argparse.Namespace) -> int:
    target = options.to and options.to.expanduser().absolute()
    say(str(write_report(Workspace.at(options.home), options.experiment, target)))
    return 0
