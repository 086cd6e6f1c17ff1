"""Keys a step on the rows that it reads, where the step that wrote them is made anew for every added file."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from ...step import Step, Unkeyed
from ..files import rows_fingerprint

_FILE = "contents.json"


def write_contents(contents: Mapping[str, Sequence[pl.DataFrame]], folder: Path) -> None:
    (folder / _FILE).write_text(json.dumps({name: rows_fingerprint(*tables) for name, tables in contents.items()}))


def read_contents(step: Step) -> dict[str, str]:
    """Empty until the step, which shapes the plan, is done."""
    return json.loads((step.folder / _FILE).read_bytes()) if step.done else {}


def by_content(source: Step, name: str, stage: str, tables: Sequence[str]) -> Step:
    """Those of `tables` that `source` has, under a key that moves only with the content of that name."""
    inputs, title = {name: read_contents(source).get(name)}, f"keep the {stage.replace('_', ' ')} of {source.subject}"
    return Step(source.lake, stage, 1, source.subject, inputs, _copy, (Unkeyed(source), tables), title=title)


def _copy(source: Path, tables: Sequence[str], folder: Path) -> None:
    for file in source.glob("*.parquet"):
        if file.stem in tables:
            shutil.copy(file, folder)
