"""The record of runs and their checks. These two tables keep every run, failed ones included."""

from ..table import Column, Table

STATUSES = ("running", "succeeded", "incomplete", "failed", "interrupted")

RUNS = Table(
    "runs",
    "One row per run.",
    key=(),
    columns=(
        Column("started_at", "timestamp", "When the run began, in UTC."),
        Column("finished_at", "timestamp", "When it ended, in UTC; null if it was killed.", nullable=True),
        Column(
            "status",
            "text",
            "succeeded; incomplete (published, with pairs to try again); failed or interrupted (not published).",
            one_of=STATUSES,
        ),
        Column(
            "results_run_id",
            "text",
            "The run that published this run's results: itself, or an earlier one if nothing had changed.",
            nullable=True,
        ),
        Column("pruned", "boolean", "Whether the run's results have been removed from the history."),
        Column("error", "text", "What went wrong.", nullable=True),
        Column("new_calls", "integer", "LLM calls that this run paid for.", minimum=0),
        Column("new_tokens", "integer", "Their prompt and completion tokens.", minimum=0),
        Column("settings", "text", "The experiment with every default filled in, as JSON."),
        Column("versions", "text", "The versions of Knockon and its main libraries, as JSON."),
    ),
)

QUALITY_CHECKS = Table(
    "quality_checks",
    "One row per check in a run.",
    key=(),
    columns=(
        Column("table_name", "text", "The table that was checked."),
        Column("check_name", "text", "What was expected of it."),
        Column("success", "boolean", "Whether the check passed."),
        Column("observed", "text", "What was found."),
        Column(
            "warning",
            "boolean",
            "Whether it passed with a warning: the run may publish, but see observed.",
            formerly=False,
        ),
    ),
)
