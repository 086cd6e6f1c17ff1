"""A table's rows as a query, and any query's rows as a file."""

from pathlib import Path

import duckdb
import pyarrow as pa

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.experiment import suggestion
from .. import duck
from ..lake.workspace import Workspace
from ..sql_text import identifier, literal
from ..warehouse.query import ask, reading, streaming
from .geojson import write_geojson
from .masked_rows import masked_rows, masked_value
from .targets import new_file
from .text_rows import write_csv

_TEXT_WRITERS = {".csv": write_csv, ".geojson": write_geojson}
_ROWS_PER_BATCH = 10_000
# A table has one of these if it is about posts, rejected rows or what an LLM was asked.
_ABOUT_POSTS = {"corpus", "tweet_id", "raw", "request"}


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


def may_quote_posts(workspace: Workspace, query: str) -> bool:
    with reading(workspace) as connection:
        return not _ABOUT_POSTS.isdisjoint(connection.sql(query).columns)


def export_rows(workspace: Workspace, query: str, target: Path, is_masked: bool) -> None:
    ending = target.suffix.lower()
    if ending != ".parquet" and ending not in _TEXT_WRITERS:
        raise InputError(f"{target}: the name gives the format. End it in .csv, .parquet or .geojson.")
    with new_file(target) as path:
        if ending == ".parquet":
            _write_parquet(workspace, query, path, is_masked)
        else:
            with streaming(workspace, query) as (columns, rows):
                _TEXT_WRITERS[ending](path, columns, masked_rows(columns, rows) if is_masked else rows)


def _write_parquet(workspace: Workspace, query: str, file: Path, is_masked: bool) -> None:
    # A connection runs one query at a time, so a second writes what the first is still reading.
    with reading(workspace) as connection, duck.connect() as writer:
        try:
            statements = connection.extract_statements(query)
            if not statements or statements[-1].type != duckdb.StatementType.SELECT:
                raise InputError("The query gives no rows to export. End it with a SELECT.")
            rows = connection.sql(query)
            if is_masked:
                rows = writer.from_arrow(_masked_batches(rows.to_arrow_reader(_ROWS_PER_BATCH)))
            rows.write_parquet(str(file), compression="zstd")
        except duckdb.IOException as error:
            raise OSError(str(error)) from None
        except duckdb.Error as error:
            raise InputError(str(error)) from None


def _masked_batches(batches: pa.RecordBatchReader) -> pa.RecordBatchReader:
    def column(field: pa.Field, values: pa.Array) -> pa.Array:
        if "string" not in str(field.type):
            return values
        return pa.array(masked_value(field.name, values.to_pylist()), field.type)

    schema = batches.schema
    masked = (pa.record_batch(list(map(column, schema, batch.columns)), schema=schema) for batch in batches)
    return pa.RecordBatchReader.from_batches(schema, masked)
