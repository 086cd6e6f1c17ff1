"""The folder of a saved classifier. Reading its description needs no torch."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, field_serializer

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.classifiers import Settings

FORMAT_VERSION = 1
WEIGHTS_FILE = "model.safetensors"
TAGGER_WEIGHTS_FILE = "tagger.safetensors"
# Hashes of the texts that it was trained and tested on, which tell how much of another corpus it has seen.
SEEN_FILE = "seen.npz"
_REMEDY = "Name a folder that `knockon export classifier` wrote."


class _Description(BaseModel):
    file_name: ClassVar[str]

    format_version: int = FORMAT_VERSION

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


class SavedTagger(_Description):
    file_name = "tagger.json"

    encoder: str
    encoder_revision: str


class SavedClassifier(_Description):
    file_name = "classifier.json"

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

    @field_serializer("settings")
    def _only_its_own(self, settings: Settings) -> dict[str, Any]:
        return settings.in_effect()


def saved_files(folder: Path) -> list[Path]:
    """A classifier's files, and its tagger's where it has one."""
    files = [folder / name for name in (SavedClassifier.file_name, WEIGHTS_FILE, SEEN_FILE)]
    tagger = [folder / name for name in (SavedTagger.file_name, TAGGER_WEIGHTS_FILE)]
    files += tagger if any(file.exists() for file in tagger) else []
    if missing := [file.name for file in files if not file.is_file()]:
        raise InputError(f"{folder} lacks {missing[0]}. {_REMEDY}")
    return files
