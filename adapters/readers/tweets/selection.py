"""A selection: one way to have DuckDB read one file as text under our fields' names."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeVar

from ..platforms.post import LeftOut
from ..scan.columns import Fields

T = TypeVar("T")


class Place(NamedTuple):
    """Where a rejected row stands in its file, and what only a look at the file itself can tell."""

    ordinal: int
    line: int
    raw: str
    fault: str | None = None
    # It is no post, as a stream's notice is not, and so no fault either.
    is_notice: bool = False


class NotPlainError(Exception):
    """A file that began with plain rows holds something else further on."""


@dataclass(frozen=True)
class Selection:
    # A row for each input row, with a text column for each field, and `platform`, `cells` and `fault`.
    sql: str
    # Finds rows by their rising ordinals.
    locate: Callable[[Iterable[int]], Iterator[Place]]
    left_out: Counter[LeftOut] = field(default_factory=Counter)


def select_fields(fields: Fields, candidates: Mapping[str, Sequence[str]]) -> str:
    """Each field as the first of its SQL expressions that has a value."""
    return ", ".join(
        f"coalesce({', '.join(candidates.get(name) or ['NULL::VARCHAR'])}) AS {name}"
        for name in (*fields.usual, "platform", "cells")
    )


def picked(rows: Iterator[T], ordinals: Iterable[int]) -> Iterator[tuple[int, T]]:
    last = 0
    for ordinal in ordinals:
        for row in islice(rows, ordinal - last - 1, ordinal - last):
            yield ordinal, row
        last = ordinal
