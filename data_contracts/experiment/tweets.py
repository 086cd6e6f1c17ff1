"""The `[corpora.NAME]` section."""

from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from .labels import LabellerSpec
from .section import Files, Source, folder_or_id


class CorpusSpec(Source):
    sample_every: int = Field(default=1, ge=1)
    sample: Literal["chronological", "hash"] = "hash"
    # The audit refuses to publish a corpus that has lost a larger share of its rows since the last run.
    max_lost_share: float = Field(default=0.2, ge=0, le=1)
    # The tagger is that of the first classifier that scores the corpus; where none does, the patterns serve.
    triggers: Literal["tagger", "patterns"] = "tagger"
    # Empty for the gazetteer alone.
    place_model: str = "dslim/distilbert-NER"
    labeller: LabellerSpec | None = None
    corrections: Files = ()
    cascade_hours: float = Field(default=6, ge=0.01, le=24 * 366)

    @field_validator("place_model")
    @classmethod
    def _find_local_folder(cls, name: str, info: ValidationInfo) -> str:
        return name and folder_or_id(name, info)
