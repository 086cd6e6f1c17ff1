"""What a run's closing summary and `knockon status` say."""

from collections.abc import Sequence

from ..storage.records import RunRecord
from ..storage.workspace import Workspace
from .query import Answer, ask, reading
from .statements import sql_files


def summarise(workspace: Workspace, experiment: str) -> dict[str, Answer]:
    return _sections(workspace, "summary", [experiment])


def troubles(workspace: Workspace) -> dict[str, Answer]:
    return _sections(workspace, "status", [])


def _sections(workspace: Workspace, folder: str, parameters: Sequence[str]) -> dict[str, Answer]:
    """Each query's answer under the title on its first line. Empty ones are left out."""
    with reading(workspace) as connection:
        answers = {
            query.partition("\n")[0].removeprefix("-- "): ask(connection, query, parameters)
            for query in sql_files(folder).values()
        }
    return {title: _without_empty_columns(answer) for title, answer in answers.items() if answer.rows}


def _without_empty_columns(answer: Answer) -> Answer:
    filled = [i for i in range(len(answer.columns)) if any(row[i] is not None for row in answer.rows)]
    return Answer([answer.columns[i] for i in filled], [tuple(row[i] for i in filled) for row in answer.rows])


def closing_line(record: RunRecord) -> str:
    seconds = ((record.finished_at or record.started_at) - record.started_at).total_seconds()
    outcome = "was published" if record.published else f"is unchanged since {record.results_run_id}"
    line = f"{record.experiment} {outcome} ({record.run_id}, {seconds:,.0f} s"
    if record.new_calls:
        line += f", {record.new_calls:,} new LLM calls, {record.new_tokens:,} tokens"
    if record.status == "incomplete":
        return f"{line}), but some pairs got no reply. The next run tries them again."
    return f"{line})."
