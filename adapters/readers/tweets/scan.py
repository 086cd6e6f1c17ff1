"""A scan: one way to have DuckDB read one file as text under our fields' names."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeVar

from ..columns import Fields

# The fault of a row that is counted nowhere. It stays in the scan, so that ordinals match the file.
EMPTY_ROW = "empty"

T = TypeVar("T")


class Place(NamedTuple):
    """Where a rejected row stands in its file, and what only a look at the file itself can tell."""

    ordinal: int
    line: int
    raw: str
    fault: str | None = None


@dataclass(frozen=True)
class Scan:
    # A row for each input row; `stage.sql` names the columns. A null ordinal means "count the rows".
    sql: str
    header: Sequence[str]
    # Finds rows by their rising ordinals. Without it, the ordinal is the line, and `sql` gives `raw`.
    locate: Callable[[Iterable[int]], Iterator[Place]] | None = None


def select_fields(fields: Fields, candidates: Mapping[str, Sequence[str]]) -> str:
    """Each field as the first of its SQL expressions that has a value."""
    return ", ".join(
        f"coalesce({', '.join(candidates.get(name) or ['NULL::VARCHAR'])}) AS {name}" for name in fields.usual
    )


def picked(rows: Iterator[T], ordinals: Iterable[int]) -> Iterator[tuple[int, T]]:
    last = 0
    for ordinal in ordinals:
        for row in islice(rows, ordinal - last - 1, ordinal - last):
            yield ordinal, row
        last = ordinal
