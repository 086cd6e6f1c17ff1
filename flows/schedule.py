"""Reruns an experiment on a schedule."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule
from prefect.schedules import Cron, Interval, Schedule

from ..adapters.collect.collecting import require_sources
from ..adapters.lake.workspace import Workspace
from ..data_contracts.errors import InputError
from .deployment import deployed


def schedule_of(cron: str | None, every_seconds: int | None, timezone: str) -> Schedule:
    try:
        if cron is not None:
            CronSchedule(cron=cron, timezone=timezone)
            return Cron(cron, timezone=timezone)
        interval = IntervalSchedule(interval=timedelta(seconds=every_seconds or 0)).interval
        return Interval(interval)
    except (ValueError, OverflowError):
        raise InputError(
            'The schedule is not valid. Give --cron five fields, such as "0 2 * * *", and --timezone a name such '
            "as Europe/London; or give --every a number of seconds above 0."
        ) from None


def serve_schedule(experiment_file: Path, workspace: Workspace, schedule: Schedule, dumps: Sequence[Path] = ()) -> None:
    """Blocks until interrupted, and then pauses the schedule."""
    for dump in dumps:
        require_sources(dump)
    with deployed(experiment_file, workspace, schedule, dumps=dumps) as deployment:
        print(f"Serving the schedule until Ctrl-C. Its runs are at {deployment.page}", flush=True)
        deployment.serve()
