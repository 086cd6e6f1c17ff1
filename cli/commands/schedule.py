import argparse
import os

from ...adapters.lake.workspace import Workspace
from ...flows.environment import set_library_defaults


def run(options: argparse.Namespace) -> int:
    # With nobody watching, Prefect's log is the record of each run.
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "INFO")
    set_library_defaults()
    from ...flows.schedule import schedule_of, serve_schedule  # Prefect reads those settings on import

    schedule = schedule_of(options.cron, options.every, options.timezone)
    serve_schedule(options.experiment, Workspace.at(options.home), schedule)
    return 0
