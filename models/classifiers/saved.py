"""The folder of a saved classifier. Reading its description needs no torch."""

import json
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError, field_serializer

from ...data_contracts.errors import InputError
from ...data_contracts.experiment.classifiers import Settings

FORMAT_VERSION = 1
DESCRIPTION_FILE = "classifier.json"
WEIGHTS_FILE = "model.safetensors"
TAGGER_FILE = "tagger.safetensors"
# Hashes of the texts that it learned from, which tell how much of another corpus it has seen.
SEEN_FILE = "seen.npy"


class SavedTagger(BaseModel):
    encoder: str
    encoder_revision: str


class SavedClassifier(BaseModel):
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
    tagger: SavedTagger | None = None

    @field_serializer("settings")
    def _only_its_own(self, settings: Settings) -> dict[str, Any]:
        return settings.in_effect()

    def write(self, folder: Path) -> None:
        (folder / DESCRIPTION_FILE).write_text(self.model_dump_json(indent=2), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            values = json.loads((folder / DESCRIPTION_FILE).read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"The classifier in {folder} has format {values['format_version']}, and this version "
                    f"of Knockon reads up to {FORMAT_VERSION}. Upgrade Knockon."
                )
            return cls.model_validate(values)
        except (OSError, ValueError, LookupError, TypeError, ValidationError):
            raise InputError(
                f"{folder} has no readable {DESCRIPTION_FILE}. Name a folder that `knockon export classifier` wrote."
            ) from None
