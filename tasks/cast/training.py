"""Trains one classifier with one seed, and records it."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ...data_contracts.experiment.tweets import ClassifierSpec
from ...data_contracts.tables.tweets import CLASSIFIERS, TRAINING_CURVES
from ...models.cast.classifier import EncoderIdentity
from ...models.cast.training import train
from ...models.hardware import best_device
from ..progress import report_progress
from .files import CorpusFolders, read_corpus, write_table
from .splits import read_splits


def train_classifier(
    spec: ClassifierSpec,
    revision: str,
    seed: int,
    corpora: Sequence[CorpusFolders],
    splits: Path,
    folder: Path,
) -> None:
    labelled = [
        (stored.corpus, stored.labels(read_splits(splits, position)))
        for position, stored in enumerate(map(read_corpus, corpora))
    ]
    device = best_device()
    training = train(labelled, spec.settings, EncoderIdentity(spec.encoder, revision), seed, device, report_progress)
    training.classifier.save(folder)
    record = {
        "model": spec.model,
        "variant": "full",
        "seed": seed,
        "encoder_revision": revision,
        "training_pairs": training.pairs,
        "training_links": training.links,
        "epochs": len(training.curve),
        "best_epoch": training.best_epoch,
        "threshold": training.classifier.threshold,
        "settings": spec.settings.model_dump_json(),
        "device": device.type,
    }
    write_table(pl.DataFrame([record]), CLASSIFIERS, folder)
    write_table(pl.DataFrame(list(training.curve)), TRAINING_CURVES, folder)
