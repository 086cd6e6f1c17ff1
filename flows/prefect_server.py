"""A Prefect server for the length of one run, unless `PREFECT_API_URL` names the user's own.

It lives in a thread, so that not even `kill -9` leaves it behind, and its database is thrown away: the
workspace is the record.
"""

import contextvars
import os
import shutil
import socket
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from ..adapters.lake.atomic import replacing
from ..data_contracts.errors import KnockonError

_STOP_SECONDS = 5


def users_server() -> str | None:
    return os.environ.get("PREFECT_API_URL") or None


@contextmanager
def prefect_server() -> Iterator[None]:
    """Prefect's settings point at the server inside this context, and tasks carry them to the workers."""
    if url := users_server():
        with pointing_at(url):
            yield
        return
    with (
        tempfile.TemporaryDirectory(prefix="knockon-") as home,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        database = Path(home) / "prefect.db"
        # Migrating an empty database takes ten seconds, so the outcome is kept for the next run.
        migrated = user_cache_path("knockon") / f"prefect-{version('prefect')}.db"
        if is_migrated := migrated.exists():
            shutil.copyfile(migrated, database)
        settings = {
            "PREFECT_HOME": home,
            "PREFECT_API_URL": f"http://127.0.0.1:{listener.getsockname()[1]}/api",
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database}",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": not is_migrated,
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": False,
            "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": False,
            "PREFECT_SERVER_UI_ENABLED": False,
        }
        with _using(settings), _serving(listener):
            if not is_migrated:
                _keep_copy(database, migrated)
            yield


@contextmanager
def pointing_at(url: str, check: bool = True) -> Iterator[None]:
    with _using({"PREFECT_API_URL": url}):
        if check:
            _require_answer(url)
        yield


@contextmanager
def _using(settings: dict[str, object]) -> Iterator[None]:
    import prefect.settings

    with prefect.settings.temporary_settings({getattr(prefect.settings, k): v for k, v in settings.items()}):
        yield


def _require_answer(url: str) -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if problem := client.api_healthcheck():
            raise KnockonError(
                f"The Prefect server at {url} does not answer ({problem}). "
                "Start it, or unset PREFECT_API_URL to have the run use one of its own."
            )


@contextmanager
def _serving(listener: socket.socket) -> Iterator[None]:
    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(
        uvicorn.Config(create_app(ephemeral=True, final=True), log_config=None, log_level="critical")
    )
    thread = threading.Thread(target=contextvars.copy_context().run, args=(server.run, [listener]), daemon=True)
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise KnockonError("Prefect's server did not start. Start one yourself and set PREFECT_API_URL.")
            time.sleep(0.02)
        yield
    finally:
        _flush_clients()
        server.should_exit = server.force_exit = True
        thread.join(_STOP_SECONDS)


def _flush_clients() -> None:
    """Prefect would otherwise try to send these at exit, to a server that is gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=_STOP_SECONDS)
    APILogWorker.drain_all(timeout=_STOP_SECONDS)


def _keep_copy(database: Path, copy: Path) -> None:
    with (
        suppress(OSError, sqlite3.Error),  # a read-only home costs time, nothing more
        replacing(copy) as partial,
        closing(sqlite3.connect(database)) as connection,
    ):
        connection.execute("VACUUM INTO ?", [str(partial)])
