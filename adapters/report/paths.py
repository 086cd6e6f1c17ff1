"""Where an experiment's pages are."""

import re
from pathlib import Path

from ..lake.fingerprint import fingerprint
from ..lake.workspace import Workspace


def report_path(workspace: Workspace, experiment: str) -> Path:
    """Names that a file system would refuse or confuse get a hash to tell them apart."""
    stem = re.sub("[^a-z0-9_-]+", "-", experiment.lower())[:60].strip("-")
    if stem != experiment:
        stem = f"{stem}-{fingerprint(experiment)[:8]}".lstrip("-")
    return workspace.reports / f"{stem}.html"


def data_docs_path(workspace: Workspace, experiment: str) -> Path:
    return workspace.reports / "checks" / report_path(workspace, experiment).name
