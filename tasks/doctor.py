"""Whether this machine can run an experiment, and what to do where it cannot."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import psutil

from ..adapters.devices import count_gpus
from ..adapters.hub.models import missing_bytes, resolve_revision
from ..adapters.llm.calls import CallStore
from ..adapters.llm.connect import Access, connect
from ..adapters.llm.identity import identify
from ..adapters.llm.served.backend import PROBE
from ..adapters.llm.vllm.installation import checked_vllm, out_of_range
from ..adapters.progress import listening
from ..data_contracts.errors import KnockonError
from ..data_contracts.experiment.classifiers import READER_ENCODER, READER_ENCODER_REVISION
from ..data_contracts.experiment.experiment import Experiment
from ..data_contracts.experiment.models import ModelSpec
from ..models.mining.statements import ENCODER, ENCODER_REVISION

_GIGABYTE = 10**9
_LEAST_MEMORY, _LEAST_DISK = 4 * _GIGABYTE, 2 * _GIGABYTE
# Prefect, Dask and torch, beside an embedded model's weights.
_BESIDE_A_MODEL = 3 * _GIGABYTE
_TRIAL_SECONDS = 60


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    state: Literal["ok", "warning", "failed"]
    # What was found and, unless all is well, the remedy.
    finding: str


def diagnose(experiment: Experiment, home: Path) -> Iterator[Diagnosis]:
    yield _memory("memory", _LEAST_MEMORY, "Use a larger machine, or set workers = 1 under [compute].")
    yield _disk("disk", home, _LEAST_DISK, "Free some, or give another --home.")
    yield _gpu(experiment)
    if not any(model.kind == "vllm" for model in experiment.models.values()):
        yield Diagnosis("vLLM", "ok", 'No model has serve = "vllm", so it is not needed.')
    hub = [("the reader's encoder", READER_ENCODER, READER_ENCODER_REVISION)] * bool(experiment.corpora)
    hub += [("the matcher's encoder", ENCODER, ENCODER_REVISION)] * bool(experiment.reference)
    encoders = {getattr(classifier, "encoder", None) for classifier in experiment.classifiers.values()}
    hub += [(f"encoder {name}", name, None) for name in sorted(filter(None, encoders - {READER_ENCODER}))]
    for subject, name, revision in hub:
        yield _download(subject, name, revision)[0]
    for name, spec in experiment.models.items():
        yield from _model(f"model {name}", spec, experiment)


def _memory(subject: str, needed: int, remedy: str) -> Diagnosis:
    memory = psutil.virtual_memory()
    limit = Path("/sys/fs/cgroup/memory.max")
    total = (
        min(memory.total, int(text))
        if limit.exists() and (text := limit.read_text().strip()).isdigit()
        else memory.total
    )
    found = f"{_size(min(total, memory.available))} of {_size(total)} is free, and about {_size(needed)} is needed."
    if total < needed:
        return Diagnosis(subject, "failed", f"{found} {remedy}")
    if memory.available < needed:
        return Diagnosis(subject, "warning", f"{found} Close other programs.")
    return Diagnosis(subject, "ok", found)


def _disk(subject: str, folder: Path, needed: int, remedy: str) -> Diagnosis:
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if not os.access(existing, os.W_OK):
        return Diagnosis(subject, "failed", f"{existing} cannot be written to. Mend its permissions.")
    free = shutil.disk_usage(existing).free
    found = f"{_size(free)} is free for {folder}, and {_size(needed)} is needed."
    return Diagnosis(subject, "ok", found) if free >= needed else Diagnosis(subject, "failed", f"{found} {remedy}")


def _gpu(experiment: Experiment) -> Diagnosis:
    from ..models.hardware import gpu_problem

    device, cards = experiment.compute.device, ""
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name,memory.total,driver_version", "--format=csv,noheader"]
        listing = subprocess.run(query, capture_output=True, text=True, check=False)
        cards = f" nvidia-smi (card, memory, driver): {'; '.join(listing.stdout.strip().splitlines())}."
    if device == "cpu":
        return Diagnosis("GPU", "ok", f'The processor is used, since device = "cpu".{cards}')
    if not (problem := gpu_problem()):
        return Diagnosis("GPU", "ok", f"A trial on the GPU worked, so it is used.{cards}")
    if device == "cuda":
        return Diagnosis("GPU", "failed", f'device = "cuda", but {problem}{cards}')
    if count_gpus():
        return Diagnosis("GPU", "warning", f"The processor is used, since {problem}{cards}")
    return Diagnosis("GPU", "ok", "There is none, so the processor is used.")


def _vllm(subject: str, version: str | None) -> Diagnosis:
    try:
        executable, found = checked_vllm(version)
    except KnockonError as error:
        return Diagnosis(subject, "failed", str(error))
    if found and (problem := out_of_range(found)):
        return Diagnosis(subject, "warning", f"{problem} If it fails, set `vllm_version`.")
    return Diagnosis(subject, "ok", f"vLLM {found or 'of an unknown version'} is at {executable}.")


def _download(subject: str, name: str, revision: str | None) -> tuple[Diagnosis, int]:
    """Also gives the size of its weights."""
    from huggingface_hub import constants

    try:
        missing, size = missing_bytes(name, resolve_revision(name, revision))
    except KnockonError as error:
        return Diagnosis(subject, "failed", str(error)), 0
    if not missing:
        return Diagnosis(subject, "ok", f"{name} is on this machine."), size
    room = _disk(subject, Path(constants.HF_HUB_CACHE), missing, "Free some, or set HF_HOME to another folder.")
    return replace(room, finding=f"The first run downloads {name}. {room.finding}"), size


def _model(subject: str, spec: ModelSpec, experiment: Experiment) -> Iterator[Diagnosis]:
    if spec.kind == "recorded":
        yield Diagnosis(subject, "ok", "Its chains are on file.")
        return
    if spec.kind == "server":
        yield from _trial(subject, spec)
        return
    download, size = _download(subject, str(spec.name), spec.revision)
    yield download
    if spec.kind == "embedded":
        from ..models.hardware import best_device, fast_dtype

        if best_device().type == "cpu":
            # Weights are published at two bytes each.
            needed = size * fast_dtype(best_device()).itemsize // 2 + _BESIDE_A_MODEL
            yield _memory(f"{subject}: memory", needed, "Choose a smaller model, or give it a `url`.")
        yield Diagnosis(f"{subject}: bans", "ok", "An embedded model always applies them.")
    elif experiment.compute.scheduler:
        yield Diagnosis(f"{subject}: vLLM", "warning", "It starts on the scheduler's workers. Run this on one of them.")
    else:
        yield (engine := _vllm(f"{subject}: vLLM", spec.vllm_version))
        if (gpus := count_gpus()) < spec.gpus:
            finding = f"It needs {spec.gpus} GPU(s), and there are {gpus}. Lower `gpus`, or give it a `url`."
            yield Diagnosis(f"{subject}: GPUs", "failed", finding)
        elif engine.state != "failed" and download.finding.endswith("on this machine."):
            yield from _trial(subject, spec)
        else:
            yield Diagnosis(f"{subject}: bans", "warning", "Not tried. Run this again once it and vLLM are here.")


def _trial(subject: str, spec: ModelSpec) -> Iterator[Diagnosis]:
    """A few tiny requests, which are not stored."""
    spec = spec.model_copy(update={"retries": 0, "timeout_seconds": min(spec.timeout_seconds, _TRIAL_SECONDS)})
    devices = (os.environ.get("CUDA_VISIBLE_DEVICES") or ",".join(map(str, range(spec.gpus)))).split(",")[: spec.gpus]
    warnings: list[str] = []

    async def bans_work(scratch: Path) -> bool:
        access = Access(spec, identify(spec, None), devices=tuple(devices))
        async with connect({"model": access}, CallStore(scratch / "calls"), "doctor") as models:
            return (await models["model"].generate(replace(PROBE, max_tokens=16, banned=("cat",)))).bans_applied

    scratch = Path(tempfile.mkdtemp(prefix="knockon-"))
    try:
        with listening(lambda event: warnings.append(event) if isinstance(event, str) else None):
            works = asyncio.run(bans_work(scratch))
    except KnockonError as error:
        yield Diagnosis(subject, "failed", str(error))
        if (scratch / "logs").exists():  # the message names vLLM's
            return
    else:
        yield Diagnosis(subject, "ok", "It answers.")
        yield from (Diagnosis(subject, "warning", one) for one in warnings if "Token bans" not in one)
        why = " ".join(one for one in warnings if "Token bans" in one)
        remedy = f"{why} Only MCTS uses them. Set `tokenizer`, or use a server that takes logit_bias."
        yield Diagnosis(f"{subject}: bans", "ok" if works else "warning", "They work." if works else remedy)
    shutil.rmtree(scratch)


def _size(count: float) -> str:
    return f"{count / _GIGABYTE:,.1f} GB"
