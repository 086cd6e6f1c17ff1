"""Looking at a workspace's results."""

import sys
from pathlib import Path

from ...data_contracts.choices import Method, Mode
from ...data_contracts.errors import InputError
from ..terminal import Format, console, print_rows, print_table, say, warning
from . import FreeText, Home

_RECENT_RUNS = 15


def sql(query: FreeText, /, *, format: Format = "table", workspace: Home) -> None:
    """Run a read-only query.

    Args:
        query: For example "SHOW TABLES".
    """
    from ...adapters.warehouse.query import streaming

    with streaming(workspace, query) as (columns, rows):
        print_rows(columns, rows, format)


def cookbook(name: str | None = None, /, *, sql: bool = False, format: Format = "table", workspace: Home) -> None:
    """Answer a common question with a ready-made query.

    Args:
        name: A query's name. Leave it out to list them.
        sql: Print the query, and don't run it.
    """
    from ...adapters.warehouse.query import reading
    from ...adapters.warehouse.statements import sql_files
    from ...adapters.warehouse.summary import ask_counting
    from ...data_contracts.experiment.experiment import suggestion

    queries = sql_files("cookbook")
    if name is None:
        questions = [(name, query.partition("\n")[0].removeprefix("-- ")) for name, query in queries.items()]
        print_rows(["name", "question"], questions, format)
    elif name not in queries:
        raise InputError(f"The cookbook has no query named {name!r}. {suggestion(name, queries)}")
    elif sql:
        sys.stdout.write(queries[name])
    else:
        with reading(workspace) as connection:
            answer, more = ask_counting(connection, queries[name], [])
        print_rows(answer.columns, answer.rows, format)
        if more:
            console(stderr=True).print(f"and {more:,} more; --sql prints the query, whose LIMIT you can raise.")


def status(*, workspace: Home) -> None:
    """Show runs, failures, rejected rows and checks."""
    from ...adapters.lake.records import read_records
    from ...adapters.warehouse.summary import troubles

    # From the records, since the database does not know of a run until it ends.
    records = read_records(workspace)
    if not records:
        raise InputError(f"{workspace.root} has no runs yet. Run `knockon run`, or give another --home.")
    going = records[-1] if workspace.is_locked() else None
    print_table(
        ["run", "experiment", "started (UTC)", "seconds", "status", "results of", "new calls"],
        (
            (
                record.run_id,
                record.experiment,
                record.started_at,
                record.finished_at and round((record.finished_at - record.started_at).total_seconds()),
                "interrupted" if record.status == "running" and record is not going else record.status,
                record.results_run_id,
                record.new_calls,
            )
            for record in records[-_RECENT_RUNS:]
        ),
        f"Runs (and {len(records) - _RECENT_RUNS:,} more before these)" if len(records) > _RECENT_RUNS else "Runs",
    )
    for record in {record.experiment: record for record in records}.values():
        if record.error and record.status in ("failed", "incomplete"):
            outcome = "failed" if record.status == "failed" else "is incomplete"
            say(f"\n{record.run_id} of {record.experiment} {outcome}", "bold")
            say(record.error)
    if workspace.database.exists():
        for title, answer in troubles(workspace).items():
            print_table(answer.columns, answer.rows, title)


def compare(a: str, b: str, /, *, rows: int = 10, workspace: Home) -> None:
    """Set two models, classifiers or runs side by side, pair by pair and post by post.

    Args:
        a: A model, a classifier, a run's number, previous, latest, or NAME@RUN.
        b: The same. Differences are B minus A.
        rows: Rows in each list.
    """
    from ...adapters.warehouse.comparison import compare_graphs
    from ...adapters.warehouse.query import reading
    from ...adapters.warehouse.sides import side_of
    from ...tasks.classifiers.comparing import compare_posts

    with reading(workspace) as connection:
        asked = (side_of(connection, a), side_of(connection, b), max(1, rows))
        comparisons = [*compare_graphs(connection, *asked), *compare_posts(connection, workspace, *asked)]
    if not comparisons:
        raise InputError(
            f"{a} and {b} have no graphs of the same pairs, and no results on the same corpus, to compare. Runs are "
            "compared model by model, pairs by their data set's name, their id and their words, and corpora by their "
            "name. `knockon status` lists the runs."
        )
    for comparison in comparisons:
        say(comparison.title, "bold underline")
        if comparison.also_differs:
            console().print(warning(f"more than the model differs: {', '.join(comparison.also_differs)}"))
        for title, answer in comparison.sections.items():
            print_table(answer.columns, answer.rows, title)
        say("" if comparison.sections else "No differences.\n")


def explain(
    cause: FreeText,
    effect: FreeText,
    /,
    *,
    model: str | None = None,
    experiment: Path | None = None,
    url: str | None = None,
    method: Method | None = None,
    mode: Mode | None = None,
    iterations: int | None = None,
    seed: int | None = None,
    workspace: Home,
) -> None:
    """Show how a cause leads to an effect, as one graph.

    Args:
        model: A model or crowd of the workspace or of --experiment, or a model id.
        experiment: Ask a model that this file defines.
        url: Ask --model on this OpenAI-compatible server.
        method: The default is chains.
        mode: The default is clean.
        iterations: For mcts. The default is 10.
        seed: The default is 256.
    """
    from ...adapters.warehouse.lookup import find_graph
    from ..explanation import show_new, show_published

    if experiment and url:
        raise InputError("Give --experiment or --url, not both.")
    wanted = {"model": model, "method": method, "mode": mode, "iterations": iterations, "seed": seed}
    if not (experiment or url) and (found := find_graph(workspace, cause, effect, wanted)):
        show_published(found)
    else:
        show_new((cause, effect), wanted, experiment, url, workspace)
