"""A real Prefect server and a real Dask cluster, started as a user would start them."""

import json
import os
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from knockon.adapters.tether import free_port

BIN = Path(sys.executable).parent
STAND_IN_GPUS = 2
# No test looks at the event feed or automations, whose upkeep would take the tests' cores.
UNUSED_SERVICES = ("EVENT_PERSISTER", "TRIGGERS", "FOREMAN", "LATE_RUNS", "PAUSE_EXPIRATIONS")


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.05)
    return found


@contextmanager
def service(command, log, env):
    with log.open("w") as file:
        process = subprocess.Popen(command, env=os.environ | env, stdout=file, stderr=file)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


@contextmanager
def prefect_service(folder):
    port = free_port()
    url = f"http://127.0.0.1:{port}/api"
    command = [BIN / "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-ui"]
    env = {
        "PREFECT_HOME": str(folder),
        "PREFECT_API_URL": url,
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "5",
    } | {f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false" for name in UNUSED_SERVICES}

    def answers():
        with suppress(OSError):
            return urllib.request.urlopen(f"{url}/health").status == 200

    with service(command, folder / "server.log", env):
        wait_until(answers)
        yield url


@contextmanager
def dask_service(folder, env):
    """A scheduler and two workers. One claims GPUs, which only the vLLM stand-in is ever given."""
    file = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [BIN / "dask", "worker", *common, "--nthreads", "4", "--memory-limit", "0"]
    commands = {
        "scheduler": [BIN / "dask", "scheduler", *common, "--port", "0"],
        "plain": [*worker, "--name", "plain"],
        "gpu": [*worker, "--name", "gpu", "--resources", f"GPU={STAND_IN_GPUS}"],
    }
    # Idle workers would otherwise take a tenth of a core each from the other tests.
    env = env | {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "false", "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s"}
    with ExitStack() as stack:
        for name, command in commands.items():
            stack.enter_context(service(command, folder / f"{name}.log", env))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]

        from distributed import Client

        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
        yield address
