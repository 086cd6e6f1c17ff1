"""Passes on what a run would print as warnings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from ..adapters.progress import listening


@contextmanager
def as_warnings() -> Iterator[None]:
    notices: list[object] = []
    with listening(notices.append):
        yield
    for notice in notices:
        if isinstance(notice, str):
            warnings.warn(notice, stacklevel=4)  # past contextlib and the API's function, to its caller
