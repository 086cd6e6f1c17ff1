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
    """A query for the table's rows in the given files, with their labels filled in."""
    nothing = ", ".join(f'NULL::{column.sql_type} AS "{column.name}"' for column in table.columns)
    selects = [f"SELECT {'NULL::VARCHAR AS part_id, ' if with_part_id else ''}{nothing} WHERE false"]
    for part in parts:
        values = [literal(part.labels[c.name]) if c.name in part.labels else f'"{c.name}"' for c in table.columns]
        if with_part_id:
            values.insert(0, literal(part.id))
        # With hive partitioning, a folder named "a=b" would become a column.
        file = file_literal(root / part.path)
        selects.append(f"SELECT {', '.join(values)} FROM read_parquet({file}, hive_partitioning = false)")
    return " UNION ALL ".join(selects)
