"""Checking the machine."""

from pathlib import Path

from ...examples import EXAMPLE
from ...flows.environment import set_library_defaults
from ..terminal import console, plain
from . import Home

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def doctor(experiment: Path | None = None, /, *, workspace: Home) -> int:
    """Check memory, disk, the GPU, vLLM and each model, and say how to mend what fails.

    Args:
        experiment: A TOML file. The default is the bundled example.
    """
    set_library_defaults()
    from ...adapters.readers.experiment_file import read_experiment
    from ...tasks.doctor import diagnose

    failures = 0
    for found in diagnose(read_experiment(experiment or EXAMPLE), workspace.root):
        line = plain(f"{found.state:<8}", _STYLES[found.state]) + plain(f"{found.subject}: {found.finding}")
        console().print(line, soft_wrap=True)
        failures += found.state == "failed"
    return int(failures > 0)
