"""What a run's closing summary and `knockon status` say."""

from collections.abc import Sequence

import duckdb

from ..lake.records import RunRecord
from ..lake.workspace import Workspace
from .query import Answer, ask, reading, without_empty_columns
from .statements import titled_queries


def summarise(workspace: Workspace, experiment: str) -> dict[str, Answer]:
    with reading(workspace) as connection:
        return titled_answers(connection, "summary", [experiment])


def troubles(workspace: Workspace) -> dict[str, Answer]:
    with reading(workspace) as connection:
        return titled_answers(connection, "status", [])


def titled_answers(connection: duckdb.DuckDBPyConnection, folder: str, parameters: Sequence[str]) -> dict[str, Answer]:
    """The answers to a folder's queries by title, less the empty ones. One that was cut short ends by saying so."""
    answers = {}
    for title, query in titled_queries(folder).items():
        answer, more = ask_counting(connection, query, parameters)
        if answer.rows:
            answers[title] = shown = without_empty_columns(answer)
            if more:
                shown.rows.append((f"and {more:,} more", *[None] * (len(shown.columns) - 1)))
    return answers


def ask_counting(connection: duckdb.DuckDBPyConnection, query: str, parameters: Sequence[str]) -> tuple[Answer, int]:
    """The answer, and how many rows a LIMIT on the query's last line left out."""
    answer = ask(connection, query, parameters)
    whole, _, last_line = query.rstrip().rpartition("\n")
    if last_line != f"LIMIT {len(answer.rows)}":
        return answer, 0
    return answer, ask(connection, f"SELECT count(*) FROM ({whole}\n)", parameters).rows[0][0] - len(answer.rows)


def closing_line(record: RunRecord) -> str:
    seconds = ((record.finished_at or record.started_at) - record.started_at).total_seconds()
    outcome = "was published" if record.published else f"is unchanged since {record.results_run_id}"
    line = f"{record.experiment} {outcome} ({record.run_id}, {seconds:,.0f} s"
    if record.new_calls:
        line += f", {record.new_calls:,} new LLM calls, {record.new_tokens:,} tokens"
    if record.status != "incomplete":
        return f"{line})."
    if record.error:
        return f"{line}), but some work failed, which the next run tries again:\n{record.error}"
    return f"{line}), but some pairs got no reply. The next run tries them again."
