"""The folder of a saved classifier. Reading its description needs no torch."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, field_serializer

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.classifiers import Settings

# Format 2 adds readers.
FORMAT_VERSION = 2
WEIGHTS_FILE = "model.safetensors"
# Format 1 may hold a trigger tagger. Its files are kept with the classifier, and the reader does its work.
TAGGER_FILES = ("tagger.json", "tagger.safetensors")
READY_READER = Path(__file__).parents[1] / "reader" / "ready"
# Hashes of the texts that it was trained and tested on, which tell how much of another corpus it has seen.
SEEN_FILE = "seen.npz"
_REMEDY = "Name a folder that `knockon export classifier` wrote."


class SavedClassifier(BaseModel):
    file_name: ClassVar[str] = "classifier.json"

    format_version: int = FORMAT_VERSION
    settings: Settings
    # The weights mean nothing with any other revision of the encoder.
    encoder_revision: str | None
    calibration: tuple[float, float]
    threshold: float
    seed: int
    training_corpora: list[str]
    training_pairs: int
    training_links: int
    epochs: int
    best_epoch: int
    device: str
    # A reader's, for what it finds itself: each curve's weights, and then its bias.
    event_curve: tuple[float, ...] | None = None
    link_curve: tuple[float, ...] | None = None

    def write(self, folder: Path) -> None:
        (folder / self.file_name).write_text(self.model_dump_json(indent=2), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            values = json.loads((folder / cls.file_name).read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"The classifier in {folder} has format {values['format_version']}, and this version "
                    f"of Knockon reads up to {FORMAT_VERSION}. Upgrade Knockon."
                )
            return cls.model_validate(values)
        except (OSError, ValueError, LookupError, TypeError):
            raise InputError(f"{folder} has no readable {cls.file_name}. {_REMEDY}") from None

    @field_serializer("settings")
    def _only_its_own(self, settings: Settings) -> dict[str, Any]:
        return settings.in_effect()


def saved_files(folder: Path) -> list[Path]:
    files = [folder / name for name in (SavedClassifier.file_name, WEIGHTS_FILE, SEEN_FILE)]
    if missing := [file.name for file in files if not file.is_file()]:
        raise InputError(f"{folder} lacks {missing[0]}. {_REMEDY}")
    return files + [folder / name for name in TAGGER_FILES if (folder / name).is_file()]
