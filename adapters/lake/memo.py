"""Results that are kept one item at a time, so that a grown input or a killed run repeats none of them."""

import hashlib
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

from ..progress import report_progress
from .atomic import replacing
from .damage import set_aside
from .fingerprint import fingerprint
from .lake import Lake

# A kill loses at most this many inputs' work.
CHUNK_ROWS = 1000
_KEYS = pl.DataFrame(schema={"key": pl.String, "_file": pl.String})


@dataclass(frozen=True)
class Memo:
    """Parquet files with a text column `key`, and a row for each input. Any number may add to it at once."""

    folder: Path

    @classmethod
    def of(cls, lake: Lake, name: str, *identity: Any) -> Self:
        """`identity` is all that changes the output, apart from the input: the model's revision, a version."""
        return cls(lake.folder("memos", f"{name}-{fingerprint(*identity)}"))

    @property
    def file_count(self) -> int:
        return len(self._files())

    def missing(self, inputs: pl.DataFrame) -> pl.DataFrame:
        """The distinct rows of `inputs` whose `key` is not stored yet, in their order."""
        distinct = inputs.unique("key", keep="first", maintain_order=True)
        return distinct.join(self._keys(), on="key", how="anti", maintain_order="left")

    def add(self, outputs: pl.DataFrame) -> None:
        self._write(outputs, f"{uuid.uuid4().hex}.parquet")

    def fill(
        self, inputs: pl.DataFrame, compute: Callable[[pl.DataFrame], pl.DataFrame], chunk_rows: int = CHUNK_ROWS
    ) -> None:
        """`compute` gives a row for each row that it is given. It is not called where nothing is missing."""
        missing = self.missing(inputs)
        for start in range(0, len(missing), chunk_rows):
            chunk = missing.slice(start, chunk_rows)
            self.add(compute(chunk).with_columns(chunk["key"]))
            report_progress(start + len(chunk), len(missing))

    def chunks(self, inputs: pl.DataFrame, *columns: str) -> Iterator[pl.DataFrame]:
        """Each stored row of `inputs` once, beside its output, a file at a time and in no set order."""
        # Of two files that hold a key, every reader takes the same one.
        placed = inputs.join(self._keys().unique("key", keep="first"), on="key")
        for (name,), rows in placed.group_by("_file"):
            yield rows.drop("_file").join(self._read(name, *(columns and ("key", *columns))), on="key")

    def read(self, inputs: pl.DataFrame, outputs: pl.Schema) -> pl.DataFrame:
        """The stored rows of `inputs` in their order, with the columns of `outputs`."""
        empty = pl.DataFrame(schema={"key": pl.String, **outputs})
        stored = pl.concat([empty, *self.chunks(inputs.select("key").unique(), *outputs)])
        return inputs.join(stored, on="key", maintain_order="left")

    def files(self, *columns: str) -> Iterator[pl.DataFrame]:
        """All that is stored, a file at a time."""
        return (rows for _, rows in self._readable(*columns))

    def count(self, column: str) -> int:
        """The rows in which the column is true."""
        return sum(int(rows[column].sum()) for _, rows in self._readable(column))

    def forget(self, columns: Iterable[str], unwanted: Callable[[pl.DataFrame], pl.Series]) -> None:
        """Drops the keys that `unwanted` picks by the given columns. Only while nothing else runs."""
        for name, rows in self._readable("key", *columns):
            if len(keys := unwanted(rows)):
                self._write(self._read(name).filter(~pl.col("key").is_in(keys.implode())), name)

    def set_damage_aside(self) -> None:
        """Only for the holder of the workspace's lock. Readers pass over such files, so their rows count as missing."""
        for name in set(self._files()) - {name for name, _ in self._readable("key")}:
            set_aside(self.folder / name, "it cannot be read as Parquet")

    def _keys(self) -> pl.DataFrame:
        return pl.concat([_KEYS, *(rows.with_columns(_file=pl.lit(name)) for name, rows in self._readable("key"))])

    def _readable(self, *columns: str) -> Iterator[tuple[str, pl.DataFrame]]:
        for name in self._files():
            try:
                yield name, pl.read_parquet(self.folder / name, columns=list(columns), glob=False)
            except pl.exceptions.PolarsError:
                continue

    def _files(self) -> list[str]:
        return sorted(file.name for file in self.folder.glob("[!.]*.parquet"))

    def _read(self, name: str, *columns: str) -> pl.DataFrame:
        try:
            return pl.read_parquet(self.folder / name, columns=list(columns) or None, glob=False)
        except pl.exceptions.PolarsError as error:
            set_aside(self.folder / name, error)
            raise OSError(f"{self.folder / name} was damaged, and has been set aside.") from error

    def _write(self, rows: pl.DataFrame, name: str) -> None:
        with replacing(self.folder / name) as partial:
            rows.write_parquet(partial)


def text_keys(texts: Iterable[str]) -> pl.Series:
    return pl.Series("key", [hashlib.sha256(text.encode()).hexdigest()[:24] for text in texts], pl.String)
