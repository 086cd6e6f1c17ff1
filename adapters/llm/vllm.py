"""Installs vLLM in an environment of its own, and runs `vllm serve` for as long as a task needs it."""

import asyncio
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

from ...data_contracts.errors import KnockonError
from ...data_contracts.experiment.models import ModelSpec, vllm_flag
from ..progress import report_warning
from ..tether import Tethered
from .backend import Backend, ModelUnavailable
from .identity import PARALLELISM_FLAGS, ModelIdentity

VLLM_VERSION = "0.30.0"
MOST_RESTARTS = 3
START_SECONDS = 3600.0  # a first start downloads the weights
_POLL_SECONDS = 0.25
_HEALTH_SECONDS = 30.0
_LOG_TAIL_BYTES = 6000
_QUIET = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


def install_vllm() -> Path:
    """Gives the executable. Apart from Knockon, because vLLM would hold back Prefect and torch."""
    home = _home()
    if not _installed_mark().exists():
        python, package = str(home / "bin" / "python"), f"vllm=={VLLM_VERSION}"
        if uv := shutil.which("uv"):
            steps = [
                [uv, "venv", "--clear", "--python", sys.executable, str(home)],
                [uv, "pip", "install", "--python", python, package],
            ]
        else:
            steps = [
                [sys.executable, "-m", "venv", "--clear", str(home)],
                [python, "-m", "pip", "install", package],
            ]
        for step in steps:
            if subprocess.run(step, stdout=sys.__stderr__, check=False).returncode:
                raise KnockonError(
                    f"vLLM {VLLM_VERSION} could not be installed in {home}; the cause is above. It needs "
                    "Linux and about 10 GB. To use a vLLM of your own, set KNOCKON_VLLM to its executable."
                )
        _installed_mark().touch()
    return home / "bin" / "vllm"


def _home() -> Path:
    return user_cache_path("knockon") / f"vllm-{VLLM_VERSION}"


def _installed_mark() -> Path:
    return _home() / "installed"


def find_vllm() -> str:
    if chosen := os.environ.get("KNOCKON_VLLM"):
        if found := shutil.which(chosen):
            return found
        raise ModelUnavailable(f"KNOCKON_VLLM is {chosen}, which is no executable. Correct or unset it.")
    if _installed_mark().exists():
        return str(_home() / "bin" / "vllm")
    if found := shutil.which("vllm"):
        return found
    raise ModelUnavailable(f"vLLM is not installed on {socket.gethostname()}. Run `knockon install-vllm` there.")


def serve_arguments(spec: ModelSpec, identity: ModelIdentity, port: int) -> list[str]:
    """What follows `vllm serve`."""
    arguments = [
        str(spec.name),
        "--served-model-name",
        identity.name,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    if identity.revision and not Path(str(spec.name)).is_absolute():
        arguments += ["--revision", identity.revision]
    if spec.gpus > 1 and PARALLELISM_FLAGS.isdisjoint(map(vllm_flag, spec.vllm_args)):
        arguments += ["--tensor-parallel-size", str(spec.gpus)]
    return [*arguments, *spec.vllm_args]


class _Server:
    def __init__(
        self, spec: ModelSpec, identity: ModelIdentity, devices: Sequence[str], port: int, log: IO[bytes]
    ) -> None:
        self.root = f"http://127.0.0.1:{port}"
        # Keeps the machine's other users off this server, and this task off theirs.
        self.key = secrets.token_hex(16)
        executable = find_vllm()
        self._command = [executable, "serve", *serve_arguments(spec, identity, port)]
        self._env = {
            **_QUIET,
            "VLLM_HOST_IP": "127.0.0.1",
            **os.environ,
            "VLLM_API_KEY": self.key,
            # vLLM compiles kernels with tools from its own environment.
            "PATH": os.pathsep.join([str(Path(executable).parent), os.environ.get("PATH", os.defpath)]),
            "CUDA_VISIBLE_DEVICES": ",".join(devices),
        }
        self._name = identity.name
        self._log = log
        self._process: Tethered | None = None
        self._restarts = 0
        self._failure: str | None = None

    async def start(self) -> None:
        self._process = Tethered(self._command, self._log, self._env)
        deadline = time.monotonic() + START_SECONDS
        while not await self._is_healthy():
            if not self._process.is_running:
                raise self._fail("exited while starting")
            if time.monotonic() > deadline:
                raise self._fail(f"was not ready after {START_SECONDS:g} s")
            await asyncio.sleep(_POLL_SECONDS)

    async def revive(self) -> bool:
        if self._failure:
            raise ModelUnavailable(self._failure)
        if await self._is_healthy():
            return False
        await self.stop()
        if self._restarts == MOST_RESTARTS:
            raise self._fail(f"died {MOST_RESTARTS + 1} times")
        self._restarts += 1
        report_warning(f"vLLM died while serving {self._name}, and is being started again.")
        await self.start()
        return True

    async def stop(self) -> None:
        if self._process:
            await asyncio.to_thread(self._process.stop)

    async def _is_healthy(self) -> bool:
        import aiohttp

        if not (self._process and self._process.is_running):
            return False
        try:
            timeout = aiohttp.ClientTimeout(_HEALTH_SECONDS)
            async with aiohttp.request("GET", f"{self.root}/health", timeout=timeout) as response:
                return response.status == 200
        except (aiohttp.ClientError, TimeoutError):
            return False

    def _fail(self, what: str) -> ModelUnavailable:
        size = os.fstat(self._log.fileno()).st_size
        tail = os.pread(self._log.fileno(), _LOG_TAIL_BYTES, max(0, size - _LOG_TAIL_BYTES))
        self._failure = (
            f"vLLM {what} for {self._name}. Check `gpus` and `vllm_args` against the end of its log:\n"
            + tail.decode(errors="replace").replace(self.key, "[key]").strip()
        )
        return ModelUnavailable(self._failure)


@asynccontextmanager
async def open_vllm(
    spec: ModelSpec, identity: ModelIdentity, devices: Sequence[str], gate: asyncio.Semaphore
) -> AsyncIterator[Backend]:
    from .served.backend import open_server
    from .served.sender import Sender

    if len(devices) < spec.gpus:
        raise ModelUnavailable(
            f"{identity.name} needs {spec.gpus} GPU{'s' * (spec.gpus > 1)} on one worker, beside those of any crowd "
            "that it searches with, and no worker has that many. Start one with the Dask resource GPU=N, or give "
            "the model a `url`."
        )
    with tempfile.TemporaryFile("a+b") as log, socket.socket() as reserved:
        # vLLM takes a while to bind its port, and would share it with another vLLM. Bound here, but never
        # listened on, the port is given to nobody else.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        server = _Server(spec, identity, devices, reserved.getsockname()[1], log)
        try:
            await server.start()
            served = spec.model_copy(update={"url": server.root, "name": identity.name})
            async with open_server(Sender(served, gate, key=server.key, revive=server.revive)) as backend:
                yield backend
        finally:
            await server.stop()
