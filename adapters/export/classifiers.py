"""A trained classifier, copied out of the lake for use in another workspace."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...data_contracts.errors import InputError, KnockonError
from ...data_contracts.experiment.experiment import suggestion
from ..lake.lake import MANIFEST, is_whole
from ..lake.workspace import Workspace
from ..warehouse.query import ask, reading
from ..warehouse.statements import sql_files
from .tables import experiments
from .targets import new_folder


@dataclass(frozen=True)
class _Trained:
    experiment: str
    classifier_id: str
    name: str
    seed: int
    folder: str
    tagger_folder: str | None
    experiment_settings: str

    @property
    def section(self) -> dict[str, Any]:
        return json.loads(self.experiment_settings).get("classifiers", {}).get(self.name, {})

    @property
    def first_seed(self) -> int | None:
        """The seed whose links were published."""
        return next(iter(self.section.get("seeds", ())), None)


def export_classifier(workspace: Workspace, name: str, experiment: str | None, seed: int | None, target: Path) -> str:
    """Copies the model and its trigger tagger, if it has one. `name` may be an id. Returns the id."""
    trained = _find(workspace, name, experiment, seed)
    if trained.section.get("llm"):
        raise InputError(f"{name} asks an LLM, and has no weights of its own. Copy its section instead.")
    with new_folder(target) as copy:
        for folder in {trained.folder, trained.tagger_folder or trained.folder}:
            source = workspace.lake.root / folder
            if not is_whole(source):
                raise KnockonError(f"{source} has lost files. Run {trained.experiment} again to make them anew.")
            # The Parquet files and the manifest are the workspace's records, and no part of the model.
            shutil.copytree(source, copy, ignore=shutil.ignore_patterns("*.parquet", MANIFEST), dirs_exist_ok=True)
    return trained.classifier_id


def _find(workspace: Workspace, name: str, experiment: str | None, seed: int | None) -> _Trained:
    with reading(workspace) as connection:
        rows = ask(connection, sql_files("export")["classifiers"], [experiments(connection, experiment)]).rows
    trained = [_Trained(*row) for row in rows]
    if not trained:
        raise InputError("There is no trained classifier. Run an experiment with a [classifiers.NAME] section.")
    named = [one for one in trained if name in (one.name, one.classifier_id)]
    if not named:
        raise InputError(f"No classifier is named {name!r}. {suggestion(name, sorted({one.name for one in trained}))}")
    if seed is not None:
        chosen = [one for one in named if one.seed == seed]
    else:
        chosen = [one for one in named if one.seed == one.first_seed] or named
    if not chosen:
        seeds = ", ".join(map(str, sorted({one.seed for one in named})))
        raise InputError(f"{name} was not trained with seed {seed}. Give --seed one of: {seeds}.")
    if len({one.folder for one in chosen}) > 1:
        choices = ", ".join(f"{one.classifier_id} (in {one.experiment})" for one in chosen)
        raise InputError(f"Several classifiers are named {name!r}. Give one's id in place of the name: {choices}.")
    # Experiments that share a model may not all have needed its tagger.
    return max(chosen, key=lambda one: one.tagger_folder is not None)
