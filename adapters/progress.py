"""How running work tells whoever is watching how far it has come, or what they should know."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Advance:
    done: float
    total: int


Listener = Callable[[Advance | str], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report_progress(done: float, total: int) -> None:
    if listener := _listener.get():
        listener(Advance(done, total))


def report_warning(message: str) -> None:
    if listener := _listener.get():
        listener(message)
