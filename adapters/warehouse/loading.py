"""Takes the runs that a database lacks into its `store` schema."""

from collections.abc import Sequence
from pathlib import Path

import duckdb
import polars as pl

from ...data_contracts.table import Table
from ...data_contracts.tables.catalog import TABLES
from ..lake.lake import damage_to
from ..lake.records import RunRecord
from ..progress import report_warning
from .statements import column_names, select_parts, sql_files

_PARTS_PER_INSERT = 500


def load_runs(connection: duckdb.DuckDBPyConnection, root: Path, records: Sequence[RunRecord]) -> dict[str, str]:
    """Returns what is wrong with each file that it left out. Their runs are tried again the next time."""
    whole = {run_id for (run_id,) in connection.sql("FROM store.whole_runs").fetchall()}
    stored = {part_id for (part_id,) in connection.sql("SELECT DISTINCT part_id FROM store.bundles").fetchall()}
    damaged: dict[str, str] = {}
    for record in (record for record in records if record.run_id not in whole and record.parts):
        parts = {part.id: part for part in record.parts}
        unstored = [part for part_id, part in parts.items() if part_id not in stored]
        lost = {part.path: why for part in unstored if (why := damage_to(root / part.path))}
        new = [part for part in unstored if part.path not in lost]
        stored.update(part.id for part in new)

        rows = [(record.experiment, record.run_id, part.table, key) for key, part in parts.items() if key in stored]
        connection.execute("DELETE FROM store.run_parts WHERE run_id = ?", [record.run_id])
        _insert(connection, "run_parts", rows)
        query = sql_files("store")["retired_parts"]
        retired = dict(connection.execute(query, [record.experiment, record.run_id]).fetchall())
        for table in TABLES.values():
            of_table = [part for part in new if part.table == table.name]
            for start in range(0, len(of_table), _PARTS_PER_INSERT):
                incoming = select_parts(table, of_table[start : start + _PARTS_PER_INSERT], root, with_part_id=True)
                connection.execute(_storing(table, incoming, retired.get(table.name, [])))
        # The rows that a part brings are a bundle under its own id.
        _insert(connection, "bundles", [(part.id, part.id) for part in new])

        if lost:
            path, why = min(lost.items())
            others = f" (one of {len(lost):,} such files)" * (len(lost) > 1)
            report_warning(f"The results of {record.run_id} lack rows: {root / path} {why}{others}.")
        else:
            _insert(connection, "whole_runs", [(record.run_id,)])
        damaged |= lost
    return damaged


def _storing(table: Table, incoming: str, retired: Sequence[int]) -> str:
    if not retired:
        return f"INSERT INTO store.{table.name} {incoming}"
    return sql_files("store")["share_rows"].format(
        table=table.name,
        incoming=incoming,
        retired=", ".join(map(str, retired)),
        columns=column_names(table),
        same_values=" AND ".join(f'stored."{c.name}" IS NOT DISTINCT FROM arrived."{c.name}"' for c in table.columns),
    )


def _insert(connection: duckdb.DuckDBPyConnection, table: str, rows: Sequence[tuple[object, ...]]) -> None:
    if rows:
        connection.from_arrow(pl.DataFrame(rows, orient="row")).insert_into(f"store.{table}")
