"""How an experiment's results differ from those that it published before."""

import json
from collections.abc import Iterator
from typing import Any

from ...models.masking import masked
from ..sql_text import identifier
from ..warehouse.query import Answer, ask
from .source import Row, Source


def changes(source: Source, before: Row, after: Row) -> dict[str, Answer]:
    runs = [before["run_id"], after["run_id"]]
    tables = {
        "Settings and versions": _settings(before, after),
        **source.tables("report/changes", runs),
        "Tables with new content": _row_counts(source, runs),
    }
    return {title: table for title, table in tables.items() if table.rows}


def _settings(*runs: Row) -> Answer:
    before, after = (
        dict(_leaves(json.loads(run["settings"]) | {"versions": json.loads(run["versions"])})) for run in runs
    )
    differing = [key for key in after | before if before.get(key) != after.get(key)]
    return Answer(["Setting", "Before", "Now"], [(key, before.get(key), after.get(key)) for key in differing])


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}" if path else key)
    elif value is not None:
        text = json.dumps(value, ensure_ascii=False)
        yield path, masked(text) if path.endswith(".examples") else text


def _row_counts(source: Source, runs: list[str]) -> Answer:
    rows = []
    for (table,) in ask(source.connection, source.queries["changed_tables"], runs).rows:
        counts = f"SELECT count(*) FILTER (run_id = $1), count(*) FILTER (run_id = $2) FROM history.{identifier(table)}"
        rows.append((table, *ask(source.connection, f"{counts} WHERE run_id IN ($1, $2)", runs).rows[0]))
    return Answer(["Table", "Rows before", "Rows now"], rows)
