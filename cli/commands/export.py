"""Writing results to files."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ...adapters.export.graph_filter import GraphFilter
from ...adapters.export.targets import new_file
from ...adapters.export.text_rows import write_csv
from ...data_contracts.errors import InputError
from ..terminal import say
from . import FreeText, Home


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


def table(name: str, /, *, to: Path, experiment: str | None = None, workspace: Home) -> None:
    """A table or a view as CSV or Parquet.

    Args:
        name: Such as graph_edges or history.graph_edges.
        to: A .csv or .parquet file.
        experiment: Only this experiment's rows.
    """
    from ...adapters.export.tables import table_query

    query(table_query(workspace, name, experiment), to=to, workspace=workspace)


def query(query: FreeText, /, *, to: Path, workspace: Home) -> None:
    """A query's rows as CSV or Parquet.

    Args:
        query: Read-only SQL.
        to: A .csv or .parquet file.
    """
    from ...adapters.export.tables import write_parquet
    from ...adapters.warehouse.query import streaming

    if to.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{to}: the name gives the format. End it in .csv or .parquet.")
    with new_file(to) as path:
        if to.suffix.lower() == ".parquet":
            write_parquet(workspace, query, path)
        else:
            with streaming(workspace, query) as (columns, rows):
                write_csv(path, columns, rows)
    say(f"Wrote {to}")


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


def review(
    corpus: str,
    /,
    *,
    to: Path,
    pairs: int = 200,
    classifier: str | None = None,
    experiment: str | None = None,
    workspace: Home,
) -> None:
    """Write a corpus's least certain pairs to a spreadsheet, for a person to correct.

    Args:
        corpus: A corpus that a classifier has scored.
        to: An .xlsx or .csv file.
        pairs: About how many pairs.
        classifier: Where several scored the corpus.
        experiment: Where several have the corpus.
    """
    from ...adapters.export.review import export_review

    exported = export_review(workspace, corpus, to, pairs, classifier, experiment)
    say(
        f"Wrote {exported.pairs:,} pairs from {exported.tweets:,} tweets to {to}. Fill in its `causal` "
        f"column, name the file under `corrections` in [corpora.{corpus}], and run the experiment again."
    )
