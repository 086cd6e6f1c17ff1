"""The `[reference.NAME]` section: a table of edges, or documents to mine them from."""

from typing import Any

from pydantic import Field, ValidationInfo

from .section import Files, Section, Source


class CuratedSpec(Source):
    # With none, any number; but one for the hazard profiles.
    max_steps: int | None = Field(default=None, ge=1)


class MinedSpec(Section):
    documents: Files
    # With none, the built-in miner reads them.
    model: str | None = None
    max_steps: int = Field(default=1, ge=1, le=3)


ReferenceSpec = CuratedSpec | MinedSpec


def reference_section(value: Any, info: ValidationInfo) -> ReferenceSpec:
    """Chosen here, since a union would report each mistake once for each kind of section."""
    is_mined = isinstance(value, MinedSpec) or (isinstance(value, dict) and "documents" in value)
    return (MinedSpec if is_mined else CuratedSpec).model_validate(value, context=info.context)
