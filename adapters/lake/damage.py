"""Damaged files are named and moved out of the way, so that what they held can be computed again."""

import uuid
from pathlib import Path

from ..progress import report_warning

# Hidden, so that no scan of the folder around it takes it in.
ASIDE = ".damaged"


def set_aside(path: Path, reason: object) -> None:
    """Moves a file or folder into `.damaged` beside it. It is never deleted: it may hold what was paid for."""
    target = path.parent / ASIDE / f"{path.name}.{uuid.uuid4().hex[:8]}"
    target.parent.mkdir(exist_ok=True)
    try:
        path.rename(target)
    except FileNotFoundError:
        return  # another worker met the same damage first
    cause = str(reason).strip().partition("\n")[0]
    report_warning(f"{path} is damaged ({cause}), and was moved to {target}.")
