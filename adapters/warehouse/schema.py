"""The database's schema, derived from the contracts.

`store` holds the rows: a run has parts, a part has bundles of rows, and a part that replaces another shares the rows
that both have. The views of `history` show them under every run that had them, and `main` under the latest.
"""

import re
from collections.abc import Iterator

from ...data_contracts.table import Table
from ...data_contracts.tables.catalog import TABLES, VIEWS
from ...data_contracts.tables.comparisons import COMPARISONS
from ...data_contracts.tables.runs import RUNS
from ..sql_text import literal
from .statements import column_definitions, column_names, sql_files

_RUN_COLUMNS = {"experiment": "The experiment's name.", "run_id": "The run; see runs."}
_QUOTED_SIDE = r"chr(39) || replace(\1::VARCHAR, chr(39), repeat(chr(39), 2)) || chr(39)"
_SOURCE = re.compile(rf"(?<=FROM |JOIN )(?=({'|'.join([RUNS.name, *TABLES, *VIEWS])})\b)")
_BUNDLES_OF = {"main": "shown_bundles", "history": "run_bundles"}


def schema_statements() -> list[str]:
    return list(_statements())


def _statements() -> Iterator[str]:
    yield "CREATE SCHEMA store"
    yield "CREATE SCHEMA history"
    yield "CREATE TABLE store.whole_runs (run_id VARCHAR)"
    yield "CREATE TABLE store.run_parts (experiment VARCHAR, run_id VARCHAR, table_name VARCHAR, part_id BIGINT)"
    yield "CREATE TABLE store.bundles (part_id BIGINT, bundle_id BIGINT)"
    yield "CREATE SEQUENCE store.pieces"
    yield "CREATE VIEW store.run_bundles AS FROM store.run_parts JOIN store.bundles USING (part_id)"
    yield "CREATE TABLE store.shown_bundles AS FROM store.run_bundles"

    yield f"CREATE TABLE main.runs (experiment VARCHAR, run_id VARCHAR, {column_definitions(RUNS)})"
    yield from _comments("TABLE", "main", RUNS)
    yield "CREATE VIEW history.runs AS FROM main.runs"
    yield from _comments("VIEW", "history", RUNS)
    for table in TABLES.values():
        yield f"CREATE TABLE store.{table.name} (bundle_id BIGINT, {column_definitions(table)})"
        for schema, bundles in _BUNDLES_OF.items():
            yield (
                f"CREATE VIEW {schema}.{table.name} AS SELECT experiment, run_id, {column_names(table)} "
                f"FROM store.{table.name} JOIN "
                f"(SELECT experiment, run_id, bundle_id FROM store.{bundles} WHERE table_name = '{table.name}') "
                "USING (bundle_id)"
            )
            yield from _comments("VIEW", schema, table)

    # Tables are named in full, or DuckDB 1.0 would give a view of `history` the rows of `main`.
    queries = sql_files("views")
    for view in VIEWS.values():
        for schema in ("main", "history"):
            yield f"CREATE VIEW {schema}.{view.name} AS {_SOURCE.sub(f'{schema}.', queries[view.name])}"
            yield from _comments("VIEW", schema, view)

    for view in COMPARISONS:
        name = view.name.replace("changed_", "compare_")
        query = sql_files("comparisons")[name]
        # As text, since DuckDB 1.4.1 cannot read a stored macro that has a WITH clause.
        text = re.sub(r"\$([ab])\b", f"' || {_QUOTED_SIDE} || '", literal(query))
        yield f"CREATE MACRO main.{name}(a, b) AS TABLE FROM query({text})"
        # Not through the macro, since DuckDB 1.0 has no `query`.
        query = re.sub(r"compare_(\w+)\(\$a, \$b\)", r"changed_\1", query)
        query = query.replace("$a", "'previous'").replace("$b", "'latest'")
        yield f"CREATE VIEW main.{view.name} AS {query}"
        yield from _comments("VIEW", "main", view)


def _comments(kind: str, schema: str, table: Table) -> Iterator[str]:
    yield f"COMMENT ON {kind} {schema}.{table.name} IS {literal(table.comment)}"
    for name, comment in (_RUN_COLUMNS | {c.name: c.comment for c in table.columns}).items():
        yield f'COMMENT ON COLUMN {schema}.{table.name}."{name}" IS {literal(comment)}'
