"""One experiment's rows, as the report's parts ask for them."""

from collections.abc import Sequence
from typing import Any

import duckdb

from ..warehouse.query import Answer, ask, without_empty_columns
from ..warehouse.statements import sql_files, titled_queries

Row = dict[str, Any]


def named_rows(answer: Answer) -> list[Row]:
    return [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]


class Source:
    def __init__(self, connection: duckdb.DuckDBPyConnection, experiment: str) -> None:
        self.connection, self.experiment = connection, experiment
        boards = {f"boards/{name}": query for name, query in sql_files("report/boards").items()}
        self.queries = sql_files("report") | boards
        connection.execute(sql_files("export")["paper_macros"])

    def answer(self, name: str, *parameters: Any) -> Answer:
        """The query's first parameter is the experiment."""
        return ask(self.connection, self.queries[name], [self.experiment, *parameters])

    def rows(self, name: str, *parameters: Any) -> list[Row]:
        return named_rows(self.answer(name, *parameters))

    def tables(self, folder: str, parameters: Sequence[str] = ()) -> dict[str, Answer]:
        """The answers to a folder's queries by title, less the empty ones."""
        given = parameters or [self.experiment]
        answers = {title: ask(self.connection, query, given) for title, query in titled_queries(folder).items()}
        return {title: without_empty_columns(answer) for title, answer in answers.items() if answer.rows}
