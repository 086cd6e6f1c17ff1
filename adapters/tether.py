"""Runs a program whose processes cannot outlive this one, even if this one gets `kill -9`.

This file is also the watcher: run as a script, it leads a process group, starts the program in it, and ends
the group when the program exits, when it is told to, or when its parent is gone.
"""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

_POLL_SECONDS = 0.05


def free_port() -> int:
    """On loopback, for a program to listen on."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Tethered:
    """A running program. As a context manager, it stops the program on the way out."""

    def __init__(
        self,
        command: Sequence[str],
        log: IO[bytes],
        env: Mapping[str, str] | None = None,
        grace_seconds: float = 15.0,
    ) -> None:
        """The program's output goes to `log`. It has `grace_seconds` between SIGTERM and SIGKILL."""
        self._grace_seconds = grace_seconds
        self._stopped = False
        self._watcher = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, str(os.getpid()), str(grace_seconds), *command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            env=env,
            start_new_session=True,
        )

    def __enter__(self) -> "Tethered":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def is_running(self) -> bool:
        if self._watcher.poll() is not None:
            self.stop()
        return not self._stopped

    def stop(self) -> None:
        """Ends the program and its children, and waits for that."""
        if self._stopped:
            return
        try:
            self._watcher.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._watcher.wait(self._grace_seconds + 1)
        finally:
            # The watcher does this too, unless it was killed itself. Done once: the number may be reused.
            self._stopped = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._watcher.pid, signal.SIGKILL)
            self._watcher.wait()


def _watch(parent: int, grace_seconds: float, command: list[str]) -> None:
    signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))
    try:
        program = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"{command[0]} cannot be started: {error.strerror}")
    try:
        while not signals and os.getppid() == parent and program.poll() is None:
            time.sleep(_POLL_SECONDS)
        if program.returncode is not None:
            print(f"{command[0]} exited with status {program.returncode}", flush=True)
        os.killpg(0, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            program.wait(grace_seconds)
    finally:
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    _watch(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3:])
