import argparse

from ...adapters.lake.workspace import Workspace
from ...adapters.warehouse.query import streaming
from ..terminal import print_rows


def run(options: argparse.Namespace) -> int:
    with streaming(Workspace.at(options.home), options.query) as (columns, rows):
        print_rows(columns, rows, options.format)
    return 0
