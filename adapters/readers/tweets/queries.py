"""The connection on which tweets are read, and its queries."""

from itertools import product
from pathlib import Path
from string import Template

import duckdb
from duckdb.func import FunctionNullHandling
from duckdb.sqltypes import VARCHAR

from ...sql_text import literal
from ..records import NO_VALUE
from .labels import checked_labels

# DuckDB spills to disk past this, which keeps the whole process under 4 GB.
_MEMORY_LIMIT = "2GB"
_MAX_THREADS = 8
_UNAMBIGUOUS_DATES = ("%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%y", "%d-%b-%Y", "%Y%m%d")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(
        config={
            "memory_limit": _MEMORY_LIMIT,
            "temp_directory": str(scratch),
            "autoinstall_known_extensions": False,
        }
    )
    database.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    # Each thread holds buffers of its own, which cannot spill.
    database.execute(f"SET threads = least(current_setting('threads'), {_MAX_THREADS})")
    database.create_function(
        "checked_labels",
        checked_labels,
        [VARCHAR, VARCHAR, VARCHAR, VARCHAR],
        VARCHAR,
        null_handling=FunctionNullHandling.SPECIAL,
    )
    database.execute(query("values", no_value=", ".join(map(literal, NO_VALUE))))
    database.execute(
        query(
            "times",
            day_first=_formats("%d/%m/%y", "%d/%m/%Y"),
            month_first=_formats("%m/%d/%y", "%m/%d/%Y"),
            unambiguous=_formats(*_UNAMBIGUOUS_DATES),
        )
    )
    return database


def query(name: str, **parts: object) -> str:
    """`name.sql`, with SQL in place of each `$part`."""
    return Template(Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8")).substitute(parts)


def _formats(*dates: str) -> str:
    return "[" + ", ".join(literal(date + clock) for date, clock in product(dates, _CLOCKS)) + "]"
