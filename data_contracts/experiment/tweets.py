"""The `[corpora.NAME]` and `[classifiers.NAME]` sections."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from .section import Names, Section, Source, folder_or_id


class CorpusSpec(Source):
    sample_every: int = Field(default=1, ge=1)
    sample: Literal["chronological", "hash"] = "chronological"


class CastSettings(Section):
    """CaST's hyperparameters. They are saved with a trained model; docs/cast.md explains each."""

    trigger_weight: float = Field(default=0.7, ge=0, le=1)
    window_hours: float = Field(default=6, ge=0.01, le=24 * 366)
    neighbours: int = Field(default=2, ge=0, le=64)
    min_similarity: float = Field(default=0.5, ge=-1, le=1)
    radius_km: float = Field(default=50, ge=0, le=20_000)
    hidden_size: int = Field(default=256, ge=1, le=4096)
    heads: int = Field(default=16, ge=1)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    focal_gamma: float = Field(default=2, ge=0, le=10)
    learning_rate: float = Field(default=0.001, gt=0, le=1)
    max_epochs: int = Field(default=100, ge=1)
    patience: int = Field(default=10, ge=1)
    batch_edges: int = Field(default=50_000, ge=1)

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.hidden_size % self.heads:
            raise ValueError(
                f"hidden_size ({self.hidden_size}) is shared among the heads ({self.heads}). "
                "Make it a multiple of heads"
            )
        return self


class ClassifierSpec(CastSettings):
    model: Literal["cast"] = "cast"
    train: Names = Field(min_length=1)
    test: Names = ()
    score: Names = ()
    encoder: str = Field(default="FacebookAI/roberta-base", min_length=1)
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**32)], ...] = Field(default=(0,), min_length=1)

    @property
    def settings(self) -> CastSettings:
        return CastSettings(**self.model_dump(include=set(CastSettings.model_fields)))

    @field_validator("encoder")
    @classmethod
    def _find_local_folder(cls, name: str, info: ValidationInfo) -> str:
        return folder_or_id(name, info)

    @field_validator("train", "test", "score", "seeds")
    @classmethod
    def _drop_repeats(cls, values: tuple[str | int, ...]) -> tuple[str | int, ...]:
        return tuple(dict.fromkeys(values))

    @model_validator(mode="after")
    def _tests_are_held_out(self) -> Self:
        if both := [name for name in self.test if name in self.train]:
            raise ValueError(
                f"corpus {both[0]} is under both train and test. "
                "Take it out of test: a tenth of each training corpus is tested anyway"
            )
        return self
