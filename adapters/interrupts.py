"""Makes Ctrl-C stop the work at once, and reach the caller as a `KeyboardInterrupt`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Protocol
from weakref import WeakSet


class Connection(Protocol):
    def interrupt(self) -> None: ...


_connections: WeakSet[Connection] = WeakSet()
_arrived: set[int] = set()


def stop_at_interrupt(connection: Connection) -> None:
    """DuckDB gives up waiting for a query's result, but then waits for its own threads to compute it."""
    if _in_main_thread():  # the only one that a signal interrupts
        _connections.add(connection)


@contextmanager
def interruptible(*signals: signal.Signals) -> Iterator[None]:
    handlers = {number: signal.signal(number, _interrupt) for number in signals}
    try:
        with unwrapping_interrupts():
            yield
    finally:
        _arrived.clear()
        for number, handler in handlers.items():
            signal.signal(number, handler)


def interruptible_by_ctrl_c() -> AbstractContextManager[None]:
    """For calls from a user's program, which keeps any handler of its own."""
    is_ours = _in_main_thread() and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    return interruptible(signal.SIGINT) if is_ours else nullcontext()


@contextmanager
def unwrapping_interrupts() -> Iterator[None]:
    """Libraries such as Pydantic and DuckDB turn an interrupt into an error of their own, some with no trace of it."""
    try:
        yield
    except Exception as error:
        if _arrived:
            raise KeyboardInterrupt from error
        raise


def _interrupt(number: int, _frame: object) -> None:
    _arrived.add(number)
    for connection in list(_connections):
        with suppress(Exception):  # closed already
            connection.interrupt()
    raise KeyboardInterrupt


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
