"""The hyperparameters and prompts of a `[[graphs]]` section."""

from typing import Literal

from pydantic import Field

from .section import Section


class MethodSettings(Section):
    method: Literal["end_to_end", "chains", "mcts"] = "chains"
    mode: Literal["clean", "paper"] = "clean"
    temperature: float = Field(0.6, ge=0, le=2)
    top_p: float = Field(0.6, gt=0, le=1)
    max_tokens: int = Field(4096, ge=1)
    iterations: int = Field(10, ge=1, le=10_000)
