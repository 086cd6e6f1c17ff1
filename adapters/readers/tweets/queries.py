"""The connection on which tweets are read, and its queries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import duckdb
from duckdb.func import FunctionNullHandling
from duckdb.sqltypes import BOOLEAN, TIMESTAMP, VARCHAR

from ... import duck
from ...sql_text import file_literal, literal
from ..scan.item import NO_VALUE
from .labels import checked_labels
from .spellings import as_written, time_in_words

# Ids are text, so the shorter of two is the smaller number.
TWEET_ORDER = "posted_at, strlen(tweet_id), tweet_id"
# DuckDB spills to disk past this, which keeps the whole process under 4 GB.
_MEMORY_LIMIT = "2GB"
_MAX_THREADS = 8
_UNAMBIGUOUS_DATES = ("%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%y", "%d-%b-%Y", "%Y%m%d")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %I:%M%p")


@contextmanager
def connect(folder: Path) -> Iterator[tuple[duckdb.DuckDBPyConnection, Path]]:
    """Also yields a scratch folder, which stands in `folder` so as to be on the workspace's disk."""
    with TemporaryDirectory(dir=folder) as scratch:
        config = {"memory_limit": _MEMORY_LIMIT, "temp_directory": scratch, "autoinstall_known_extensions": False}
        with duck.connect(**config) as database:
            database.execute("SET GLOBAL TimeZone = 'UTC'")
            # Each thread holds buffers of its own, which cannot spill.
            database.execute(f"SET threads = least(current_setting('threads'), {_MAX_THREADS})")
            _define_macros(database)
            yield database, Path(scratch)


def _define_macros(database: duckdb.DuckDBPyConnection) -> None:
    define = partial(database.create_function, null_handling=FunctionNullHandling.SPECIAL)
    define("checked_labels", checked_labels, [VARCHAR, VARCHAR, VARCHAR, VARCHAR], VARCHAR)
    define("as_written", as_written, [VARCHAR, VARCHAR, BOOLEAN], VARCHAR)
    define("time_in_words", time_in_words, [VARCHAR], TIMESTAMP)
    database.execute(
        query(
            "times",
            day_first=_formats("%d/%m/%y", "%d/%m/%Y"),
            month_first=_formats("%m/%d/%y", "%m/%d/%Y"),
            unambiguous=_formats(*_UNAMBIGUOUS_DATES),
        )
    )
    database.execute(query("values", no_value=", ".join(map(literal, NO_VALUE))))


def query(name: str, **parts: object) -> str:
    """`name.sql`, with SQL in place of each `$part`."""
    template = Template(Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8"))
    return template.substitute(parts, tweet_order=TWEET_ORDER)


def parquet_files(paths: Sequence[Path], union_by_name: bool = False) -> str:
    files = ", ".join(map(file_literal, paths))
    return f"read_parquet([{files}], hive_partitioning = false, union_by_name = {union_by_name})"


def write(database: duckdb.DuckDBPyConnection, folder: Path, name: str, rows: str) -> None:
    database.execute(f"COPY ({rows}) TO {literal(folder / f'{name}.parquet')} (FORMAT parquet, COMPRESSION zstd)")


def _formats(*dates: str) -> str:
    return "[" + ", ".join(literal(date + clock) for date, clock in product(dates, _CLOCKS)) + "]"
