"""This machine's GPUs, and who in this process is using which."""

import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice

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
def claim_torch_device() -> Iterator[None]:
    """Makes a free GPU this thread's current one, so that torch keeps off those that serve a model."""
    import torch

    with claim_devices(1) as [name]:
        index = visible.index(name) if (visible := _visible()) else int(name)
        with torch.cuda.device(index if torch.cuda.is_available() else -1):
            yield
