"""Failures that a user can act on. Each message gives the place, the cause and the remedy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self


class KnockonError(Exception):
    """Some work or check failed."""

    exit_status = 1


class InputError(KnockonError):
    """The command, the experiment file or an input file is wrong."""

    exit_status = 2


class Refusals:
    """Goes on past each bad input, and at its end raises one error that names them all."""

    def __init__(self) -> None:
        self.errors: list[InputError] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if self.errors and kind is None:
            raise joined(self.errors)

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors.append(error)


def joined(errors: Sequence[InputError]) -> InputError:
    lines = dict.fromkeys(line for error in errors for line in str(error).split("\n"))
    return errors[0] if len(errors) == 1 else InputError("\n".join(lines))
