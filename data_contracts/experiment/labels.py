"""The keys that bring an LLM to tweets: a corpus's `labeller`, and pairs that come from cascades."""

from pydantic import Field

from .section import Section


class LabellerSpec(Section):
    model: str = Field(description="An entry of `[models]`.")
    tweets: int = Field(default=500, ge=1, le=1_000_000, description="How many texts it labels.")


class CascadePairs(Section):
    """A `[pairs.NAME]` section whose pairs are the strongest cascades of a corpus."""

    cascades: str = Field(description="A corpus that a classifier scores.")
    model: str = Field(description="The entry of `[models]` that restates each cascade as a pair.")
    limit: int = Field(default=10, ge=1, le=1000, description="How many pairs.")
