import argparse

from ...adapters.lake.workspace import Workspace
from ...adapters.warehouse.comparison import compare
from ..terminal import console, print_table, say, warning


def run(options: argparse.Namespace) -> int:
    for comparison in compare(Workspace.at(options.home), options.a, options.b, max(1, options.rows)):
        say(comparison.title, "bold underline")
        if comparison.also_differs:
            console().print(warning(f"more than the model differs: {', '.join(comparison.also_differs)}"))
        for title, answer in comparison.sections.items():
            print_table(answer.columns, answer.rows, title)
        say("" if comparison.sections else "No differences.\n")
    return 0
