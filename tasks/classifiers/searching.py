"""Chooses among a classifier's settings on its validation split."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ...adapters.lake.frames import write_table
from ...data_contracts.experiment.classifiers import Settings
from ...data_contracts.tables.classifiers import SEARCH_TRIALS
from .training import Training, fit

_SHARE_OF_EPOCHS = 4


def search_settings(job: Training[Path], trials: Sequence[Mapping[str, Any]], folder: Path) -> None:
    """A network's trial has a quarter of its epochs. Of equals, the first wins."""
    corpora, scores = job.labelled(), []
    for number, trial in enumerate(trials):
        settings = Settings(**job.settings.in_effect() | dict(trial))
        settings = settings.model_copy(update={"max_epochs": max(1, settings.max_epochs // _SHARE_OF_EPOCHS)})
        scores.append(fit(job, settings, corpora, part=(number, len(trials))).validation_average_precision)
    rows = pl.DataFrame({"settings": list(map(json.dumps, trials)), "validation_average_precision": scores})
    is_chosen = pl.int_range(pl.len()) == pl.col("validation_average_precision").arg_max()
    write_table(rows.with_columns(fold=pl.lit(job.fold, pl.Int64), is_chosen=is_chosen), SEARCH_TRIALS, folder)
