"""What the two words of `knockon compare` name."""

import re
from dataclasses import dataclass
from itertools import product

import duckdb

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.experiment import suggestion
from ..lake.records import run_id_of
from .query import ask

_RUN_NUMBER = re.compile(r"(?:run-)?(\d{1,9})")
_NAMES = """
SELECT model FROM history.setups UNION SELECT classifier FROM history.classifiers
UNION SELECT setup_id FROM history.setups WHERE $with_ids
"""
_RUNS = """
WITH published AS (
    SELECT experiment, run_id, row_number() OVER (PARTITION BY experiment ORDER BY run_id DESC) AS age
    FROM history.runs WHERE results_run_id = run_id AND NOT pruned
)
SELECT experiment, run_id FROM published
WHERE (
    age = list_position(['latest', 'previous'], $run)
    OR run_id IN (SELECT results_run_id FROM history.runs WHERE run_id = $run)
) AND ($name IS NULL OR run_id IN (SELECT run_id FROM history.classifiers WHERE classifier = $name))
ORDER BY experiment
"""


@dataclass(frozen=True)
class Side:
    # A model, a set-up's id or a classifier. None stands for all of the run's.
    name: str | None
    # A run's id, "latest" or "previous".
    run: str

    def __str__(self) -> str:
        """As the SQL macros take it."""
        return f"{self.name}@{self.run}" if self.name else self.run


def side_of(connection: duckdb.DuckDBPyConnection, given: str) -> Side:
    runs = {run_id for (run_id,) in ask(connection, "SELECT run_id FROM runs").rows} | {"latest", "previous"}
    names = {name for (name,) in ask(connection, _NAMES, {"with_ids": True}).rows}
    if given in names:
        return Side(given, "latest")
    name, at, run = given.rpartition("@")
    if run == "previous" and not ask(connection, _RUNS, {"run": run, "name": None}).rows:
        raise InputError(
            "There is no previous run: no experiment has published twice. `knockon status` lists the runs."
        )
    run = run_id_of(int(number[1])) if (number := _RUN_NUMBER.fullmatch(run)) else run
    if run in runs and (name in names or not at):
        return Side(name or None, run)
    known = sorted(name for (name,) in ask(connection, _NAMES, {"with_ids": False}).rows)
    raise InputError(
        f"No model, classifier or run is named {given!r}. {suggestion(given, [*known, 'latest', 'previous'])} "
        "`knockon status` lists the runs."
    )


def runs_over_posts(connection: duckdb.DuckDBPyConnection, a: Side, b: Side) -> list[tuple[str, str]]:
    """Each experiment's runs are set against its own, unless the sides name others."""
    pairs = list(product(*(ask(connection, _RUNS, {"run": one.run, "name": one.name}).rows for one in (a, b))))
    alike = [pair for pair in pairs if pair[0][0] == pair[1][0]]
    is_vague = all(one.name is None and one.run in ("latest", "previous") for one in (a, b))
    return [(first[1], second[1]) for first, second in (alike if alike or is_vague else pairs)]
