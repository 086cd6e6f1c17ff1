"""Plays `vllm serve` with the fake server, and a child process as its engine.

It appends what it was started with to the file named by STAND_IN_RECORD. STAND_IN_FATE scripts it:
"no start"; "company", to wait for a second one that is alive;
or "exit:N" and "engine:N" to exit or lose the engine after N replies.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from ..services import wait_until
from .llm_server import FakeServer, Fault

FAILED_START = f"""(APIServer pid=7) WARNING 01-02 03:04:05 [a.py:1] ImportError: an optional kernel is missing
(EngineCore pid=8) ERROR 01-02 03:04:05 [core.py:2] Traceback (most recent call last):
(EngineCore pid=8) ERROR 01-02 03:04:05 [core.py:2] torch.OutOfMemoryError: CUDA out of memory
{"(APIServer pid=7)   File a.py, in start" * 500}
(APIServer pid=7) RuntimeError: Engine core initialization failed. See root cause above."""


def install(folder):
    """Writes an executable for KNOCKON_VLLM."""
    executable = folder / "vllm"
    root = Path(__file__).resolve().parents[2]
    executable.write_text(f'#!/bin/sh\ncd "{root}" && exec "{sys.executable}" -m {__name__} "$@"\n')
    executable.chmod(0o755)
    return executable


def starts(record):
    return [json.loads(line) for line in record.read_text().splitlines()] if record.exists() else []


def wait_for_company(record):
    """Whichever starts second leaves word, since it may be done and gone before the first looks again."""
    met = record.with_name("met")
    if sum(psutil.pid_exists(start["pids"][0]) for start in starts(record)) > 1:
        met.touch()
    wait_until(met.exists, seconds=120)


def main(arguments):
    fate, _, replies = os.environ.get("STAND_IN_FATE", "").partition(":")
    engine = subprocess.Popen(["sleep", "600"])
    if record := os.environ.get("STAND_IN_RECORD"):
        names = ("CUDA_VISIBLE_DEVICES", "VLLM_NO_USAGE_STATS", "VLLM_USE_FLASHINFER_SAMPLER")
        start = {
            "arguments": arguments,
            "pids": [os.getpid(), engine.pid],
            **{n: os.getenv(n) for n in names},
        }
        with Path(record).open("a") as file:
            print(json.dumps(start), file=file)
    if fate == "no start":
        sys.exit(FAILED_START)
    if fate == "company":
        wait_for_company(Path(record))

    def fault(_):
        if not replies or len(server.requests) <= int(replies):
            return None
        if fate == "exit":
            os._exit(1)
        server.healthy = False
        return Fault(500, "EngineDeadError")

    name, socket = (arguments[arguments.index(flag) + 1] for flag in ("--served-model-name", "--uds"))
    server = FakeServer(models=[name], socket=socket, owned_by="vllm", fault=fault)
    with server:
        time.sleep(600)


if __name__ == "__main__":
    main(sys.argv[1:])
