"""A link's verdict with its evidence in the reference's own words, as people are shown it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

Row = Mapping[str, Any]
T = TypeVar("T")


@dataclass(frozen=True)
class Statement:
    """A row of the reference."""

    reference_cause: str
    reference_effect: str
    polarity: str
    correlation: str | None
    statement: str | None
    section: str | None
    confidence: str | None
    document: str | None = None


@dataclass(frozen=True)
class ReferencePath:
    direction: str
    cause_match: str
    cause_is_opposite: bool
    effect_match: str
    effect_is_opposite: bool
    sign_agrees: bool | None
    # For each edge of the path, in order, the rows that state it.
    steps: tuple[tuple[Statement, ...], ...]


@dataclass(frozen=True)
class Finding:
    cause: str
    effect: str
    reference: str
    matcher: str
    verdict: str
    is_valid: bool | None
    reason: str | None
    paths: tuple[ReferencePath, ...]
    # How many stand behind the verdict.
    statements: int | None = None
    documents: int | None = None


def findings(rows: Iterable[Row]) -> list[Finding]:
    """From verdicts left-joined to `verdict_evidence`, each link's rows in the order of path and step."""
    return [
        _filled(Finding, link[0], paths=tuple(_path(path) for path in _grouped(link, "path")))
        for link in _grouped(rows, "cause", "effect", "reference", "matcher")
    ]


def _path(rows: Sequence[Row]) -> ReferencePath:
    steps = (dict.fromkeys(_filled(Statement, row) for row in step) for step in _grouped(rows, "step"))
    return _filled(ReferencePath, rows[0], steps=tuple(map(tuple, steps)))


def _grouped(rows: Iterable[Row], *columns: str) -> list[list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        if None not in (key := tuple(row[column] for column in columns)):
            groups.setdefault(key, []).append(row)
    return list(groups.values())


def _filled(kind: type[T], row: Row, **given: Any) -> T:
    names = (field.name for field in fields(kind))  # pyright: ignore[reportArgumentType]
    return kind(**{name: row[name] for name in names if name not in given}, **given)
