"""A corpus's tweets in DuckDB, which hashes millions of texts without holding them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from ....adapters import duck
from ....adapters.sql_text import file_literal


@contextmanager
def open_corpus(days: Iterable[Path], scratch: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """The connection has the view `tweets`, and spills under `scratch`."""
    with TemporaryDirectory(dir=scratch) as spill, duck.connect(temp_directory=spill) as database:
        tweets = ", ".join(file_literal(day / "tweets.parquet") for day in days)
        database.execute(f"CREATE VIEW tweets AS FROM read_parquet([{tweets}], hive_partitioning = false)")
        yield database
