"""Trains a reader: the ready one from the project's labels, or the ready one further on a user's."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...adapters.lake.atomic import remove
from ...adapters.progress import report_progress
from ...adapters.readers.reader_labels import labelled_examples, written_examples
from ...data_contracts.experiment.classifiers import READER_ENCODER_REVISION, Settings
from ...models.classifiers.saved import READY_READER, SEEN_FILE, SavedClassifier
from ...models.reader.measured import READY_CORPORA
from ...models.reader.reading import Example
from ...models.tweets.splits import text_hashes
from ..posts.reading import reader_base
from .examples import completed_examples
from .training import Training, keep_checkpoint, last_checkpoint, record_training

if TYPE_CHECKING:
    from ...models.classifiers.training import Epoch
    from ...models.reader.calibration import Calibration
    from ...models.reader.network import Network
    from ...models.reader.reader import Reader

# Left out whole. They fit the calibration and the threshold.
VALIDATION_DISASTERS = (
    "2013-australia-bushfire",
    "2013-spain-train-crash",
    "hafr-albatin-floods-2019",
    "hurricane-matthew-2016",
    "maryland-floods-2018",
)
# Fine-tuning rehearses as many written posts as the user has labelled, up to this, so that no type is forgotten.
_MOST_REHEARSED = 1000
_CURVE_POSTS = 500


@dataclass(frozen=True)
class _Lessons:
    training: Sequence[Example]
    validation: Sequence[Example]
    corpora: list[str]
    repeats: Sequence[float] = ()
    fold: int | None = None


def train_ready_reader(settings: Settings, seed: int, source_texts: Path, checkpoints: Path, folder: Path) -> None:
    import torch

    from ...models.reader.calibration import Calibration
    from ...models.reader.training import repeats_by_rarity

    by_disaster = labelled_examples(source_texts)
    validation = [example for name in VALIDATION_DISASTERS for example in by_disaster.pop(name)]
    training = [*(example for examples in by_disaster.values() for example in examples), *written_examples()]
    lessons = _Lessons(training, validation, list(READY_CORPORA), repeats_by_rarity(training))
    torch.manual_seed(seed)
    _train(reader_base().untrained_network(), Calibration(), lessons, settings, seed, checkpoints, folder)
    np.savez(folder / SEEN_FILE, trained=_hashes([*training, *validation]), tested=_hashes([]))


def tune_reader(job: Training[Path], checkpoints: Path, folder: Path) -> None:
    from ...models.reader.saving import load_calibration, load_network

    examples = completed_examples(list(job.corpora.values()), job.splits)
    own, validation = examples["train"], examples["validation"]
    rehearsed = random.Random(job.seed).sample(written_examples(), min(len(own), _MOST_REHEARSED))
    lessons = _Lessons([*own, *rehearsed], validation, list(job.corpora), fold=job.fold)
    network, calibration = load_network(READY_READER), load_calibration(READY_READER)
    _train(network, calibration, lessons, job.settings, job.seed, checkpoints, folder)
    trained = np.union1d(np.load(READY_READER / SEEN_FILE)["trained"], _hashes([*own, *validation]))
    np.savez(folder / SEEN_FILE, trained=trained, tested=_hashes(examples["test"]))


def _train(
    network: "Network",
    calibration: "Calibration",
    lessons: _Lessons,
    settings: Settings,
    seed: int,
    checkpoints: Path,
    folder: Path,
) -> None:
    """The last epoch is kept: the learning rate falls to nothing by then."""
    from ...models.classifiers.training import Epoch
    from ...models.hardware import best_device
    from ...models.reader.fitting import fitted
    from ...models.reader.reader import Reader
    from ...models.reader.saving import described, load_reader, save_weights
    from ...models.reader.training import Course

    device, base, epochs = best_device(), reader_base(), settings.max_epochs
    course = Course(network.to(device), base, lessons.training, epochs, settings.learning_rate, seed, lessons.repeats)
    curve: list[Epoch] = []
    if checkpoint := last_checkpoint(checkpoints):
        course.resume(checkpoint)
        curve = [Epoch(**epoch) for epoch in checkpoint["curve"]]
    while course.epochs_done < epochs:
        loss = course.run_epoch(lambda done: report_progress(done, epochs))
        curve += _measured(Reader(network, base, calibration), lessons.validation, course.epochs_done, loss)
        keep_checkpoint(checkpoints, course.checkpoint() | {"curve": [vars(epoch) for epoch in curve]})

    # The calibration is fitted to the reader as it is used: saved, and quantised.
    save_weights(network, folder)
    calibration = fitted(load_reader(folder, base, calibration, device), lessons.validation)
    readings = [example.reading for example in lessons.training]
    saved = SavedClassifier(
        settings=settings,
        encoder_revision=READER_ENCODER_REVISION,
        seed=seed,
        training_corpora=lessons.corpora,
        training_pairs=sum(len(reading.events) * (len(reading.events) - 1) for reading in readings),
        training_links=sum(len(reading.pairs) for reading in readings),
        epochs=epochs,
        best_epoch=epochs,
        device=device.type,
        **described(calibration),
    )
    record_training(saved, lessons.fold, curve, folder)
    remove(checkpoints)


def _measured(reader: "Reader", validation: Sequence[Example], epoch: int, loss: float) -> list["Epoch"]:
    """With the triggers given, as for the other classifiers. Nothing, unless there are both links and other pairs."""
    from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

    from ...models.classifiers.training import Epoch

    labelled = [example.reading for example in validation if len(example.reading.events) > 1]
    labelled = labelled[:: max(1, len(labelled) // _CURVE_POSTS)]
    found = reader.read([one.text for one in labelled], [[event.span for event in one.events] for one in labelled])
    pairs = [
        (replace(pair, probability=1.0) in right.pairs, pair.probability)
        for reading, right in zip(found, labelled, strict=True)
        for pair in reading.pairs
    ]
    if len({is_link for is_link, _ in pairs}) < 2:
        return []
    truth, scores = zip(*pairs, strict=True)
    return [
        Epoch(epoch, loss, *(float(of(truth, scores)) for of in (log_loss, roc_auc_score, average_precision_score)))
    ]


def _hashes(examples: Sequence[Example]) -> np.ndarray:
    return np.unique(text_hashes([example.reading.text for example in examples]))
