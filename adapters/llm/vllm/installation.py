"""Installs vLLM in an environment of its own, and finds it."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from ....data_contracts.errors import InputError, KnockonError
from ....data_contracts.experiment.models import VLLM_VERSION_FORM
from ..backend import ModelUnavailable

# Our arguments and fields are checked against both. The oldest is the default, since it alone has generated for us.
OLDEST, NEWEST = "0.30.0", "0.36.0"


def release(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version.partition("+")[0])[:3]))


def out_of_range(version: str) -> str | None:
    if release(OLDEST)[:2] <= release(version)[:2] <= release(NEWEST)[:2]:
        return None
    return f"vLLM {version} is outside the range that Knockon is checked against, {OLDEST} to {NEWEST}."


def install_vllm(version: str = OLDEST) -> Path:
    """Gives the executable. Apart from Knockon, because vLLM would hold back Prefect and torch."""
    if not re.fullmatch(VLLM_VERSION_FORM, version):
        raise InputError(f"{version!r} is not a version of vLLM. Give one such as {NEWEST}.")
    home = _home(version)
    if not (home / "installed").exists():
        python, package = str(home / "bin" / "python"), f"vllm=={version}"
        if uv := shutil.which("uv"):
            steps = [
                [uv, "venv", "--clear", "--python", sys.executable, str(home)],
                [uv, "pip", "install", "--python", python, package],
            ]
        else:
            steps = [[sys.executable, "-m", "venv", "--clear", str(home)], [python, "-m", "pip", "install", package]]
        for step in steps:
            if subprocess.run(step, stdout=sys.__stderr__, check=False).returncode:
                raise KnockonError(
                    f"vLLM {version} could not be installed in {home}; the cause is above. It needs "
                    "Linux and about 10 GB. To use a vLLM of your own, set KNOCKON_VLLM to its executable."
                )
        (home / "installed").touch()
    return home / "bin" / "vllm"


def _home(version: str) -> Path:
    return user_cache_path("knockon") / f"vllm-{version}"


def find_vllm(version: str | None = None) -> str:
    """Ours of that version; else the one that KNOCKON_VLLM names, our newest, or the one on the path."""
    installed = [mark.parent.name.removeprefix("vllm-") for mark in _home("").parent.glob("vllm-*/installed")]
    if version and version in installed:
        return str(_home(version) / "bin" / "vllm")
    if chosen := os.environ.get("KNOCKON_VLLM"):
        if found := shutil.which(chosen):
            return found
        raise ModelUnavailable(f"KNOCKON_VLLM is {chosen}, which is no executable. Correct or unset it.")
    if installed and not version:
        return str(_home(max(installed, key=release)) / "bin" / "vllm")
    if found := shutil.which("vllm"):
        return found
    wanted = f" {version}" if version else ""
    raise ModelUnavailable(
        f"vLLM{wanted} is not installed on {socket.gethostname()}. Run `knockon install-vllm{wanted}` there."
    )


def installed_version(executable: str) -> str | None:
    """From the environment's own records, since `vllm --version` takes as long as a start."""
    records = Path(executable).resolve().parent.parent.glob("lib/python*/*-packages/vllm-*.dist-info")
    return next((record.name.removeprefix("vllm-").removesuffix(".dist-info") for record in records), None)


def checked_vllm(version: str | None) -> tuple[str, str | None]:
    """The executable, and its version where that can be told."""
    executable = find_vllm(version)
    found = installed_version(executable)
    if version and (not found or release(found) != release(version)):
        raise ModelUnavailable(
            f"`vllm_version` is {version}, and {executable} is {found or 'of an unknown version'}. "
            f"Run `knockon install-vllm {version}` on {socket.gethostname()}."
        )
    return executable, found
