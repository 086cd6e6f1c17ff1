"""What a source's files are called in its results."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path


def short_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Files of one name are told apart by their folders."""
    uses, root = Counter(path.name for path in paths), os.path.commonpath(paths)
    return {path: path.name if uses[path.name] == 1 else path.relative_to(root).as_posix() for path in paths}
