"""Where a scored corpus's files are."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ScoredFolders:
    tweets: Path
    places: Path
    events: Path
    links: Path
