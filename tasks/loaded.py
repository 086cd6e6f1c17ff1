"""Keeps models loaded from one step of a task to the next, and no longer."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
_kept: ContextVar[dict[Hashable, Any]] = ContextVar("kept")


@contextmanager
def keeping_loaded() -> Iterator[None]:
    token = _kept.set(_kept.get({}))
    try:
        yield
    finally:
        _kept.reset(token)


def loaded(load: Callable[..., T], *arguments: Hashable) -> T:
    """`load(*arguments)`, which is called once within the outermost `keeping_loaded`."""
    kept, key = _kept.get({}), (load, arguments)
    if key not in kept:
        kept[key] = load(*arguments)
    return kept[key]
