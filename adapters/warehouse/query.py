"""Read-only queries against a workspace's database."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from ...data_contracts.errors import InputError
from .. import duck
from ..lake.workspace import Workspace
from ..sql_text import literal
from .seal import is_sealed

_ROWS_PER_FETCH = 10_000
_ATTACH = "ATTACH {} AS knockon (READ_ONLY); USE knockon"


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def named_rows(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@contextmanager
def reading(workspace: Workspace) -> Iterator[duckdb.DuckDBPyConnection]:
    """The published results, whatever a notebook has done to the file. Nothing in the workspace is written."""
    with ExitStack() as stack:
        # A connection to the file itself would share an open one's view of a database that has been replaced.
        connection = stack.enter_context(duck.connect())
        if not (is_sealed(workspace) and _attach(connection, workspace.database)):
            from .refresh import build_elsewhere  # with Polars, which `knockon sql` seldom needs

            private = Path(stack.enter_context(TemporaryDirectory())) / workspace.database.name
            build_elsewhere(workspace, private)
            connection.execute(_ATTACH.format(literal(private)))
        yield connection


def _attach(connection: duckdb.DuckDBPyConnection, database: Path) -> bool:
    try:
        connection.execute(_ATTACH.format(literal(database)))
    except duckdb.Error:
        return False  # a notebook has opened it for writing
    return True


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
            if not (statements := connection.extract_statements(query)):
                raise InputError('The query is empty. `knockon sql "SHOW TABLES"` lists the tables.')
            if any(statement.type.name in ("INSERT", "UPDATE", "DELETE") for statement in statements):
                raise InputError("The database is read-only. Only a run changes its tables.")
            result = connection.execute(query)
            pages = iter(lambda: result.fetchmany(_ROWS_PER_FETCH), [])
            yield [column[0] for column in result.description], (row for page in pages for row in page)
        except duckdb.Error as error:
            raise InputError(str(error)) from None
