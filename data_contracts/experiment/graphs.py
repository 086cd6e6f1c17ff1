"""The `[pairs.NAME]` and `[[graphs]]` sections."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self, TypeVar

from pydantic import Field, model_validator

from .methods import MethodSettings
from .section import Names, Source

PAPER_SEED = 256
Matcher = Literal["semantic", "fuzzy"]
T = TypeVar("T")


class PairsSpec(Source):
    limit: int | None = Field(default=None, ge=1, description="Keeps the first so many usable pairs.")


class GraphsSpec(MethodSettings):
    models: Annotated[Names, Field(min_length=1)] = Field(description="Names from `[models]` or `[crowds]`.")
    pairs: Names = Field(default=(), description="Names from `[pairs]`. The default is all.")
    crowd: Literal["post_hoc", "collaborative"] = Field(
        default="post_hoc", description="Whether the members' answers are united, or they share one search."
    )
    min_agreement: int = Field(default=1, ge=1, description="Keeps the edges that so many members of a crowd state.")
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**63)], ...] = Field(
        default=(PAPER_SEED,), min_length=1, description="Each makes a set-up, and `knockon compare` shows their noise."
    )
    matchers: tuple[Matcher, ...] | None = Field(
        default=None, description="The default is `semantic` in clean mode, `fuzzy` in paper mode. `[]` is none."
    )

    @property
    def chosen_matchers(self) -> tuple[Matcher, ...]:
        if self.matchers is None:
            return ("fuzzy",) if self.mode == "paper" else ("semantic",)
        return self.matchers

    def teams(self, members: Iterable[T]) -> list[tuple[T, ...]]:
        """Who writes each of a pair's drafts: all the members together, or each alone."""
        return [tuple(members)] if self.crowd == "collaborative" else [(member,) for member in members]

    @model_validator(mode="after")
    def _only_searches_collaborate(self) -> Self:
        if self.crowd == "collaborative" and self.method != "mcts":
            raise ValueError('a collaborative crowd takes turns in a search. Set method = "mcts"')
        return self
