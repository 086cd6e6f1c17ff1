"""A Prefect server for the length of one command, unless `PREFECT_API_URL` names the user's own.

It lives in a thread, so that not even `kill -9` leaves it behind. A plain run throws its database away: the
workspace is the record.
"""

import contextvars
import shutil
import socket
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from importlib.metadata import version
from pathlib import Path

import certifi
from platformdirs import user_cache_path

from ..adapters.lake.atomic import replacing, write_text
from ..data_contracts.errors import KnockonError
from .environment import users_server

_STOP_SECONDS = 5


@contextmanager
def prefect_server(home: Path | None = None) -> Iterator[None]:
    """Prefect's settings point at the server inside this context, and tasks carry them to the workers.

    Given a `home` to keep its database in, it is a whole server, with its scheduler and its UI.
    """
    if url := users_server():
        with _using({"PREFECT_API_URL": url}), _explaining_silence(url):
            yield
        return
    with (
        nullcontext(home) if home else tempfile.TemporaryDirectory(prefix="knockon-") as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        database = Path(folder) / "prefect.db"
        # Migrating an empty database takes ten seconds, so the outcome is kept for the next run.
        migrated = user_cache_path("knockon") / f"prefect-{version('prefect')}.db"
        is_new = not database.exists()
        if is_migrated := is_new and migrated.exists():
            with replacing(database) as partial:
                shutil.copyfile(migrated, partial)
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        settings = {
            "PREFECT_HOME": folder,
            "PREFECT_API_URL": f"{origin}/api",
            "PREFECT_UI_URL": origin,
            "PREFECT_API_SSL_CERT_FILE": str(one_certificate(Path(folder))),
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database}",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": not is_migrated,
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": False,
            "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": False,
            # By default, any page that is open in the user's browser could start runs.
            "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": origin,
            "PREFECT_SERVER_UI_API_URL": "/api",
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": False,
            # Prefect would copy its pages into its own package, where a service may not write.
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(Path(folder) / "ui"),
        }
        with _using(settings), _serving(listener, is_whole=home is not None):
            if is_new and not is_migrated:
                _keep_copy(database, migrated)
            yield


def one_certificate(folder: Path) -> Path:
    """Each task's clients would spend a tenth of a second loading every authority, which plain HTTP has no use for."""
    first, end, _ = Path(certifi.where()).read_text("ascii", "ignore").partition("-----END CERTIFICATE-----")
    write_text(folder / "unused.pem", first + end)
    return folder / "unused.pem"


@contextmanager
def _using(settings: dict[str, object]) -> Iterator[None]:
    import prefect.settings

    with prefect.settings.temporary_settings({getattr(prefect.settings, k): v for k, v in settings.items()}):
        yield


@contextmanager
def _explaining_silence(url: str) -> Iterator[None]:
    import httpx
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            if problem := client.api_healthcheck():
                raise problem
        yield
    except (httpx.HTTPError, httpx.InvalidURL, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "Failed to reach API" not in str(error):
            raise
        raise KnockonError(
            f"The Prefect server at {url} does not answer ({error}). "
            "Start it, or unset PREFECT_API_URL to have the run use one of its own. Finished work is kept."
        ) from error


@contextmanager
def _serving(listener: socket.socket, is_whole: bool) -> Iterator[None]:
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not is_whole, final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, log_level="critical"))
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
