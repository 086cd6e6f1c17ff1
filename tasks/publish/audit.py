"""Audits an experiment's results before they are published."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb
import polars as pl

from ...adapters.lake.records import Part, RunRecord
from ...adapters.lake.workspace import Workspace
from ...adapters.warehouse.statements import select_parts, sql_files
from ...data_contracts.table import Table
from ...data_contracts.tables.catalog import TABLES
from .check import Check
from .expectations import check_expectations


def audit(workspace: Workspace, record: RunRecord, parts: Sequence[Part], last: RunRecord | None) -> list[Check]:
    """`last` is the experiment's last published run, whose parts have been audited."""
    root = workspace.root
    parts_of = {name: [part for part in parts if part.table == name] for name in TABLES}
    tables = [TABLES[name] for name, found in parts_of.items() if found]
    checks = [_check_columns(table, parts_of[table.name], root) for table in tables]
    if not all(check.success for check in checks):
        return checks  # the other checks could not read the files

    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"SET max_expression_depth = {1000 + len(parts)}")
        for name, found in parts_of.items():
            connection.execute(f"CREATE VIEW {name} AS {select_parts(TABLES[name], found, root)}")
        checks += check_expectations(connection, tables)
        checks += [_check_query(connection, *query) for query in _queries(tables)]
    return checks


def _check_columns(table: Table, parts: Sequence[Part], root: Path) -> Check:
    name = "files have the contract's columns"
    for part in parts:
        try:
            found = pl.scan_parquet(root / part.path, glob=False).collect_schema()
        except (OSError, pl.exceptions.PolarsError) as error:
            return Check(table.name, name, False, f"{part.path}: {error}. Delete its folder to have it remade")
        for column, expected in table.schema(without=tuple(part.labels)).items():
            if found.get(column) != expected:
                observed = f"{part.path}: {column} is {found.get(column, 'missing')}, not {expected}"
                return Check(table.name, name, False, observed)
    return Check(table.name, name, True, f"all {len(parts):,} do")


def _queries(tables: Sequence[Table]) -> Iterator[tuple[str, str, str]]:
    """Each check's table, its name, and a query for the rows that break it."""
    for table in tables:
        if table.key:
            key = ", ".join(f'"{column}"' for column in table.key)
            query = f"SELECT {key} FROM {table.name} GROUP BY ALL HAVING count(*) > 1"
            yield table.name, f"({', '.join(table.key)}) is unique", query
    present = {table.name for table in tables}
    for file_name, query in sql_files("checks").items():
        table_name, _, check_name = file_name.partition("__")
        if table_name in present:
            yield table_name, check_name.replace("_", " "), query


def _check_query(connection: duckdb.DuckDBPyConnection, table: str, name: str, query: str) -> Check:
    found = connection.execute(f"SELECT count(*) OVER (), * FROM (\n{query}\n) LIMIT 1").fetchone()
    if found is None:
        return Check(table, name, True, "0 rows break it")
    return Check(table, name, False, f"{found[0]:,} rows break it, such as {found[1:]!r}")
