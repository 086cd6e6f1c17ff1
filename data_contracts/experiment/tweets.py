"""The `[corpora.NAME]` and `[classifiers.NAME]` sections."""

from typing import Literal

from pydantic import Field

from .section import Names, Section, Source


class CorpusSpec(Source):
    sample_every: int = Field(1, ge=1)
    sample: Literal["chronological", "hash"] = "chronological"


class ClassifierSpec(Section):
    model: Literal["cast"] = "cast"
    train: Names
    test: Names = ()
    score: Names = ()
    encoder: str = "FacebookAI/roberta-base"
    seeds: tuple[int, ...] = Field((0,), min_length=1)
