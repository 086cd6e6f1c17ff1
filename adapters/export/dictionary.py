"""The data dictionary, from the tables' contracts."""

from collections.abc import Iterator, Sequence

from ...data_contracts.table import Column, Table
from ...data_contracts.tables import cascades, classifiers, graphs, impacts, labels, places, tweets, validity
from ...data_contracts.tables import intervals as evidence
from ...data_contracts.tables.catalog import TABLES, VIEWS
from ...data_contracts.tables.comparisons import COMPARISONS
from ...data_contracts.tables.runs import RUNS
from .typesetting import markdown_text

_SUBJECTS: dict[str, Sequence[Table]] = {
    "Graphs": (*graphs.TABLES, *graphs.VIEWS),
    "Validity": (*validity.TABLES, *validity.VIEWS),
    "Tweets": tweets.TABLES,
    "Places": places.TABLES,
    "Impacts": (*impacts.TABLES, *impacts.VIEWS),
    "Classifiers": (*classifiers.TABLES, *classifiers.VIEWS),
    "Test scores": (*evidence.TABLES, *evidence.VIEWS),
    "Cascades": (*cascades.TABLES, *cascades.VIEWS),
    "Labels": labels.TABLES,
    "Comparisons": COMPARISONS,
}


def data_dictionary() -> list[str]:
    listed = {table.name for tables in _SUBJECTS.values() for table in tables}
    others = [table for table in (RUNS, *TABLES.values(), *VIEWS.values()) if table.name not in listed]
    subjects = _SUBJECTS | {"Runs and inputs": others}
    lines = ["", "| subject | tables and views |", "|---|---|"]
    for subject, tables in subjects.items():
        lines.append(f"| {subject} | {', '.join(f'[`{table.name}`](#{table.name})' for table in tables)} |")
    for subject, tables in subjects.items():
        lines += ["", f"## {subject}", *(line for table in tables for line in _entry(table))]
    return lines


def _entry(table: Table) -> Iterator[str]:
    kind = "" if table is RUNS or table.name in TABLES else " A view."
    key = f" Key: {_names(table.key)}." if table.key else ""
    yield from ("", f"### `{table.name}`", "", f"{markdown_text(table.comment)}{kind}{key}", "")
    yield from ("| column | type | meaning |", "|---|---|---|")
    for column in table.columns:
        yield f"| `{column.name}` | {column.sql_type}{' or null' if column.nullable else ''} | {_meaning(column)} |"


def _meaning(column: Column) -> str:
    meaning = markdown_text(column.comment)
    if any(value not in column.comment for value in column.one_of):
        return f"{meaning} One of {_names(column.one_of)}."
    if column.minimum is not None and column.maximum is not None:
        return f"{meaning} From {column.minimum:g} to {column.maximum:g}."
    return meaning


def _names(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
