"""SQL text: the packaged files, and statements derived from the contracts."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from ...data_contracts.table import Table
from ..lake.records import Part
from ..sql_text import file_literal, literal


def sql_files(folder: str) -> dict[str, str]:
    """The queries in `sql/<folder>`, by file name."""
    entries = sorted(files("knockon.sql").joinpath(folder).iterdir(), key=lambda entry: entry.name)
    return {e.name.removesuffix(".sql"): e.read_text("utf-8") for e in entries if e.name.endswith(".sql")}


def titled_queries(folder: str) -> dict[str, str]:
    """Queries whose answers are shown to people, by the title in their first line."""
    return {query.partition("\n")[0].removeprefix("-- "): query for query in sql_files(folder).values()}


def column_names(table: Table) -> str:
    return ", ".join(f'"{column.name}"' for column in table.columns)


def column_definitions(table: Table) -> str:
    return ", ".join(f'"{column.name}" {column.sql_type}' for column in table.columns)


def select_parts(table: Table, parts: Sequence[Part], root: Path, with_part_id: bool = False) -> str:
    """A query for the table's rows in the given files, with their constants and any newer columns filled in."""
    typed = ", ".join(f'NULL::{column.sql_type} AS "{column.name}"' for column in table.columns)
    rows = f"SELECT NULL::BIGINT AS file_index, {typed} WHERE false"
    if parts:
        files = ", ".join(file_literal(root / part.path) for part in parts)
        # With hive partitioning, a folder named "a=b" would become a column.
        source = f"read_parquet([{files}], union_by_name = true, hive_partitioning = false)"
        rows += f" UNION ALL BY NAME SELECT file_index::BIGINT AS file_index, * FROM {source}"
    values = [f"{_by_file([part.id for part in parts], 'BIGINT')} AS part_id"] if with_part_id else []
    for column in table.columns:
        choices = [f'"{column.name}"::{column.sql_type}']
        if any(column.name in part.labels for part in parts):
            choices.insert(0, _by_file([part.labels.get(column.name) for part in parts], column.sql_type))
        if column.formerly is not None:
            choices.append(str(column.formerly))
        values.append(f'coalesce({", ".join(choices)}) AS "{column.name}"')
    return f"SELECT {', '.join(values)} FROM ({rows})"


def _by_file(values: Sequence[object], sql_type: str) -> str:
    listed = ", ".join("NULL" if value is None else literal(value) for value in values)
    return f"([{listed}]::{sql_type}[])[file_index + 1]"
