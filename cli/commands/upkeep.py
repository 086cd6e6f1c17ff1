"""Setting up, and tidying up."""

import shlex
import shutil
from pathlib import Path
from typing import Literal

from ...data_contracts.errors import InputError
from ...examples import EXAMPLE, STARTER
from ..terminal import say
from . import Home


def init(folder: Path = Path(), /) -> None:
    """Write a commented starter experiment and its input files."""
    experiment = folder / "experiment.toml"
    copies = {experiment: STARTER} | {
        folder / "data" / file.name: file for file in (EXAMPLE.parent / "data").iterdir() if file.is_file()
    }
    if taken := [path for path in copies if path.exists()]:
        raise InputError(f"{taken[0]} exists already, and nothing was written. Name another folder.")
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    say(f"Wrote {experiment}, with invented inputs in {folder / 'data'} for you to replace.")
    say(f"Next: knockon run {shlex.quote(str(experiment))}")


def fetch(
    names: list[Literal["polaris", "ipcc", "ipcc-ar6", "hazard-profiles", "eventstoryline", "crisislex", "idrisi"]],
    /,
    *,
    to: Path = Path("data"),
    mirror: str | None = None,
) -> None:
    """Download a public data set, check it, and print its terms and citation.

    Args:
        names: One or more.
        to: A folder.
        mirror: A server that has the same paths as https://github.com.
    """
    from ...adapters.hub.datasets import DATA_SETS, HOST
    from ...adapters.hub.downloads import fetch

    for name in dict.fromkeys(names):
        data_set = DATA_SETS[name]
        say(data_set.title, "bold")
        say(f"Source: {HOST}/{data_set.repository}, at {data_set.commit}")
        say(f"Terms: {data_set.terms}")
        say(f"Cite: {data_set.citation}")
        for path, is_new in fetch(data_set, to, mirror or HOST):
            say(f"{'Downloaded' if is_new else 'Already have'} {path}; its checksum is right.")
        say("")


def install_vllm(version: str | None = None, /) -> None:
    """Install vLLM in an environment of its own, for serve = "vllm".

    Args:
        version: Such as 0.36.0. Several can be installed, and a model's `vllm_version` chooses.
    """
    from ...adapters.llm.vllm.installation import OLDEST, install_vllm

    say(f'vLLM is installed at {install_vllm(version or OLDEST)}. Models with serve = "vllm" will use it.')


def prune(*, keep: int, replies: bool = False, dry_run: bool = False, workspace: Home) -> None:
    """Remove old runs' results.

    Args:
        keep: Published runs to keep per experiment.
        replies: Also remove the LLM replies that no kept run uses.
        dry_run: Say what would go, and remove nothing.
    """
    from ...tasks.publish.prune import prune

    if keep < 1:
        raise InputError("--keep must be at least 1: an experiment's last results are never pruned.")
    pruned = prune(workspace, keep, replies, dry_run)
    say(
        f"{'Would remove' if dry_run else 'Removed'} the results of {pruned.runs:,} runs "
        f"({pruned.size / 1e6:,.1f} MB) and {pruned.replies:,} LLM replies."
    )
