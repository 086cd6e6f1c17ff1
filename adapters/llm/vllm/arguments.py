"""What `vllm serve` is started with."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from ....data_contracts.experiment.models import ModelSpec, vllm_flag
from ..identity import PARALLELISM_FLAGS, ModelIdentity

_DEFAULTS = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    # It is compiled with nvcc while vLLM warms up, which fails with no CUDA toolkit. Seeded requests never use it.
    "VLLM_USE_FLASHINFER_SAMPLER": "0",
}
_DEFAULT_OPTIONS = {
    # Or each model would be sampled with the top_k, min_p and repetition_penalty of its own config.
    "--generation-config": "vllm",
    # Or a structured reply may be whitespace up to its limit. That setting needs a named back end.
    "--structured-outputs-config": json.dumps({"backend": "guidance", "disable_any_whitespace": True}),
}


def serve_arguments(spec: ModelSpec, identity: ModelIdentity, socket: Path) -> list[str]:
    """What follows `vllm serve`. An option in `vllm_args` replaces our default for it."""
    given = {flag.partition(".")[0] for flag in map(vllm_flag, spec.vllm_args) if flag}
    arguments = [str(spec.name), "--served-model-name", identity.name, "--uds", str(socket)]
    if identity.revision and not Path(str(spec.name)).is_absolute():
        arguments += ["--revision", identity.revision]
    if spec.gpus > 1 and PARALLELISM_FLAGS.isdisjoint(given):
        arguments += ["--tensor-parallel-size", str(spec.gpus)]
    arguments += [word for option in _DEFAULT_OPTIONS.items() if option[0] not in given for word in option]
    return [*arguments, *spec.vllm_args]


def serve_environment(executable: str, devices: Sequence[str]) -> dict[str, str]:
    return {
        **_DEFAULTS,
        **{name: value for name, value in os.environ.items() if name != "VLLM_API_KEY"},
        # vLLM compiles kernels with tools from its own environment.
        "PATH": os.pathsep.join([str(Path(executable).parent), os.environ.get("PATH", os.defpath)]),
        "CUDA_VISIBLE_DEVICES": ",".join(devices),
    }
