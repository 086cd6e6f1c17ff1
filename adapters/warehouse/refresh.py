"""Brings `knockon.duckdb` up to date with the run records, beside the old file, and swaps it in."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import duckdb
import polars as pl

from ...data_contracts.errors import InputError, KnockonError
from ...data_contracts.tables.catalog import INPUT_TABLES
from ...data_contracts.tables.runs import QUALITY_CHECKS, RUNS
from .. import duck
from ..lake.atomic import remove, replacing
from ..lake.damage import set_aside
from ..lake.fingerprint import fingerprint
from ..lake.records import RunRecord, mend_records, read_records, recording
from ..lake.workspace import Workspace
from ..sql_text import literal
from .loading import load_runs
from .schema import schema_statements
from .seal import Seal, write_ahead_log
from .statements import sql_files

# Clients as old as DuckDB 1.0 can open the file.
# A run writes each table's last row group again, and leaves a hole of its size, so they are small.
_OPTIONS = "STORAGE_VERSION 'v1.0.0', ROW_GROUP_SIZE 16384"
# DuckDB spills to disk beyond this.
_MEMORY_LIMIT = "1GB"


def commit(workspace: Workspace, records: Sequence[RunRecord]) -> None:
    """Ends the last run. Its record lands after the database, so it never claims what a query would not find."""
    _swap_in(workspace, records, recording(workspace, records[-1]), records[-1].results_run_id)


def refresh_database(workspace: Workspace, records: Sequence[RunRecord]) -> None:
    _swap_in(workspace, records, nullcontext(), None)


def _swap_in(
    workspace: Workspace, records: Sequence[RunRecord], beside: AbstractContextManager[None], needed_run: str | None
) -> None:
    # All three are written before any is renamed. The seal comes last: until then, Knockon goes by the records.
    with replacing(workspace.seal) as seal, beside, replacing(workspace.database) as partial:
        damaged = _build(workspace, records, partial)
        for part, why in damaged.items():
            set_aside(workspace.root / part, f"it {why}")
        needed = (part for record in records if damaged and record.run_id == needed_run for part in record.parts)
        if lost := next((p.path for p in needed if p.path in damaged and p.table != QUALITY_CHECKS.name), None):
            raise KnockonError(f"{workspace.root / lost} {damaged[lost]}. Run again: the next run computes it anew.")
        mend_records(workspace, records)
        partial.chmod(0o444)
        Seal.of(partial, fingerprint(schema_statements())).write(seal)
        # A client that wrote to the old file may have left a log, which would be replayed into the new one.
        remove(write_ahead_log(workspace.database))


def build_elsewhere(workspace: Workspace, target: Path) -> None:
    """For a reader who cannot use the workspace's own database."""
    records = read_records(workspace)
    if records and records[-1].status == "running":
        records.pop()
    if not records:
        raise InputError(f"{workspace.root} has no results yet. Run `knockon run`, or give another --home.")
    _build(workspace, records, target)


def _build(workspace: Workspace, records: Sequence[RunRecord], target: Path) -> dict[str, str]:
    """Extends a copy of the last database where it can. Returns what is wrong with each file that it left out."""
    statements = schema_statements()
    try:
        if _copy_if_usable(workspace, fingerprint(statements), records, target):
            statements = []
        with _opened(target) as connection:
            connection.execute("\n;\n".join(["BEGIN", *statements]))
            damaged = load_runs(connection, workspace.root, records)
            _list_runs(connection, records)
            connection.execute("DELETE FROM store.shown_bundles")
            connection.execute(f"INSERT INTO store.shown_bundles {sql_files('store')['shown_bundles']}", [INPUT_TABLES])
            connection.execute("COMMIT; CHECKPOINT knockon")
    except duckdb.Error as error:
        raise KnockonError(
            f"{workspace.database} could not be rebuilt, and is as it was: {error}\n"
            "Mend the cause, such as a full disk, and run again."
        ) from None
    finally:
        remove(write_ahead_log(target))
    return damaged


@contextmanager
def _opened(database: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with duck.connect(memory_limit=_MEMORY_LIMIT, temp_directory=f"{database}.spill") as connection:
        connection.execute(f"ATTACH {literal(database)} AS knockon ({_OPTIONS}); USE knockon")
        yield connection


def _copy_if_usable(workspace: Workspace, schema: str, records: Sequence[RunRecord], target: Path) -> bool:
    """Whether the last database is as it was left, has today's schema and holds nothing since pruned."""
    seal = Seal.read(workspace)
    if seal is None or seal.schema != schema or not workspace.database.exists():
        return False
    shutil.copyfile(workspace.database, target)
    if seal.fits(target):
        with _opened(target) as connection:
            held = {run_id for (run_id,) in connection.sql("SELECT DISTINCT run_id FROM store.run_parts").fetchall()}
        if held <= {record.run_id for record in records if not record.pruned}:
            return True
    remove(target)
    return False


def _list_runs(connection: duckdb.DuckDBPyConnection, records: Sequence[RunRecord]) -> None:
    schema = {"experiment": pl.String(), "run_id": pl.String(), **RUNS.schema()}
    rows = [
        {name: getattr(record, name) for name in schema} | {"versions": json.dumps(record.versions)}
        for record in records
    ]
    connection.execute("DELETE FROM main.runs")
    connection.from_arrow(pl.DataFrame(rows, schema=schema)).insert_into("main.runs")
