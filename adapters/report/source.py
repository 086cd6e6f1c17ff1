"""One experiment's rows, as the report's parts ask for them."""

from collections.abc import Sequence
from typing import Any

import duckdb

from ..warehouse.query import Answer, ask
from ..warehouse.statements import sql_files
from ..warehouse.summary import titled_answers

Row = dict[str, Any]


class Source:
    def __init__(self, connection: duckdb.DuckDBPyConnection, experiment: str) -> None:
        self.connection, self.experiment = connection, experiment
        self.queries = sql_files("report")
        for folder in ("boards", "findings"):
            self.queries |= {f"{folder}/{name}": query for name, query in sql_files(f"report/{folder}").items()}
        connection.execute(sql_files("export")["paper_macros"])
        connection.execute(self.queries["macros"])

    def answer(self, name: str, *parameters: Any) -> Answer:
        """The query's first parameter is the experiment."""
        return ask(self.connection, self.queries[name], [self.experiment, *parameters])

    def rows(self, name: str, *parameters: Any) -> list[Row]:
        return self.answer(name, *parameters).named_rows()

    def tables(self, folder: str, parameters: Sequence[str] = ()) -> dict[str, Answer]:
        return titled_answers(self.connection, folder, parameters or [self.experiment])
