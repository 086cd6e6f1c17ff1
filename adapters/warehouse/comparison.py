"""Gathers what `knockon compare` shows from the comparison macros."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import duckdb

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.experiment import suggestion
from ..lake.records import run_id_of
from ..lake.workspace import Workspace
from .query import Answer, ask, reading, without_empty_columns
from .statements import titled_queries

_RUN_NUMBER = re.compile(r"(?:run-)?(\d{1,9})")


@dataclass(frozen=True)
class Comparison:
    title: str
    also_differs: list[str]
    # Empty where the two sides are the same set-up with the same results.
    sections: dict[str, Answer]


def compare(workspace: Workspace, a: str, b: str, most_pairs: int) -> list[Comparison]:
    with reading(workspace) as connection:
        sides = [_side(connection, a), _side(connection, b)]
        for name in ("setups", "graphs", "edges", "metrics", "verdicts"):
            connection.execute(f"CREATE TEMP TABLE compared_{name} AS FROM compare_{name}(?, ?)", sides)
        comparisons = list(_comparisons(connection, most_pairs))
    if not comparisons:
        raise InputError(
            f"{a} and {b} have no graphs of the same pairs to compare. Runs are compared model by model, and "
            "pairs by their data set's name, their id and their words. `knockon status` lists the runs."
        )
    return comparisons


def _side(connection: duckdb.DuckDBPyConnection, given: str) -> str:
    """The macros' name for a side, which the command line may give with a short run number."""
    runs = {run_id for (run_id,) in ask(connection, "SELECT run_id FROM runs").rows} | {"latest", "previous"}
    names = {name for row in ask(connection, "SELECT model, setup_id FROM history.setups").rows for name in row}
    if given in names:
        return given
    model, at, run = given.rpartition("@")
    run = run_id_of(int(number[1])) if (number := _RUN_NUMBER.fullmatch(run)) else run
    if run in runs and (model in names or not at):
        return f"{model}{at}{run}"
    models = [name for (name,) in ask(connection, "SELECT DISTINCT model FROM setups ORDER BY 1").rows]
    raise InputError(
        f"No model or run is named {given!r}. {suggestion(given, [*models, 'latest', 'previous'])} "
        "`knockon status` lists the runs."
    )


def _comparisons(connection: duckdb.DuckDBPyConnection, most_pairs: int) -> Iterator[Comparison]:
    setups = ask(
        connection,
        "SELECT run_id, setup_id, model, run_id_a, model_a, method, mode, also_differs FROM compared_setups "
        "SEMI JOIN compared_graphs USING (run_id, setup_id) ORDER BY experiment, model, method, mode, setup_id",
    )
    for run_id, setup_id, model, run_id_a, model_a, method, mode, also_differs in setups.rows:
        sections: dict[str, Answer] = {}
        for title, query in titled_queries("compare").items():
            answer = ask(connection, query, [run_id, setup_id])
            if answer.rows:
                shown = answer.rows if title == "Metrics" else answer.rows[:most_pairs]
                title += f" (the first {len(shown)} of {len(answer.rows):,})" * (len(shown) < len(answer.rows))
                sections[title] = without_empty_columns(Answer(answer.columns, shown))
        title = f"A: {model_a} in {run_id_a}   B: {model} in {run_id}   ({method}, {mode}, set-up {setup_id})"
        yield Comparison(title, also_differs, sections)
