"""The database's schema, derived from the contracts.

`store` holds each published file's rows once, `history` shows them under every run that used them, and `main`
has real tables with each experiment's last results.
"""

from collections.abc import Iterator

from ...data_contracts.table import Table
from ...data_contracts.tables.catalog import TABLES, VIEWS
from ...data_contracts.tables.comparisons import COMPARISONS
from ...data_contracts.tables.runs import RUNS
from ..sql_text import literal
from .statements import column_definitions, column_names, sql_files

_RUN_COLUMNS = {"experiment": "The experiment's name.", "run_id": "The run; see runs."}


def schema_statements() -> list[str]:
    return list(_statements())


def _statements() -> Iterator[str]:
    yield "CREATE SCHEMA store"
    yield "CREATE SCHEMA history"
    yield "CREATE TABLE store.schema_version (fingerprint VARCHAR)"
    yield "CREATE TABLE store.run_parts (experiment VARCHAR, run_id VARCHAR, table_name VARCHAR, part_id VARCHAR)"
    yield "CREATE TABLE store.shown_runs (table_name VARCHAR, run_id VARCHAR)"

    for table in (RUNS, *TABLES.values()):
        yield f"CREATE TABLE main.{table.name} (experiment VARCHAR, run_id VARCHAR, {column_definitions(table)})"
        yield from _comments("TABLE", "main", table)
    yield "CREATE VIEW history.runs AS FROM main.runs"
    yield from _comments("VIEW", "history", RUNS)
    for table in TABLES.values():
        yield f"CREATE TABLE store.{table.name} (part_id VARCHAR, {column_definitions(table)})"
        yield (
            f"CREATE VIEW history.{table.name} AS SELECT experiment, run_id, {column_names(table)} "
            f"FROM (SELECT experiment, run_id, part_id FROM store.run_parts WHERE table_name = '{table.name}') "
            f"JOIN store.{table.name} USING (part_id)"
        )
        yield from _comments("VIEW", "history", table)

    # A view's plain table names resolve in its own schema, so one query serves both.
    queries = sql_files("views")
    for view in VIEWS.values():
        for schema in ("main", "history"):
            yield f"CREATE VIEW {schema}.{view.name} AS {queries[view.name]}"
            yield from _comments("VIEW", schema, view)

    queries = sql_files("comparisons")
    for view in COMPARISONS:
        macro = view.name.replace("changed_", "compare_")
        yield f"CREATE MACRO main.{macro}(a, b) AS TABLE {queries[macro]}"
        yield f"CREATE VIEW main.{view.name} AS FROM {macro}('previous', 'latest')"
        yield from _comments("VIEW", "main", view)


def _comments(kind: str, schema: str, table: Table) -> Iterator[str]:
    yield f"COMMENT ON {kind} {schema}.{table.name} IS {literal(table.comment)}"
    for name, comment in (_RUN_COLUMNS | {c.name: c.comment for c in table.columns}).items():
        yield f'COMMENT ON COLUMN {schema}.{table.name}."{name}" IS {literal(comment)}'
