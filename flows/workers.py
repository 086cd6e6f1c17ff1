"""The Dask workers of a run: who is there, who has died, and what they report."""

import math
import socket
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from distributed import Client, Event
from distributed.client import ClosedClientError

from ..data_contracts.errors import InputError, KnockonError
from .cluster import GPU
from .environment import users_server
from .jobs import Capacity, Worker
from .senders import close_senders, close_senders_if_idle
from .watcher import Watcher

_WAIT_FOR_WORKERS_SECONDS = 120


class Workers(ExitStack):
    def __init__(self, address: str, is_own: bool, root: Path, watcher: Watcher) -> None:
        super().__init__()
        self.address, self.topic, self.capacity = address, f"knockon-{uuid.uuid4().hex}", Capacity(())
        self._is_own, self._root, self._watcher = is_own, root, watcher
        self._known: dict[str, Worker] = {}
        self._seen_at = time.monotonic()
        # The tasks under way. A late word from a finished one is ignored.
        self.watched: set[str] = set()

    def __enter__(self) -> Self:
        try:
            # Dask's hints cannot tell its blocking client from its asynchronous one.
            self._client: Any = self.enter_context(Client(self.address, set_as_default=False))
        except OSError as error:
            raise self._unusable(error) from None
        for topic in (self.topic, "all"):
            self._client.subscribe_topic(topic, self._on_event)
        # Or the scheduler tells the client of its own leaving, and logs a traceback when it cannot.
        self.enter_context(suppress(ClosedClientError))
        self.callback(self._client.unsubscribe_topic, "all")
        return self

    def look(self) -> None:
        """Notes who has come and gone."""
        try:
            found = self._client.sync(self._client.scheduler.identity, n_workers=-1)["workers"]
            if newcomers := list(found.keys() - self._known.keys()):
                self._check(newcomers)
        except (OSError, RuntimeError, AttributeError) as error:  # the last two from a client that has given up
            raise self._unusable(error) from None
        self._known = {at: Worker(at, w["host"], int(w["resources"].get(GPU, 0))) for at, w in found.items()}
        self.capacity = Capacity(tuple(self._known.values()))
        if found:
            self._seen_at = time.monotonic()
        elif time.monotonic() - self._seen_at > _WAIT_FOR_WORKERS_SECONDS:
            if self._is_own:
                raise self._unusable(f"it has had no worker for {_WAIT_FOR_WORKERS_SECONDS} s")
            # A batch system may keep them in its queue for hours.
            self._watcher.warn(f"The Dask scheduler at {self.address} has no worker. The run waits for one.")
            self._seen_at = math.inf

    def submit(self, work: Callable[..., None], *arguments: object) -> Any:
        """Plain Dask, for work whose result no step waits for."""
        return self._client.submit(partial(work, *arguments), pure=False)

    def signal_on(self, outcome: Future[None]) -> str:
        """The name of a Dask event that is set when the outcome is there."""
        event = Event(client=self._client)

        def signal(_: object) -> None:
            with suppress(Exception):  # the run has ended, and the cluster with it
                event.set()

        outcome.add_done_callback(signal)
        return event.name

    def send_last_logs(self) -> None:
        with suppress(OSError):
            if self._is_own and users_server():
                # The workers end with the run, and must first have told the server all that they did.
                self._client.run(close_senders, on_error="ignore")
            elif not self._is_own and not users_server():
                # The server ends with the run, and the workers would keep two threads for it for good.
                self._client.run(close_senders_if_idle, on_error="ignore")

    def _check(self, addresses: list[str]) -> None:
        if self._is_own:
            return
        sees = self._client.run(self._root.is_dir, workers=addresses, on_error="ignore")
        if blind := [address for address in sees if not sees[address]]:
            raise InputError(
                f"The worker at {blind[0]} cannot see {self._root}. Mount the workspace there at that path."
            )
        hosts = self._client.run(socket.gethostname, workers=addresses, on_error="ignore")
        is_local = urlsplit(users_server() or "//localhost").hostname in ("localhost", "127.0.0.1", "::1")
        if is_local and set(hosts.values()) - {socket.gethostname()}:
            raise InputError(
                "Workers on other machines cannot reach a Prefect server on this one's loopback. "
                "Start one that they can reach, and set PREFECT_API_URL to it."
            )

    def _unusable(self, cause: object) -> KnockonError:
        if self._is_own:
            return KnockonError(
                f"The run's own Dask cluster cannot be used ({cause}). Workers that die again and again usually lack "
                "memory. Run again; finished work is kept."
            )
        return KnockonError(
            f"The Dask scheduler at {self.address} cannot be used ({cause}). "
            "Start it and its workers, or remove scheduler from [compute]. Finished work is kept."
        )

    def _on_event(self, event: tuple[float, dict[str, Any]]) -> None:
        _, message = event
        if message.get("action") == "remove-worker" and not message.get("expected"):
            self._watcher.warn(
                f"The Dask worker at {message['worker']} died, perhaps for lack of memory. Its work goes to another."
            )
        elif "warning" in message:
            self._watcher.warn(message["warning"])
        elif message.get("task") in self.watched:
            self._watcher.progress(message["task"], min(message["share"], 0.999))
