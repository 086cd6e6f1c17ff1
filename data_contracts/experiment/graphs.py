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
    limit: int | None = Field(default=None, ge=1)


class GraphsSpec(MethodSettings):
    models: Annotated[Names, Field(min_length=1)]
    pairs: Names = ()  # all of them
    crowd: Literal["post_hoc", "collaborative"] = "post_hoc"
    min_agreement: int = Field(default=1, ge=1)
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**63)], ...] = Field(default=(PAPER_SEED,), min_length=1)
    matchers: tuple[Matcher, ...] | None = None  # by mode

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
