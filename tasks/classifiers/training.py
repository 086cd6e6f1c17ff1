"""Trains one classifier with one seed, or takes in a saved one, and records it."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

import numpy as np
import polars as pl

from ...adapters.hub.pretrained import Pretrained
from ...adapters.lake.atomic import remove, replacing
from ...adapters.lake.frames import read, write_table
from ...adapters.progress import report_progress
from ...data_contracts.experiment.classifiers import Settings
from ...data_contracts.tables.classifiers import CLASSIFIERS, SEARCH_TRIALS, TRAINING_CURVES
from ...models.classifiers.corpus import Labelled
from ...models.classifiers.saved import READY_READER, SEEN_FILE, WEIGHTS_FILE, SavedClassifier, saved_files
from ...models.tweets.splits import text_hashes
from ..loaded import loaded
from ..posts.files import Excerpt, read_corpus
from ..posts.periods import F
from ..posts.reading import open_reader
from .splits import read_splits

if TYPE_CHECKING:
    from ...models.classifiers.classifier import Classifier
    from ...models.classifiers.model import PairModel
    from ...models.classifiers.training import Checkpoint, Epoch
    from ...models.classifiers.training import Training as Fitted
    from ...models.reader.as_classifier import ReaderClassifier

_LAST_EPOCH = "last-epoch.pt"


@dataclass(frozen=True)
class Training(Generic[F]):
    settings: Settings
    encoder: Pretrained | None
    seed: int
    fold: int | None
    splits: F
    corpora: Mapping[str, Excerpt[F]]
    # The trained model whose weights it begins with, and the search that settles some settings.
    start: F | None = None
    search: F | None = None

    def labelled(self: "Training[Path]") -> list[Labelled]:
        return [read_corpus(one).labelled(read_splits(self.splits, i)) for i, one in enumerate(self.corpora.values())]


def fit(
    job: Training[Path],
    settings: Settings,
    corpora: Sequence[Labelled],
    checkpoints: Path | None = None,
    part: tuple[int, int] = (0, 1),
) -> "Fitted":
    """`part` says which of how many trainings of its step this is."""
    from safetensors.torch import load_file

    from ...models.classifiers.training import train
    from ...models.hardware import best_device

    return train(
        partial(_untrained, settings, job.encoder),
        corpora,
        job.seed,
        best_device(),
        last_checkpoint(checkpoints) if checkpoints else None,
        partial(keep_checkpoint, checkpoints) if checkpoints else lambda _: None,
        lambda done, total: report_progress(part[0] + done / total, part[1]),
        load_file(job.start / WEIGHTS_FILE) if job.start else None,
    )


def train_classifier(job: Training[Path], checkpoints: Path, folder: Path) -> None:
    settings, corpora = job.settings, job.labelled()
    if job.search:
        chosen = read(job.search, SEARCH_TRIALS.name).filter("is_chosen")["settings"].item()
        settings = Settings(**settings.in_effect() | json.loads(chosen))
    training = fit(job, settings, corpora, checkpoints)
    training.classifier.save_weights(folder)
    np.savez(folder / SEEN_FILE, trained=_hashes(corpora, "train", "validation"), tested=_hashes(corpora, "test"))
    saved = SavedClassifier(
        settings=settings,
        encoder_revision=job.encoder.revision if job.encoder else None,
        calibration=astuple(training.classifier.calibration),
        threshold=training.classifier.threshold,
        seed=job.seed,
        training_corpora=list(job.corpora),
        training_pairs=training.pairs,
        training_links=training.links,
        epochs=len(training.curve),
        best_epoch=training.best_epoch,
        device=training.classifier.model.device.type,
    )
    record_training(saved, job.fold, training.curve, folder)
    remove(checkpoints)


def keep_checkpoint(folder: Path, checkpoint: "Checkpoint") -> None:
    import torch

    with replacing(folder / _LAST_EPOCH) as unfinished, unfinished.open("wb") as file:
        torch.save(checkpoint, file)


def last_checkpoint(folder: Path) -> "Checkpoint | None":
    import torch

    return torch.load(file, map_location="cpu", weights_only=True) if (file := folder / _LAST_EPOCH).exists() else None


def record_training(saved: SavedClassifier, fold: int | None, curve: Sequence["Epoch"], folder: Path) -> None:
    saved.write(folder)
    _record(saved, fold, folder, was_saved=False)
    schema = TRAINING_CURVES.schema(without=("classifier_id", "classifier"))
    write_table(pl.DataFrame([asdict(epoch) for epoch in curve], schema), TRAINING_CURVES, folder)


def take_in_ready(folder: Path) -> None:
    take_in_saved(saved_files(READY_READER), folder)


def take_in_saved(files: Sequence[Path], folder: Path) -> None:
    """A copy, so that the workspace stays whole wherever the original goes."""
    for file in files:
        shutil.copyfile(file, folder / file.name)
    _record(SavedClassifier.read(folder), None, folder, was_saved=True)


def load_classifier(folder: Path) -> "Classifier | ReaderClassifier":
    from ...models.classifiers.classifier import Classifier
    from ...models.hardware import best_device
    from ...models.reader.as_classifier import ReaderClassifier

    saved = SavedClassifier.read(folder)
    if saved.settings.model == "reader":
        return ReaderClassifier(loaded(open_reader, folder))
    encoder = Pretrained(saved.settings.encoder, saved.encoder_revision) if saved.encoder_revision else None
    return Classifier.load(folder, _untrained(saved.settings, encoder), best_device())


def _untrained(settings: Settings, encoder: Pretrained | None) -> "PairModel[Any]":
    from ...models.catalog import build_model

    if not encoder:
        return build_model(settings, None)
    with encoder.files() as files:
        return build_model(settings, files)


def _hashes(corpora: Sequence[Labelled], *splits: str) -> np.ndarray:
    texts = [c.corpus.texts[tweet] for c in corpora for tweet in np.flatnonzero(np.isin(c.splits, splits))]
    return np.unique(text_hashes(texts))


def _record(saved: SavedClassifier, fold: int | None, folder: Path, was_saved: bool) -> None:
    record = saved.model_dump() | {
        "model": saved.settings.model,
        "variant": saved.settings.variant,
        "fold": fold,
        "encoder": None,
        "settings": json.dumps(saved.settings.in_effect()),
        "was_saved": was_saved,
        "tagger_folder": None,
    }
    schema = CLASSIFIERS.schema(without=("classifier_id", "classifier", "training_corpora", "folder"))
    write_table(pl.DataFrame([{name: record[name] for name in schema}], schema), CLASSIFIERS, folder)
