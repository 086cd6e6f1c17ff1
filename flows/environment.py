"""What the environment names, and defaults for the libraries that read it when imported. A user's own win."""

import gc
import os
import signal
from multiprocessing import resource_tracker
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..data_contracts.experiment.experiment import Compute

# Names a cluster that outlasts its runs, for experiments that name none.
SCHEDULER_VARIABLE = "KNOCKON_SCHEDULER"
_DEFAULTS = {
    # No telemetry.
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    # Knockon shows its own progress and errors.
    "DASK_LOGGING__DISTRIBUTED": "critical",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
    "TRANSFORMERS_VERBOSITY": "error",
}


def users_server() -> str | None:
    return os.environ.get("PREFECT_API_URL") or None


def given_scheduler(compute: "Compute") -> str | None:
    return compute.scheduler or os.environ.get(SCHEDULER_VARIABLE)


def spare_children_ctrl_c() -> None:
    """A terminal sends it to every process of a job, but a run stops its own. They inherit this thread's mask."""
    resource_tracker.ensure_running()  # starting it later would lift the mask
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def set_library_defaults() -> None:
    # Tasks' logs go to Prefect's server, and to the terminal only where the user asks for a level.
    if "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
    # With so many modules loaded, collecting at Python's default of 700 slows imports and every request.
    gc.set_threshold(50_000)
