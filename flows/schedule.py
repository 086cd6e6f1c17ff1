"""Reruns an experiment on a schedule, as a Prefect deployment that this process serves."""

import os
import string
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from prefect import flow, get_client, get_run_logger, serve
from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule
from prefect.schedules import Cron, Interval, Schedule
from prefect.types.entrypoint import EntrypointType

from ..adapters.lake.fingerprint import fingerprint
from ..adapters.lake.workspace import Workspace
from ..adapters.readers.experiment_file import read_experiment
from ..adapters.tether import Tethered, free_port
from ..adapters.warehouse.query import Answer
from ..adapters.warehouse.summary import closing_line, summarise
from ..data_contracts.errors import InputError, KnockonError
from .prefect_server import pointing_at, users_server
from .run import run_experiment

_ESCAPED = {ord(mark): f"&#{ord(mark)};" for mark in string.punctuation if mark not in ",-"} | {10: " ", 13: " "}


@flow(name="knockon-scheduled", persist_result=False)
def scheduled_run(experiment_file: str, home: str) -> None:
    experiment, workspace = read_experiment(Path(experiment_file)), Workspace.at(home)
    record = run_experiment(experiment, workspace, _Log())
    sections = [_table(title, answer) for title, answer in summarise(workspace, experiment.name).items()]
    create_markdown_artifact(
        "\n\n".join([_text(closing_line(record)), *sections]),
        key=f"knockon-{fingerprint(experiment.name, home)[:8]}",
        description=_text(f"Summary of {experiment.name}"),
    )
    if record.status != "succeeded":
        raise KnockonError(closing_line(record))
    get_run_logger().info("%s", closing_line(record))


class _Log:
    def __init__(self) -> None:
        self._logger = get_run_logger()

    def progress(self, activity: str, share: float) -> None:
        if share >= 1:
            self._logger.info("%s: done", activity)

    def warn(self, message: str) -> None:
        self._logger.warning("%s", message)


def _text(value: object) -> str:
    """Names and models' words must not become links, images or HTML."""
    if value is None:
        return ""
    return str(value) if isinstance(value, int | float) else str(value).translate(_ESCAPED)


def _table(title: str, answer: Answer) -> str:
    rows = [map(_text, answer.columns), ["---"] * len(answer.columns), *(map(_text, row) for row in answer.rows)]
    return "\n".join([f"### {title}\n", *(f"| {' | '.join(row)} |" for row in rows)])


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


def serve_schedule(experiment_file: Path, workspace: Workspace, schedule: Schedule) -> None:
    """Blocks until interrupted, and then pauses the schedule."""
    name = read_experiment(experiment_file).name
    with _api_url(workspace) as url, pointing_at(url):
        deployment = scheduled_run.to_deployment(
            # Prefect refuses some characters, and one server may hold the same experiment of two workspaces.
            f"{''.join(c if c.isalnum() else '-' for c in name)}-{fingerprint(name, str(workspace.root))[:8]}",
            schedule=schedule,
            parameters={"experiment_file": str(experiment_file.absolute()), "home": str(workspace.root)},
            # A run that is due while the last is still going is dropped: the next one does whatever is left.
            concurrency_limit=ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW),
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        serve(deployment)  # pyright: ignore[reportArgumentType]


@contextmanager
def _api_url(workspace: Workspace) -> Iterator[str]:
    """A schedule needs a whole server, with its scheduler. Without the user's own, one lives in the workspace."""
    if url := users_server():
        yield url
        return
    home = workspace.root / "prefect"
    home.mkdir(parents=True, exist_ok=True)
    port = free_port()
    url = f"http://127.0.0.1:{port}/api"
    command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    env = os.environ | {"PREFECT_HOME": str(home), "PREFECT_API_URL": url}
    with (home / "server.log").open("ab") as log, Tethered(command, log, env) as server:
        with pointing_at(url, check=False), get_client(sync_client=True) as client:
            while client.api_healthcheck():
                if not server.is_running:
                    raise KnockonError(f"Prefect's server did not start; {log.name} says why.")
                time.sleep(0.5)
        yield url
