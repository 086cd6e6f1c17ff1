"""The keys that bring an LLM to tweets: a corpus's `labeller`, and pairs that come from cascades."""

from pydantic import Field

from .section import Section


class LabellerSpec(Section):
    model: str
    tweets: int = Field(default=500, ge=1, le=1_000_000)


class CascadePairs(Section):
    """A `[pairs.NAME]` section whose pairs are the strongest cascades of a corpus."""

    cascades: str
    model: str
    limit: int = Field(default=10, ge=1, le=1000)
