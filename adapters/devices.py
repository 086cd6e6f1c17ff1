"""This machine's GPUs, and who in this process is using which."""

import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice

from ..data_contracts.choices import Device
from ..data_contracts.errors import KnockonError
from .progress import report_warning

_lock = threading.Lock()
_claimed: set[str] = set()


def _visible() -> list[str] | None:
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    return None if listed is None else [name for name in listed.replace(",", " ").split() if name != "-1"]


def count_gpus() -> int:
    if (visible := _visible()) is not None:
        return len(visible)
    if not shutil.which("nvidia-smi"):
        return 0
    listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True, check=False)
    return sum(line.startswith("GPU ") for line in listing.stdout.splitlines())


@contextmanager
def claim_devices(number: int) -> Iterator[list[str]]:
    """Dask's `GPU` resource bounds how many are in use on a worker; this tells which ones are free."""
    with _lock:
        names = _visible() or map(str, count())
        devices = list(islice((name for name in names if name not in _claimed), number))
        _claimed.update(devices)
    try:
        yield devices
    finally:
        with _lock:
            _claimed.difference_update(devices)


@contextmanager
def torch_device(wanted: Device, has_gpu: bool) -> Iterator[str]:
    """Makes a free GPU this thread's current one, so that torch keeps off those that serve a model.

    `has_gpu` tells whether one is set aside for this thread. Yields what is used, and why.
    """
    import torch

    from ..models.hardware import gpu_problem, on_processor

    problem = gpu_problem() if has_gpu and wanted != "cpu" else None
    if wanted == "cuda" and (problem or not has_gpu):
        raise KnockonError(f'device is "cuda", but {problem or "no worker has a free GPU. Start one with GPU=1."}')
    if problem:
        report_warning(f'The processor is used, since {problem} Or set device = "cpu" under [compute].')
    if wanted == "cpu" or problem or not has_gpu:
        with on_processor():
            yield f"the processor, since {problem or ('the experiment says so.' if has_gpu else 'there is no GPU.')}"
        return
    with claim_devices(1) as [name], torch.cuda.device(visible.index(name) if (visible := _visible()) else int(name)):
        yield f"GPU {name}, a {torch.cuda.get_device_name()}."
