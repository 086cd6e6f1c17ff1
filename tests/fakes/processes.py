"""Checks that processes have ended."""

import time

import psutil


def survivors(pids, seconds=10):
    """Those that still run after the wait. An orphan that nobody has reaped yet counts as ended."""
    deadline = time.monotonic() + seconds
    while (running := [pid for pid in pids if _is_running(pid)]) and time.monotonic() < deadline:
        time.sleep(0.02)
    return running


def _is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
