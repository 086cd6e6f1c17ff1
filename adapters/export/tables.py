"""A table's rows as a query, and any query's rows as Parquet."""

from pathlib import Path

import duckdb

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.experiment import suggestion
from ..lake.workspace import Workspace
from ..sql_text import identifier, literal
from ..warehouse.query import ask, reading


def experiments(connection: duckdb.DuckDBPyConnection, wanted: str | None) -> list[str]:
    """The one that is wanted, or else all."""
    known = [name for (name,) in ask(connection, "SELECT DISTINCT experiment FROM runs ORDER BY 1").rows]
    if wanted is not None and wanted not in known:
        raise InputError(f"The workspace has no experiment named {wanted!r}. {suggestion(wanted, known)}")
    return known if wanted is None else [wanted]


def table_query(workspace: Workspace, name: str, experiment: str | None) -> str:
    """`name` is a table or a view, such as `pairs` or `history.pairs`."""
    with reading(workspace) as connection:
        experiments(connection, experiment)
        listed = ask(connection, "SELECT table_schema, table_name FROM information_schema.tables ORDER BY 2").rows
    schema, _, table = name.lower().rpartition(".")
    if (schema or "main", table) not in listed or schema == "store":
        known = [table for schema, table in listed if schema == "main"]
        raise InputError(f"There is no table named {name!r}. {suggestion(table, known)}")
    query = f"FROM {identifier(schema or 'main')}.{identifier(table)}"
    return query if experiment is None else f"{query} WHERE experiment = {literal(experiment)}"


def write_parquet(workspace: Workspace, query: str, file: Path) -> None:
    with reading(workspace) as connection:
        try:
            statements = connection.extract_statements(query)
            if not statements or statements[-1].type != duckdb.StatementType.SELECT:
                raise InputError("The query gives no rows to export. End it with a SELECT.")
            connection.sql(query).write_parquet(str(file), compression="zstd")
        except duckdb.IOException as error:
            raise OSError(str(error)) from None
        except duckdb.Error as error:
            raise InputError(str(error)) from None
