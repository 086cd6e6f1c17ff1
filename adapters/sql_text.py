"""Quoting for the places where DuckDB takes no parameters: views, comments and assembled queries."""

import glob
from pathlib import Path


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def file_literal(path: Path) -> str:
    """DuckDB would take a name such as `day[1].csv` for a glob."""
    return literal(glob.escape(str(path)))
