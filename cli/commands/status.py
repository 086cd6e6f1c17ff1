import argparse

from ...adapters.lake.records import read_records
from ...adapters.lake.workspace import Workspace
from ...adapters.warehouse.summary import troubles
from ...data_contracts.errors import InputError
from ..terminal import print_table, say

_RECENT = 15


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.at(options.home)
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
            for record in records[-_RECENT:]
        ),
        "Runs",
    )
    for record in {record.experiment: record for record in records}.values():
        if record.status == "failed":
            say(f"\n{record.run_id} of {record.experiment} failed", "bold")
            say(record.error or "")
    if workspace.database.exists():
        for title, answer in troubles(workspace).items():
            print_table(answer.columns, answer.rows, title)
    return 0
