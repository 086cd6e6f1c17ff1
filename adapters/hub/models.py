"""Finds models on the Hugging Face hub or in a local folder, and tells one revision from another."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from ...data_contracts.errors import InputError, KnockonError
from ...data_contracts.paths import expanded
from ..lake.fingerprint import fingerprint
from ..lake.user_files import UserFiles

if TYPE_CHECKING:
    from huggingface_hub import ModelInfo

# The hub's client reads this once, when it is imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

TIMEOUT_SECONDS = 5.0

_COMMIT = re.compile(r"[0-9a-f]{40}")
_SETTINGS_AND_TOKENIZER = (
    "config.json",
    "generation_config.json",
    "chat_template.jinja",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.json",
    "vocab.txt",
    "merges.txt",
    "bpe.codes",
    "tekken.json",
    "*.model",
)
# In order of preference. Some older encoders were published as PyTorch files alone.
_WEIGHT_FORMATS = (
    ("model.safetensors*", "model-*.safetensors"),
    ("pytorch_model.bin*", "pytorch_model-*.bin"),
)


class HubUnreachable(KnockonError):
    """The hub gave no answer, so nothing is known about the model."""


def resolve_revision(name: str, revision: str | None = None) -> str:
    """The commit that a hub model's branch or tag stands at, or a fingerprint of a folder's content."""
    if folder := _local_folder(name):
        return _folder_fingerprint(folder)
    if revision and _COMMIT.fullmatch(revision):
        return revision
    return str(_look_up(name, revision).sha)


def cached_revision(name: str) -> str | None:
    """The commit of the copy on this machine: the main branch's, or else the only one there is."""
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    if _local_folder(name):
        return None
    with _explained(name, None):
        cache = expanded(constants.HF_HUB_CACHE) / repo_folder_name(repo_id=name, repo_type="model")
    commits = [snapshot.name for snapshot in cache.glob("snapshots/*")]
    main = cache / "refs" / "main"
    if main.is_file() and (commit := main.read_text().strip()) in commits:
        return commit
    return commits[0] if len(commits) == 1 else None


def download(name: str, revision: str) -> Path:
    """A folder with the model's settings, tokenizer and one copy of its weights."""
    if folder := _local_folder(name):
        return folder
    with _explained(name, revision):
        if folder := _cached_snapshot(name, revision):
            return folder
    info = _look_up(name, revision)
    files = [file.rfilename for file in info.siblings or ()]
    for weights in _WEIGHT_FORMATS:
        if any(fnmatch(file, pattern) for file in files for pattern in weights):
            with _explained(name, revision):
                return _snapshot(name, str(info.sha), weights, cached_only=False)
    raise InputError(
        f"The model {name!r} has no weights that transformers can load (model.safetensors or "
        "pytorch_model.bin). Name the original model in place of a GGUF, ONNX or adapter copy."
    )


def missing_bytes(name: str, revision: str) -> tuple[int, int]:
    """What `download` would fetch, and the size of the weights."""
    with _explained(name, revision):
        folder = _local_folder(name) or _cached_snapshot(name, revision)
    if folder:
        sizes = {file.name: file.stat().st_size for file in folder.iterdir()}
    else:
        sizes = {file.rfilename: file.size or 1 for file in _look_up(name, revision, with_sizes=True).siblings or ()}
    totals = (
        sum(size for file, size in sizes.items() if any(fnmatch(file, p) for p in kind)) for kind in _WEIGHT_FORMATS
    )
    weights = next(filter(None, totals), 0)
    return 0 if folder else max(weights, 1), weights


def _look_up(name: str, revision: str | None, with_sizes: bool = False) -> "ModelInfo":
    from huggingface_hub import HfApi

    with _explained(name, revision):
        info = HfApi().model_info(name, revision=revision, timeout=TIMEOUT_SECONDS, files_metadata=with_sizes)
    if not _COMMIT.fullmatch(info.sha or ""):
        raise _unreachable(name, "its answer named no commit")
    return info


def _snapshot(name: str, revision: str, weights: tuple[str, ...], *, cached_only: bool) -> Path:
    from huggingface_hub import snapshot_download

    return Path(
        snapshot_download(
            name,
            revision=revision,
            allow_patterns=[*_SETTINGS_AND_TOKENIZER, *weights],
            ignore_patterns="*/*",
            local_files_only=cached_only,
        )
    )


def _cached_snapshot(name: str, revision: str) -> Path | None:
    from huggingface_hub.errors import LocalEntryNotFoundError

    for weights in _WEIGHT_FORMATS:
        with suppress(LocalEntryNotFoundError):
            folder = _snapshot(name, revision, weights, cached_only=True)
            if any(any(folder.glob(pattern)) for pattern in weights):
                return folder
    return None


@contextmanager
def _explained(name: str, revision: str | None) -> Iterator[None]:
    """Turns the hub client's errors into a cause and a remedy."""
    import httpx2
    from huggingface_hub import errors

    try:
        yield
    except errors.HFValidationError as error:
        raise InputError(
            f"The model {name!r} is neither a folder nor a Hugging Face id such as 'owner/model'. Check its name."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise InputError(
            f"The model {name!r} has no revision {revision!r}. Give a branch, a tag or a full commit hash."
        ) from error
    except (httpx2.HTTPError, OSError, ValueError, KeyError) as error:
        # A refused file is reported as one that is missing from the cache, with the refusal as its cause.
        cause = (error.__cause__ or error) if isinstance(error, errors.LocalEntryNotFoundError) else error
        if isinstance(cause, errors.HfHubHTTPError):
            if (status := cause.response.status_code) in (401, 403, 404):
                raise InputError(
                    f"The model {name!r} is not a folder here, and the Hugging Face hub does not have it or refuses "
                    f"it (HTTP {status}). Check its name. If it is private or gated, ask for access on its page and "
                    "set HF_TOKEN."
                ) from error
            raise _unreachable(name, f"HTTP {status}") from error
        if isinstance(cause, errors.OfflineModeIsEnabled):
            raise _unreachable(name, "HF_HUB_OFFLINE is set") from error
        if isinstance(cause, OSError) and cause.errno:
            raise KnockonError(
                f"The model {name!r} cannot be stored: {cause}. Make room, or set HF_HOME to another folder."
            ) from error
        raise _unreachable(name, f"{type(cause).__name__}: {cause}") from error


def _unreachable(name: str, cause: str) -> HubUnreachable:
    return HubUnreachable(
        f"The Hugging Face hub cannot be reached for the model {name!r} ({cause}). "
        "Try again when it can, or name a local folder that holds the model."
    )


def _local_folder(name: str) -> Path | None:
    folder = expanded(name)
    return folder if name and folder.is_dir() else None


def _folder_fingerprint(folder: Path) -> str:
    """Covers what a loader can read: not sub-folders, hidden files or the model card."""
    files = [file for file in folder.glob("[!.]*") if file.is_file() and file.suffix != ".md"]
    if not files:
        raise InputError(f"The folder {folder} holds no model. Name the folder that has its config.json.")
    known = UserFiles(user_cache_path("knockon") / "model-files.json")
    contents = {file.name: known.fingerprint(file) for file in files}
    with suppress(OSError):  # a read-only home costs time, nothing more
        known.save()
    return fingerprint(contents)
