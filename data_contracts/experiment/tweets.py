"""The `[corpora.NAME]` section."""

from typing import Literal

from pydantic import Field

from .labels import LabellerSpec
from .section import Files, Source


class CorpusSpec(Source):
    sample_every: int = Field(default=1, ge=1)
    sample: Literal["chronological", "hash"] = "hash"
    # The audit refuses to publish a corpus that has lost a larger share of its rows since the last run.
    max_lost_share: float = Field(default=0.2, ge=0, le=1)
    labeller: LabellerSpec | None = None
    corrections: Files = ()
    cascade_hours: float = Field(default=6, ge=0.01, le=24 * 366)
