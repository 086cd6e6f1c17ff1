"""A model's output for each distinct input, kept so that a grown corpus or a killed run repeats none of it."""

import hashlib
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

from ..progress import report_progress
from .atomic import replacing
from .fingerprint import fingerprint
from .lake import Lake

# A kill loses at most this many inputs' work.
CHUNK_ROWS = 1000


@dataclass(frozen=True)
class Share:
    """One machine's part of the inputs."""

    number: int = 0
    of: int = 1


WHOLE = Share()


@dataclass(frozen=True)
class Memo:
    """Immutable Parquet files with a text column `key`, and a row for each input. Any number may write at once."""

    folder: Path

    @classmethod
    def of(cls, lake: Lake, name: str, *identity: Any) -> Self:
        """`identity` is all that changes the output, apart from the input: the model's revision, a version."""
        return cls(lake.folder("memos", f"{name}-{fingerprint(*identity)}"))

    def missing(self, inputs: pl.DataFrame) -> pl.DataFrame:
        """The distinct rows of `inputs` whose `key` is not stored yet, in their order."""
        known = pl.concat([pl.DataFrame(schema={"key": pl.String}), *(_read(file, "key") for file in self._files())])
        return inputs.unique("key", keep="first", maintain_order=True).join(
            known, on="key", how="anti", maintain_order="left"
        )

    def add(self, outputs: pl.DataFrame) -> None:
        with replacing(self.folder / f"{uuid.uuid4().hex}.parquet") as partial:
            outputs.write_parquet(partial)

    def fill(
        self,
        inputs: pl.DataFrame,
        compute: Callable[[pl.DataFrame], pl.DataFrame],
        share: Share = WHOLE,
        chunk_rows: int = CHUNK_ROWS,
    ) -> None:
        """`compute` gives a row for each row that it is given. It is not called where nothing is missing."""
        missing = self.missing(inputs.filter(pl.int_range(pl.len()) % share.of == share.number))
        for start in range(0, len(missing), chunk_rows):
            chunk = missing.slice(start, chunk_rows)
            self.add(compute(chunk).with_columns(chunk["key"]))
            report_progress(start + len(chunk), len(missing))

    def chunks(self, inputs: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Each row of `inputs` once, beside its output, a file at a time and in no set order."""
        waiting = inputs
        for file in self._files():
            keys = _read(file, "key")
            if len(found := waiting.join(keys, on="key", how="semi")):
                yield found.join(_read(file), on="key")
                waiting = waiting.join(keys, on="key", how="anti")

    def read(self, inputs: pl.DataFrame, outputs: pl.Schema) -> pl.DataFrame:
        """`inputs` in their order, with the columns of `outputs`."""
        empty = pl.DataFrame(schema={"key": pl.String, **outputs})
        stored = pl.concat([empty, *self.chunks(inputs.select("key").unique())])
        return inputs.join(stored, on="key", maintain_order="left")

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.parquet"))


def text_keys(texts: Iterable[str]) -> pl.Series:
    return pl.Series("key", [hashlib.sha256(text.encode()).hexdigest()[:24] for text in texts], pl.String)


def _read(file: Path, *columns: str) -> pl.DataFrame:
    return pl.read_parquet(file, columns=list(columns) or None, glob=False)
