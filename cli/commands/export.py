import argparse
import csv
import sys
from dataclasses import fields
from itertools import chain
from pathlib import Path

from ...adapters.export.classifiers import export_classifier
from ...adapters.export.graphs import GraphFilter, export_graphs
from ...adapters.export.papers import paper_tables
from ...adapters.export.tables import table_query, write_parquet
from ...adapters.export.targets import new_file
from ...adapters.lake.workspace import Workspace
from ...adapters.warehouse.query import streaming
from ...data_contracts.errors import InputError
from ..terminal import csv_value, say


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.at(options.home)
    target = options.to and options.to.expanduser()
    match options.what:
        case "graphs":
            wanted = GraphFilter(**{field.name: getattr(options, field.name) for field in fields(GraphFilter)})
            count = export_graphs(workspace, wanted, target, options.format)
            say(f"Wrote {count:,} graph{'' if count == 1 else 's'} to {target}")
        case "table":
            _export_rows(workspace, table_query(workspace, options.name, options.experiment), target)
        case "query":
            _export_rows(workspace, options.query, target)
        case "papers":
            _export_papers(workspace, options, target)
        case "classifier":
            classifier_id = export_classifier(workspace, options.name, options.experiment, options.seed, target)
            say(f"Wrote {classifier_id} to {target}. To use it, name that folder as `saved` in [classifiers.NAME].")
    return 0


def _export_rows(workspace: Workspace, query: str, target: Path) -> None:
    suffix = target.suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise InputError(f"{target}: the name gives the format. End it in .csv or .parquet.")
    with new_file(target) as partial:
        if suffix == ".parquet":
            write_parquet(workspace, query, partial)
        else:
            _write_csv(workspace, query, partial)
    say(f"Wrote {target}")


def _write_csv(workspace: Workspace, query: str, path: Path) -> None:
    # Without a byte-order mark, Excel misreads every accent.
    with path.open("w", encoding="utf-8-sig", newline="") as file, streaming(workspace, query) as (columns, rows):
        csv.writer(file).writerows(map(csv_value, row) for row in chain([columns], rows))


def _export_papers(workspace: Workspace, options: argparse.Namespace, target: Path | None) -> None:
    form = options.format or ("latex" if target and target.suffix.lower() == ".tex" else "markdown")
    text = paper_tables(workspace, options.names, options.experiment, form)
    if target:
        with new_file(target) as partial:
            partial.write_text(text, encoding="utf-8")
        say(f"Wrote {target}")
    else:
        sys.stdout.write(text)
