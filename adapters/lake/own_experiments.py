"""The experiment files that `knockon read` writes for itself, in the workspace."""

import re
import tomllib
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import tomli_w

from ...data_contracts.errors import InputError
from .atomic import write_text
from .records import last_published, read_records
from .workspace import Workspace

_HEADER = "# Written by `knockon read`. Copy it elsewhere to add settings of your own, and `knockon run` the copy.\n"


def reading_experiment(
    workspace: Workspace,
    paths: Sequence[Path],
    name: str | None,
    settings: dict[str, Any],
    references: dict[str, Any] | None = None,
) -> Path:
    """The experiment and its corpus share a name. With none given, it is the first path's, and takes over no results
    but those of the same files."""
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"There is no file or folder at {missing[0]}.")
    if holders := [path for path in paths if workspace.root.resolve().is_relative_to(path.resolve())]:
        raise InputError(
            f"{holders[0]} holds the workspace, whose files are no posts. Name the files, or give a --home outside it."
        )
    given = [str(path.resolve()) for path in paths]
    if name is None:
        stem = _plain(paths[0].resolve().name.lstrip(".").partition(".")[0])[:100] or "posts"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        name = next(name for name in names if _is_free(workspace, name, given))
    elif name != _plain(name) or not 0 < len(name) <= 100:
        raise InputError("--name takes up to 100 letters, digits, hyphens and underscores.")
    elif _is_anothers(workspace, name):
        raise InputError(f"This workspace has {name!r} from another experiment file. Run that, or give another --name.")
    values = {
        "name": name,
        "corpora": {name: {"path": given, **settings}},
        "classifiers": {"reader": {"score": [name]}},
    } | ({"reference": references} if references else {})
    write_text(_file(workspace, name), _HEADER + tomli_w.dumps(values))
    return _file(workspace, name)


def _is_anothers(workspace: Workspace, name: str) -> bool:
    """Its results may rest on corrections, which a plain reading would undo."""
    last = last_published(read_records(workspace), name)
    return (
        last is not None
        and (workspace.root / (last.experiment_file or "")).resolve() != _file(workspace, name).resolve()
    )


def _is_free(workspace: Workspace, name: str, paths: list[str]) -> bool:
    if not last_published(read_records(workspace), name):
        return True
    if _is_anothers(workspace, name):
        return False
    try:
        return set(tomllib.loads(_file(workspace, name).read_text("utf-8"))["corpora"][name]["path"]) <= set(paths)
    except (OSError, ValueError, LookupError):
        return False


def _file(workspace: Workspace, name: str) -> Path:
    return workspace.root / "experiments" / f"{name}.toml"


def _plain(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")
