"""Runs `vllm serve` for as long as a task needs it.

It listens on a Unix socket in a folder that only this user can enter. A key would not do: vLLM asks for it under /v1,
and generates at /invocations without it.
"""

import asyncio
import re
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import IO

from ....data_contracts.experiment.models import ModelSpec
from ...progress import report_warning
from ...tether import Tethered
from ..backend import Backend, ModelUnavailable
from ..identity import ModelIdentity
from ..served.backend import open_server
from ..served.client import Client
from ..served.sender import Sender
from .arguments import serve_arguments, serve_environment
from .installation import checked_vllm, out_of_range
from .log import first_error, new_log

MOST_RESTARTS = 3
START_SECONDS = 3600.0  # a first start downloads the weights
_POLL_SECONDS = 0.25
_HEALTH_SECONDS = 30.0
_ROOT = "http://localhost"
# A socket's path may have 107 bytes.
_LONGEST_FOLDER = 70


class _Server:
    def __init__(self, name: str, command: list[str], env: dict[str, str], client: Client, log: IO[bytes]) -> None:
        self._name, self._command, self._env, self._client, self._log = name, command, env, client, log
        self._process: Tethered | None = None
        self._restarts = self._logged_before = 0
        self._failure: str | None = None

    async def start(self) -> None:
        self._logged_before = Path(self._log.name).stat().st_size
        Path(str(self._client.socket)).unlink(missing_ok=True)  # a killed server leaves it behind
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
        report_warning(f"vLLM died while serving {self._name}, and is being started again. Its log: {self._log.name}")
        await self.start()
        return True

    async def stop(self) -> None:
        if self._process:
            await asyncio.to_thread(self._process.stop)

    async def log_cache_use(self) -> None:
        metrics = await self._client.exchange(f"{_ROOT}/metrics", None, _HEALTH_SECONDS)
        hits, asked = (
            sum(map(float, re.findall(rf"(?m)^vllm:prefix_cache_{kind}_total\S* (\S+)$".encode(), metrics)))
            if isinstance(metrics, bytes)
            else 0
            for kind in ("hits", "queries")
        )
        if asked:
            self._log.write(f"The prefix cache served {hits / asked:.1%} of {asked:,.0f} prompt tokens.\n".encode())

    async def _is_healthy(self) -> bool:
        if not (self._process and self._process.is_running):
            return False
        return isinstance(await self._client.exchange(f"{_ROOT}/health", None, _HEALTH_SECONDS), bytes)

    def _fail(self, what: str) -> ModelUnavailable:
        self._failure = (
            f"vLLM {what} for {self._name}: {first_error(Path(self._log.name), self._logged_before)}\n"
            f"Check `gpus` and `vllm_args` against its log, {self._log.name}."
        )
        return ModelUnavailable(self._failure)


@asynccontextmanager
async def open_vllm(
    spec: ModelSpec, identity: ModelIdentity, devices: Sequence[str], gate: asyncio.Semaphore, logs: Path
) -> AsyncIterator[Backend]:
    if len(devices) < spec.gpus:
        raise ModelUnavailable(
            f"{identity.name} needs {spec.gpus} GPU{'s' * (spec.gpus > 1)} on one worker, beside those of any crowd "
            "that it searches with, and no worker has that many. Start one with the Dask resource GPU=N, or give "
            "the model a `url`."
        )
    executable, version = checked_vllm(spec.vllm_version)
    if version and (problem := out_of_range(version)):
        report_warning(problem)
    parent = "/tmp" if len(tempfile.gettempdir().encode()) > _LONGEST_FOLDER else None
    with (
        tempfile.TemporaryDirectory(prefix="knockon-", dir=parent) as private,
        new_log(logs, identity.name).open("ab", buffering=0) as log,
    ):
        socket = Path(private) / "vllm.sock"
        command = [executable, "serve", *serve_arguments(spec, identity, socket)]
        async with aclosing(Client(_ROOT, None, socket)) as client:
            server = _Server(identity.name, command, serve_environment(executable, devices), client, log)
            try:
                await server.start()
                served = spec.model_copy(update={"url": _ROOT, "name": identity.name})
                async with open_server(Sender(served, gate, socket=socket, revive=server.revive)) as backend:
                    yield backend
                await server.log_cache_use()
            finally:
                await server.stop()
