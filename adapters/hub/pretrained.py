"""A pretrained model at one revision, as a plan names it and a worker loads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...data_contracts.errors import InputError
from .models import download


@dataclass(frozen=True)
class Pretrained:
    name: str
    revision: str

    @contextmanager
    def files(self, role: str = "encoder", example: str = "FacebookAI/roberta-base") -> Iterator[Path]:
        """Yields the model's folder. A failure to load it there is put down to the model."""
        from transformers.utils import logging

        folder = download(self.name, self.revision)
        # Every masked language model would be reported for the heads that are not needed here.
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            yield folder
        except (OSError, ValueError) as error:
            raise InputError(
                f"The {role} {self.name!r} cannot be used: {str(error).splitlines()[0]} Name one such as {example}."
            ) from error
