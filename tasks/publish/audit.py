"""Audits an experiment's results before they are published."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from pathlib import Path

import duckdb
import polars as pl

from ...adapters import duck
from ...adapters.lake.records import Part, RunRecord
from ...adapters.lake.workspace import Workspace
from ...adapters.progress import report_warning
from ...adapters.report.data_docs import write_data_docs
from ...adapters.warehouse.statements import sql_files
from ...data_contracts.table import Table
from ...data_contracts.tables.catalog import TABLES
from ...data_contracts.tables.runs import QUALITY_CHECKS
from .check import Check
from .contracts import contract_suites
from .drift import lost_tweets, share_suites, source_suites
from .expectations import validate
from .scope import Scope, without


def audit(workspace: Workspace, record: RunRecord, parts: Sequence[Part], last: RunRecord | None) -> list[Check]:
    """`last` is the experiment's last published run. What it had has passed, and is what the rest is compared with."""
    earlier = [part for part in last.parts if part.table != QUALITY_CHECKS.name] if last else []
    lost = [part for part in without(earlier, parts) if _fault(part, workspace.root)]
    stands = last and not lost and _audit_stands(last, record, earlier, workspace.root)
    with duck.connect() as connection:
        connection.execute("SET parquet_metadata_cache = true")
        scope = Scope(connection, workspace.root, parts, earlier if stands else [])
        tables = [TABLES[name] for name in TABLES if any(part.table == name for part in scope.added)]
        checks, validations = [_check_columns(table, scope) for table in tables], {}
        if all(check.success for check in checks):  # or the other checks could not read the files
            earlier = without(earlier, lost)
            suites = (contract_suites(scope, tables), share_suites(scope, earlier))
            found, validations = validate(*suites, source_suites(scope, earlier, record, last))
            checks += [*found, *lost_tweets(scope, earlier, record, last)]
            checks += [_check_query(connection, *query) for query in _queries(scope, tables)]
    for check in (check for check in checks if check.warning):
        report_warning(str(check))
    try:
        write_data_docs(workspace, record, checks, validations)
    except OSError as error:
        report_warning(f"The Data Docs were not written: {error}")
    return checks


def _audit_stands(last: RunRecord, record: RunRecord, parts: Sequence[Part], root: Path) -> bool:
    """Not under another release's checks, nor once a file has been made again, as a damaged one is."""
    if last.finished_at is None or last.versions.get("knockon") != record.versions.get("knockon"):
        return False
    audited_at = last.finished_at.replace(tzinfo=UTC).timestamp()
    try:
        return all((root / part.path).stat().st_mtime <= audited_at for part in parts)
    except OSError:
        return False


def _check_columns(table: Table, scope: Scope) -> Check:
    parts = [part for part in scope.added if part.table == table.name]
    fault = next(filter(None, (_fault(part, scope.root) for part in parts)), None)
    return Check(table.name, "files have the contract's columns", not fault, fault or f"all {len(parts):,} new ones do")


def _fault(part: Part, root: Path) -> str | None:
    try:
        found = pl.scan_parquet(root / part.path, glob=False).collect_schema()
    except (OSError, pl.exceptions.PolarsError) as error:
        return f"{part.path}: {error}. Delete its folder to have it remade"
    table = TABLES[part.table]
    newer = [column.name for column in table.columns if column.formerly is not None and column.name not in found]
    for column, expected in table.schema(without=(*part.labels, *newer)).items():
        if found.get(column) != expected:
            return f"{part.path}: {column} is {found.get(column, 'missing')}, not {expected}"
    return None


def _queries(scope: Scope, with_new_rows: Sequence[Table]) -> Iterator[tuple[str, str, str]]:
    """Each check's table, its name, and a query for the rows that break it."""
    for table in with_new_rows:
        if table.key:
            yield table.name, f"({', '.join(table.key)}) is unique", scope.repeated_keys(table.name)
    present = {part.table for part in scope.parts}
    for file_name, check in sql_files("checks").items():
        table_name, _, check_name = file_name.partition("__")
        if table_name in present and (query := scope.narrowed(table_name, check)):
            yield table_name, check_name.replace("_", " "), query


def _check_query(connection: duckdb.DuckDBPyConnection, table: str, name: str, query: str) -> Check:
    found = connection.execute(f"SELECT count(*) OVER (), * FROM (\n{query}\n) LIMIT 1").fetchone()
    if found is None:
        return Check(table, name, True, "0 rows break it")
    return Check(table, name, False, f"{found[0]:,} rows break it, such as {found[1:]!r}")
