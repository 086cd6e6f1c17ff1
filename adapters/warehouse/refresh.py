"""Brings `knockon.duckdb` up to date with the run records, beside the old file, and swaps it in."""

import json
import shutil
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import duckdb
import polars as pl

from ...data_contracts.errors import KnockonError
from ...data_contracts.tables.catalog import INPUT_TABLES, TABLES
from ...data_contracts.tables.runs import QUALITY_CHECKS, RUNS
from ..lake.atomic import remove, replacing
from ..lake.fingerprint import fingerprint
from ..lake.records import RunRecord, recording
from ..lake.workspace import Workspace
from ..sql_text import literal
from .schema import schema_statements
from .statements import select_parts

# Clients as old as DuckDB 1.0 can open the file.
_STORAGE_VERSION = "v1.0.0"
# DuckDB spills to disk beyond this.
_MEMORY_LIMIT = "1GB"
_PARTS_PER_INSERT = 50


def commit(workspace: Workspace, records: Sequence[RunRecord]) -> None:
    """Ends the last run. Its record lands after the database, so it never claims what a query would not find."""
    with recording(workspace, records[-1]):
        refresh_database(workspace, records)


def refresh_database(workspace: Workspace, records: Sequence[RunRecord]) -> None:
    statements = schema_statements()
    with replacing(workspace.own_database) as partial:
        extend = _can_extend(workspace.own_database, fingerprint(statements), records)
        if extend:
            shutil.copyfile(workspace.own_database, partial)
        try:
            _update(partial, [] if extend else statements, workspace.root, records)
        except duckdb.Error as error:
            raise KnockonError(
                f"{workspace.database} could not be rebuilt, and is as it was: {error}\n"
                "Mend the cause, such as a full disk, and run again."
            ) from None
        finally:
            remove(_write_ahead_log(partial))

    with replacing(workspace.database) as partial:
        shutil.copyfile(workspace.own_database, partial)
        partial.chmod(0o444)
        # A client that wrote to the old file may have left a log, which would be replayed into the new one.
        remove(_write_ahead_log(workspace.database))


def _write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def _can_extend(database: Path, version: str, records: Sequence[RunRecord]) -> bool:
    """Whether the last database has today's schema and holds nothing that has since been pruned."""
    try:
        with duckdb.connect(database, read_only=True) as connection:
            if connection.sql("FROM store.schema_version").fetchall() != [(version,)]:
                return False
            return _loaded(connection) <= {(r.run_id, part.id) for r in records for part in r.parts}
    except duckdb.Error:
        return False  # absent or damaged: the lake is the record


def _loaded(connection: duckdb.DuckDBPyConnection) -> set[tuple[str, str]]:
    return set(connection.sql("SELECT run_id, part_id FROM store.run_parts").fetchall())


def _update(database: Path, schema: list[str], root: Path, records: Sequence[RunRecord]) -> None:
    config = {"memory_limit": _MEMORY_LIMIT, "temp_directory": f"{database}.spill"}
    with duckdb.connect(config=config) as connection:  # pyright: ignore[reportArgumentType]
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"ATTACH {literal(str(database))} AS knockon (STORAGE_VERSION '{_STORAGE_VERSION}')")
        connection.execute("USE knockon")
        connection.begin()
        if schema:
            connection.execute("\n;\n".join(schema))
            connection.execute("INSERT INTO store.schema_version VALUES (?)", [fingerprint(schema)])
        _store_new_parts(connection, root, records)
        _show_latest_results(connection, records)
        _list_runs(connection, records)
        connection.commit()
        connection.execute("CHECKPOINT knockon")


def _store_new_parts(connection: duckdb.DuckDBPyConnection, root: Path, records: Sequence[RunRecord]) -> None:
    loaded = _loaded(connection)
    stored = {part_id for _, part_id in loaded}
    new = [(r, part) for r in records for part in r.parts if (r.run_id, part.id) not in loaded]
    unstored = {part.id: part for _, part in new if part.id not in stored}
    for table in TABLES.values():
        parts = (part for part in unstored.values() if part.table == table.name)
        while some := list(islice(parts, _PARTS_PER_INSERT)):
            connection.execute(f"INSERT INTO store.{table.name} {select_parts(table, some, root, True)}")
    if new:
        rows = [(r.experiment, r.run_id, part.table, part.id) for r, part in new]
        connection.from_arrow(pl.DataFrame(rows, orient="row")).insert_into("store.run_parts")


def _show_latest_results(connection: duckdb.DuckDBPyConnection, records: Sequence[RunRecord]) -> None:
    shown = set(connection.sql("FROM store.shown_runs").fetchall())
    wanted = {(name, run_id) for name in TABLES for run_id in _runs_to_show(name, records)}
    for name in TABLES:
        if gone := [run_id for table, run_id in shown - wanted if table == name]:
            connection.execute(f"DELETE FROM main.{name} WHERE run_id IN ({', '.join(map(literal, gone))})")
        if come := [run_id for table, run_id in wanted - shown if table == name]:
            connection.execute(
                f"INSERT INTO main.{name} FROM history.{name} WHERE run_id IN ({', '.join(map(literal, come))})"
            )
    connection.execute("DELETE FROM store.shown_runs")
    if wanted:
        connection.from_arrow(pl.DataFrame(list(wanted), orient="row")).insert_into("store.shown_runs")


def _runs_to_show(table: str, records: Sequence[RunRecord]) -> set[str]:
    if table == QUALITY_CHECKS.name:
        return {record.run_id for record in records if record.parts}
    by_experiment: dict[str, str] = {}
    for record in records:
        if record.results_run_id:
            by_experiment[record.experiment] = record.results_run_id
        elif table in INPUT_TABLES and any(part.table == table for part in record.parts):
            by_experiment[record.experiment] = record.run_id
    return set(by_experiment.values())


def _list_runs(connection: duckdb.DuckDBPyConnection, records: Sequence[RunRecord]) -> None:
    schema = {"experiment": pl.String(), "run_id": pl.String(), **RUNS.schema()}
    rows = [
        {name: getattr(record, name) for name in schema} | {"versions": json.dumps(record.versions)}
        for record in records
    ]
    connection.execute("DELETE FROM main.runs")
    connection.from_arrow(pl.DataFrame(rows, schema=schema)).insert_into("main.runs")
