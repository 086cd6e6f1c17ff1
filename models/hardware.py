"""Where tensors live, and in what precision, on this machine."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import torch

_on_processor = ContextVar("on_processor", default=False)


@contextmanager
def on_processor() -> Iterator[None]:
    token = _on_processor.set(True)
    try:
        yield
    finally:
        _on_processor.reset(token)


def best_device() -> torch.device:
    """With its index, so that it means the same GPU in any thread."""
    return (
        torch.device("cpu")
        if _on_processor.get() or gpu_problem()
        else torch.device("cuda", torch.cuda.current_device())
    )


@cache
def gpu_problem() -> str | None:
    """Why torch cannot compute on a GPU here, and the remedy. It lists cards that it has no kernels for."""
    if not (cuda := torch.version.cuda or torch.version.hip):
        return "this build of torch is for processors alone. Install one with CUDA."
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        if not torch.cuda.is_available():
            cause = f" ({str(said[0].message).partition('. ')[0]})" if said else ""
            return (
                f"torch finds no GPU with a driver for CUDA {cuda}{cause}. "
                "Update the driver, or install a build of torch for an older CUDA."
            )
        try:
            ones = torch.ones(8, 8, device="cuda")
            (ones @ ones).sum().item()
        except RuntimeError as error:
            if isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error):
                return "the GPU's memory is full. End what is using it, or choose another with CUDA_VISIBLE_DEVICES."
            card, capability = torch.cuda.get_device_name(), ".".join(map(str, torch.cuda.get_device_capability()))
            return (
                f"a trial on the {card} failed ({str(error).splitlines()[0]}). Its compute capability is {capability}, "
                f"and this torch has kernels for {', '.join(torch.cuda.get_arch_list())}. Install a build that has it."
            )
    return None


def fast_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the hardware computes in it. Emulated, it is several times slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return torch.bfloat16 if native else torch.float32
