"""The `[reference.NAME]` section: a table of edges, or documents to mine them from."""

from typing import Any

from pydantic import Field, ValidationInfo

from .section import Files, Section, Source


class CuratedSpec(Source):
    max_steps: int | None = Field(
        default=None,
        ge=1,
        description="The longest path that decides. The default is any, but 1 for the hazard profiles.",
    )


class MinedSpec(Section):
    documents: Files = Field(description="Files or folders of HTML, PDF, Markdown or text.")
    model: str | None = Field(
        default=None, description="An entry of `[models]` that reads them, in place of the built-in miner."
    )
    max_steps: int = Field(default=1, ge=1, le=3, description="The longest path of statements that supports a link.")


ReferenceSpec = CuratedSpec | MinedSpec


def reference_section(value: Any, info: ValidationInfo) -> ReferenceSpec:
    """Chosen here, since a union would report each mistake once for each kind of section."""
    is_mined = isinstance(value, MinedSpec) or (isinstance(value, dict) and "documents" in value)
    return (MinedSpec if is_mined else CuratedSpec).model_validate(value, context=info.context)
