"""Whoever watches a run."""

from typing import Protocol

from ..adapters.progress import Listener

STARTING = "Starting Prefect and Dask"


class Watcher(Protocol):
    """Called from any thread."""

    def progress(self, activity: str, share: float) -> None:
        """`share` runs from 0, when the activity starts, to 1, when it is done."""

    def warn(self, message: str) -> None: ...


def warnings_to(watcher: Watcher) -> Listener:
    return lambda event: watcher.warn(event) if isinstance(event, str) else None
