"""Shows a run's progress on standard error: bars in a terminal, and plain lines in a log."""

import threading
import time
from contextlib import AbstractContextManager
from types import TracebackType
from typing import Self

from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn

from ..adapters.progress import listening
from ..flows.watcher import warnings_to
from .terminal import console, plain, warning

_LOG_EVERY_SECONDS = 60


class ProgressDisplay:
    def __init__(self) -> None:
        self._console = console(stderr=True)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=self._console,
            disable=not self._console.is_terminal,
            redirect_stdout=False,
        )
        self._lock = threading.Lock()
        self._tasks: dict[str, TaskID] = {}
        self._logged_at = time.monotonic()
        self._warnings: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._bars.live.is_started:
            self._bars.stop()

    def progress(self, activity: str, share: float) -> None:
        with self._lock:
            if activity not in self._tasks:
                self._bars.start()
                self._tasks[activity] = self._bars.add_task(plain(activity).plain, total=1)
            self._bars.update(self._tasks[activity], completed=share)
            if self._bars.disable:
                self._log(activity, share)
            if share >= 1:
                del self._tasks[activity]

    def warn(self, message: str) -> None:
        with self._lock:
            if message not in self._warnings:
                self._warnings.add(message)
                self._console.print(warning(message), soft_wrap=True)

    def _log(self, activity: str, share: float) -> None:
        if share >= 1 or time.monotonic() - self._logged_at > _LOG_EVERY_SECONDS:
            seconds = self._bars.tasks[self._tasks[activity]].elapsed
            state = "done in" if share >= 1 else f"{share:.0%} after"
            self._console.print(plain(f"{activity}: {state} {seconds:.1f} s"))
            self._logged_at = time.monotonic()


def showing_warnings() -> AbstractContextManager[None]:
    return listening(warnings_to(ProgressDisplay()))
