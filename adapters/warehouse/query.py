"""Read-only queries against a workspace's database."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import duckdb

from ...data_contracts.errors import InputError
from ..lake.workspace import Workspace

_ROWS_PER_FETCH = 10_000


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def named_rows(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@contextmanager
def reading(workspace: Workspace) -> Iterator[duckdb.DuckDBPyConnection]:
    database = next((path for path in (workspace.own_database, workspace.database) if path.exists()), None)
    if database is None:
        raise InputError(f"{workspace.root} has no results yet. Run `knockon run`, or give another --home.")
    with duckdb.connect(database, read_only=True) as connection:
        connection.execute("SET enable_progress_bar = false")
        yield connection


def ask(
    connection: duckdb.DuckDBPyConnection, query: str, parameters: Sequence[Any] | Mapping[str, Any] = ()
) -> Answer:
    result = connection.execute(query, parameters)
    return Answer([column[0] for column in result.description], result.fetchall())


def without_empty_columns(answer: Answer) -> Answer:
    filled = [i for i in range(len(answer.columns)) if any(row[i] is not None for row in answer.rows)]
    return Answer([answer.columns[i] for i in filled], [tuple(row[i] for i in filled) for row in answer.rows])


@contextmanager
def streaming(workspace: Workspace, query: str) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """The columns and rows of a user's own query, however many there are."""
    with reading(workspace) as connection:
        try:
            if not connection.extract_statements(query):
                raise InputError('The query is empty. `knockon sql "SHOW TABLES"` lists the tables.')
            result = connection.execute(query)
            pages = iter(lambda: result.fetchmany(_ROWS_PER_FETCH), [])
            yield [column[0] for column in result.description], (row for page in pages for row in page)
        except duckdb.Error as error:
            raise InputError(str(error)) from None
