"""Gathers what `knockon compare` shows of graphs, from the comparison macros."""

from collections.abc import Iterator
from dataclasses import dataclass

import duckdb

from .query import Answer, ask, without_empty_columns
from .sides import Side
from .statements import titled_queries


@dataclass(frozen=True)
class Comparison:
    title: str
    also_differs: list[str]
    # Empty where the two sides are the same set-up with the same results.
    sections: dict[str, Answer]


def first_rows(title: str, answer: Answer, most: int) -> tuple[str, Answer]:
    title += f" (the first {most} of {len(answer.rows):,})" * (most < len(answer.rows))
    return title, without_empty_columns(Answer(answer.columns, answer.rows[:most]))


def compare_graphs(connection: duckdb.DuckDBPyConnection, a: Side, b: Side, most_pairs: int) -> Iterator[Comparison]:
    for name in ("setups", "graphs", "edges", "metrics", "verdicts"):
        connection.execute(f"CREATE TEMP TABLE compared_{name} AS FROM compare_{name}(?, ?)", [str(a), str(b)])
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
                sections.update([first_rows(title, answer, len(answer.rows) if title == "Metrics" else most_pairs)])
        title = f"A: {model_a} in {run_id_a}   B: {model} in {run_id}   ({method}, {mode}, set-up {setup_id})"
        yield Comparison(title, also_differs, sections)
