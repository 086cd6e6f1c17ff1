"""Running an experiment: now, in prospect, or on a schedule."""

import os
from collections import Counter
from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...adapters.lake.workspace import Workspace
from ...data_contracts.errors import InputError
from ...examples import EXAMPLE
from ...flows.environment import set_library_defaults
from ..terminal import Format, print_rows, print_table, say
from . import Home

_MOST_ALIKE = 3
Words = Annotated[list[str] | None, Parameter(consume_multiple=True)]


def run(experiment: Path | None = None, /, *, retry_failed: bool = False, ui: bool = False, workspace: Home) -> int:
    """Bring every result of an experiment up to date.

    Args:
        experiment: A TOML file. The default is the bundled example.
        retry_failed: Ask again for the pairs whose stored replies gave no graph.
        ui: Keep Prefect's UI and Dask's dashboard open on this machine, until Ctrl-C.
    """
    if ui:
        set_library_defaults()
        from ...flows.ui import serve_ui  # Prefect reads those settings on import

        return 0 if serve_ui(experiment or EXAMPLE, workspace, say, retry_failed) else 1

    return _run_and_tell(experiment, workspace, retry_failed)


def read(
    paths: list[Path],
    /,
    *,
    name: str | None = None,
    region: Words = None,
    sample_every: int = 1,
    reference: list[Path] | None = None,
    workspace: Home,
) -> int:
    """Read posts with the ready reader, and say what happened and what caused it.

    Args:
        paths: Files or folders of posts, about one disaster.
        name: For the corpus and its results. The default is the first path's.
        region: Where the disaster is, such as Texas Louisiana. The default is inferred from the posts.
        sample_every: Keep one post in this many.
        reference: A table of known links, such as the hazard profiles, or documents to mine for them.
    """
    from ...adapters.lake.own_experiments import reading_experiment
    from ...adapters.readers.experiment_file import given_reference

    if sample_every < 1:
        raise InputError("--sample-every must be at least 1.")
    settings = {"sample_every": sample_every} | ({"region": region} if region else {})
    references = {path.resolve().stem: given_reference(path.resolve()) for path in reference or ()}
    if len(references) < len(reference or ()):
        raise InputError("Two references have one name. Rename one of the files.")
    return _run_and_tell(reading_experiment(workspace, paths, name, settings, references), workspace)


def _run_and_tell(experiment: Path | None, workspace: Workspace, retry_failed: bool = False) -> int:
    from ...adapters.warehouse.summary import closing_line, summarise
    from ...flows.run import run_experiment
    from ..progress import ProgressDisplay

    reports: list[Path] = []
    try:
        with ProgressDisplay() as display:
            record = run_experiment(experiment or EXAMPLE, workspace, display, reports.append, retry_failed)
        if experiment is None and record.status == "succeeded":
            from ..showcase import show_example

            show_example(workspace, record.experiment)
        else:
            for title, answer in summarise(workspace, record.experiment).items():
                print_table(answer.columns, answer.rows, title)
        say(f"\n{closing_line(record)}", "bold")
        if experiment is None:
            say("The example's data are invented. `knockon init` starts an experiment of your own.")
        say(f'Results are in {workspace.database}. Try: knockon sql "SHOW TABLES"')
    finally:
        for report in reports:
            say(f"The report is {report}")
    return 0 if record.status == "succeeded" else 1


def plan(experiment: Path | None = None, /, *, format: Format = "table", workspace: Home) -> None:
    """Say what a run would do, why, and about how many LLM calls it takes.

    Args:
        experiment: A TOML file. The default is the bundled example.
    """
    from ...adapters.readers.experiment_file import read_experiment
    from ...flows.forecast import Pending, forecast

    settings = read_experiment(experiment or EXAMPLE)
    pending = forecast(settings, workspace)
    columns = [field.name for field in fields(Pending)]
    if format != "table":
        print_rows(columns, [astuple(work) for work in pending], format)
        return
    if not pending:
        say(f"Nothing to compute: the workspace has every result of {settings.name}.")
        return

    # Many small steps that run for the same reason make one line.
    alike = Counter((work.stage, work.why) for work in pending if work.pairs is None)
    rows: dict[tuple[object, ...], None] = {}
    for work in pending:
        count = alike[work.stage, work.why]
        subject = f"{count} of them" if count > _MOST_ALIKE else work.subject
        rows[work.stage.replace("_", " "), subject, work.pairs, work.calls or None, work.why] = None
    print_table(columns, rows)
    calls = sum(work.calls for work in pending)
    say(f"\nAbout {calls:,} new LLM call{'s' * (calls != 1)}." if calls else "\nNo new LLM calls.", "bold")
    if settings.budget.calls is not None and calls > settings.budget.calls:
        say(f"The budget allows {settings.budget.calls:,} a run.")


def schedule(
    experiment: Path,
    /,
    *,
    cron: str | None = None,
    every: int | None = None,
    timezone: str = "UTC",
    collect: list[Path] | None = None,
    workspace: Home,
) -> None:
    """Rerun an experiment on a schedule, as a Prefect deployment.

    Args:
        experiment: A TOML file, read anew for each run.
        cron: For example "0 2 * * *", each night at two.
        every: A fixed interval, in seconds.
        timezone: For --cron, such as Europe/London.
        collect: A folder of `knockon collect`, to bring up to date before each run.
    """
    if (cron is None) == (every is None):
        raise InputError("Give either --cron or --every.")
    # With nobody watching, Prefect's log is the record of each run.
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "INFO")
    set_library_defaults()
    from ...flows.schedule import schedule_of, serve_schedule  # Prefect reads those settings on import

    serve_schedule(experiment, workspace, schedule_of(cron, every, timezone), collect or ())
