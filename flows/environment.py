"""Defaults for the libraries that read the environment when imported. A user's own settings win."""

import gc
import os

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


def set_library_defaults() -> None:
    # Tasks' logs go to Prefect's server, and to the terminal only where the user asks for a level.
    if "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
    # With so many modules loaded, collecting at Python's default of 700 slows imports and every request.
    gc.set_threshold(50_000)
