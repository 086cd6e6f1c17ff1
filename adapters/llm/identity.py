"""What makes a model the same model: its name, its revision and the settings that change its answers."""

import json
from dataclasses import dataclass
from pathlib import Path

from ...data_contracts.experiment.models import ModelSpec, vllm_flag
from ..hub.models import HubUnreachable, cached_revision, resolve_revision
from ..lake.fingerprint import fingerprint
from ..progress import report_warning
from .backend import ModelUnavailable

_FOLDER = "folder:"
PARALLELISM_FLAGS = frozenset(
    {"--tensor-parallel-size", "-tp", "--pipeline-parallel-size", "-pp", "--data-parallel-size", "-dp"}
)
# Any option not listed is taken to change answers. --max-model-len does: it cuts replies off.
CAPACITY_FLAGS = PARALLELISM_FLAGS | {
    "--block-size",
    "--cpu-offload-gb",
    "--disable-custom-all-reduce",
    "--disable-log-stats",
    "--disable-uvicorn-access-log",
    "--distributed-executor-backend",
    "--download-dir",
    "--enable-chunked-prefill",
    "--enable-expert-parallel",
    "--enable-log-requests",
    "--enable-prefix-caching",
    "--enforce-eager",
    "--gpu-memory-utilization",
    "--kv-cache-memory-bytes",
    "--max-num-batched-tokens",
    "--max-num-seqs",
    "--no-enable-chunked-prefill",
    "--no-enable-log-requests",
    "--no-enable-prefix-caching",
    "--no-enforce-eager",
    "--uvicorn-log-level",
}


@dataclass(frozen=True)
class ModelIdentity:
    name: str
    revision: str | None
    settings: str  # JSON

    @property
    def key(self) -> str:
        # A folder is known by its content alone, so that it can be moved and renamed.
        name = _FOLDER if self.name.startswith(_FOLDER) else self.name
        return fingerprint(name, self.revision, self.settings)


def identify(spec: ModelSpec, last_known: ModelIdentity | None) -> ModelIdentity:
    """Asks the hub at most, and never a model server."""
    if spec.name is None or spec.kind == "recorded":
        raise ValueError("recorded chains are known by their files, and have no model identity")
    if spec.kind == "server":
        if spec.revision is None:
            report_warning(
                f"{spec.name} has no `revision`, so its server can change it unseen. "
                "Set `revision` to any label, and change the label when the weights change."
            )
        return ModelIdentity(spec.name, spec.revision, _settings(spec))

    name = f"{_FOLDER}{Path(spec.name).name}" if Path(spec.name).is_absolute() else spec.name
    try:
        revision = resolve_revision(spec.name, spec.revision)
    except HubUnreachable as error:
        revision = last_known.revision if last_known and last_known.name == name else None
        # A new workspace has no record yet, but this machine may have the model.
        revision = revision or (None if spec.revision else cached_revision(spec.name))
        if revision is None:
            raise ModelUnavailable(str(error)) from error
        report_warning(f"The hub cannot be reached, so {name} stays at its last known revision, {revision}.")
    return ModelIdentity(name, revision, _settings(spec))


def _settings(spec: ModelSpec) -> str:
    is_folder = spec.tokenizer is not None and Path(spec.tokenizer).is_absolute()
    settings = {
        "embedded": spec.kind == "embedded",
        "extra": spec.extra,
        "fold_system_prompt": spec.fold_system_prompt,
        "omit": spec.omit,
        "tokenizer": resolve_revision(str(spec.tokenizer)) if is_folder else spec.tokenizer,
        "vllm_args": _answer_changing_options(spec.vllm_args),
    }
    # Unset ones are left out, so that a new setting leaves existing identities as they are.
    return json.dumps({key: value for key, value in settings.items() if value}, sort_keys=True)


def _answer_changing_options(arguments: tuple[str, ...]) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    values: list[str] = []
    for argument in arguments:
        if flag := vllm_flag(argument):
            values = options.setdefault(flag, [])
            values += argument.split("=", 1)[1:]
        else:
            values.append(argument)
    return {flag: values for flag, values in options.items() if flag not in CAPACITY_FLAGS}
