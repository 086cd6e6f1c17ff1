"""Writing results to files."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ...adapters.export.graph_filter import GraphFilter
from ...adapters.export.targets import new_file
from ..terminal import say
from . import FreeText, Home

_Unmasked = Annotated[bool, Parameter(negative="", help="Keep handles, phone numbers, e-mail and street addresses.")]


def graphs(
    *,
    to: Path,
    format: Literal["graphml", "dot", "json"] | None = None,
    wanted: Annotated[GraphFilter | None, Parameter(name="*", group="Filters")] = None,
    workspace: Home,
) -> None:
    """Graphs as GraphML, DOT or node-link JSON.

    Args:
        to: A new folder or, for one graph, a .graphml, .dot or .json file.
        format: For a folder. The default is graphml.
    """
    from ...adapters.export.graphs import export_graphs

    count = export_graphs(workspace, wanted or GraphFilter(), to, format)
    say(f"Wrote {count:,} graph{'s' * (count != 1)} to {to}")


def table(
    name: str, /, *, to: Path, experiment: str | None = None, unmasked: _Unmasked = False, workspace: Home
) -> None:
    """A table or a view as CSV, Parquet or GeoJSON.

    Args:
        name: Such as graph_edges or history.graph_edges.
        to: A .csv, .parquet or .geojson file.
        experiment: Only this experiment's rows.
    """
    from ...adapters.export.tables import may_quote_posts, table_query

    rows = table_query(workspace, name, experiment)
    query(rows, to=to, unmasked=unmasked or not may_quote_posts(workspace, rows), workspace=workspace)


def query(query: FreeText, /, *, to: Path, unmasked: _Unmasked = False, workspace: Home) -> None:
    """A query's rows as CSV, Parquet or GeoJSON.

    Args:
        query: Read-only SQL.
        to: A .csv, .parquet or .geojson file.
    """
    from ...adapters.export.tables import export_rows

    export_rows(workspace, query, to, is_masked=not unmasked)
    say(f"Wrote {to}" + ", with handles, phone numbers and addresses masked; --unmasked keeps them" * (not unmasked))


def papers(
    *tables: str,
    to: Path | None = None,
    format: Literal["markdown", "latex"] | None = None,
    experiment: str | None = None,
    workspace: Home,
) -> None:
    """The papers' tables, with your results, as Markdown or LaTeX.

    Args:
        tables: Any of methods, structure, validity, pairs, baselines and ablations. The default is all with results.
        to: A file. The default is standard output.
        format: The default is markdown, or latex for a .tex file.
        experiment: Only this experiment's tables.
    """
    from ...adapters.export.papers import paper_tables

    format = format or ("latex" if to and to.suffix.lower() == ".tex" else "markdown")
    text = paper_tables(workspace, tables, experiment, format)
    if to:
        with new_file(to) as path:
            path.write_text(text, encoding="utf-8")
        say(f"Wrote {to}")
    else:
        sys.stdout.write(text)


def classifier(
    name: str, /, *, to: Path, seed: int | None = None, experiment: str | None = None, workspace: Home
) -> None:
    """A trained classifier, for another experiment's `saved` key.

    Args:
        name: Its name in the experiment file, or a classifier_id.
        to: A new folder.
        seed: The default is the first of its seeds.
        experiment: Where several have a classifier of that name.
    """
    from ...adapters.export.classifiers import export_classifier

    classifier_id = export_classifier(workspace, name, experiment, seed, to)
    say(f"Wrote {classifier_id} to {to}. To use it, name that folder as `saved` in [classifiers.NAME].")


def report(*, experiment: str | None = None, to: Path | None = None, workspace: Home) -> None:
    """Write the HTML report again, and print its path.

    Args:
        experiment: The default is the one that ran last.
        to: The default is a file in the workspace's reports folder.
    """
    from ...adapters.report.writing import write_report

    say(str(write_report(workspace, experiment, to and to.absolute())))
