import argparse
import sys

from ...adapters.lake.workspace import Workspace
from ...adapters.warehouse.query import streaming
from ...adapters.warehouse.statements import sql_files
from ...data_contracts.errors import InputError
from ...data_contracts.experiment.experiment import suggestion
from ..terminal import print_rows


def run(options: argparse.Namespace) -> int:
    queries = sql_files("cookbook")
    if options.name is None:
        questions = [(name, query.partition("\n")[0].removeprefix("-- ")) for name, query in queries.items()]
        print_rows(["name", "question"], questions, options.format)
    elif options.name not in queries:
        raise InputError(f"The cookbook has no query named {options.name!r}. {suggestion(options.name, queries)}")
    elif options.sql:
        sys.stdout.write(queries[options.name])
    else:
        with streaming(Workspace.at(options.home), queries[options.name]) as (columns, rows):
            print_rows(columns, rows, options.format)
    return 0
