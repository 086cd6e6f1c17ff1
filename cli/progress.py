"""Shows a run's activities on standard error: bars in a terminal while they last, and lines for the long ones."""

import threading
from collections.abc import Iterable
from typing import Self

from rich.console import RenderableType
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn

from .terminal import console, plain, warning

MOST_SHOWN = 10
WORTH_A_LINE_SECONDS = 10
LOG_EVERY_SECONDS = 60


class _Bars(Progress):
    def get_renderables(self) -> Iterable[RenderableType]:
        tasks = self.tasks
        yield self.make_tasks_table(tasks[:MOST_SHOWN])
        if len(tasks) > MOST_SHOWN:
            yield f"and {len(tasks) - MOST_SHOWN} more"


class ProgressDisplay:
    def __init__(self) -> None:
        self._console = console(stderr=True)
        self._bars = _Bars(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,
        )
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._going: dict[str, TaskID] = {}
        self._warnings: set[str] = set()

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._bars.start()
        else:
            threading.Thread(target=self._log, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._bars.live.stop()

    def progress(self, activity: str, share: float) -> None:
        with self._lock:
            if activity not in self._going:
                self._going[activity] = self._bars.add_task(plain(activity).plain, total=1)
            self._bars.update(self._going[activity], completed=share)
            if share >= 1:
                number = self._going.pop(activity)
                seconds = next(task.elapsed for task in self._bars.tasks if task.id == number) or 0
                self._bars.remove_task(number)
                if seconds >= WORTH_A_LINE_SECONDS:
                    # Not "done": an activity that fails ends in the same way.
                    self._console.print(plain(f"{activity}: ended after {seconds:,.0f} s"), soft_wrap=True)

    def warn(self, message: str) -> None:
        with self._lock:
            if message not in self._warnings:
                self._warnings.add(message)
                self._console.print(warning(message), soft_wrap=True)

    def _log(self) -> None:
        while not self._ended.wait(LOG_EVERY_SECONDS):
            tasks = self._bars.tasks
            for task in tasks[:MOST_SHOWN]:
                self._console.print(f"{task.description}: {task.completed:.0%} after {task.elapsed:,.0f} s")
            if len(tasks) > MOST_SHOWN:
                self._console.print(f"and {len(tasks) - MOST_SHOWN} more")
