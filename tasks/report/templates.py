"""The page's templates, which escape every value."""

import re
from datetime import datetime
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..warehouse.query import Answer
from .boards import counted

MAX_TABLE_ROWS = 500
_FIGURE = re.compile(r"[-+]?\d[-+\d.,%±()\[\] ]*")


def page_file(name: str) -> str:
    return files(f"{__package__}.page").joinpath(name).read_text("utf-8")


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(f"{__package__}.page", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": _cell, "counted": counted, "figure_columns": _figure_columns}
    return environment.get_template(template, globals={"max_rows": MAX_TABLE_ROWS}).render(values)


def _cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case int():
            return f"{value:,}"
        case datetime():
            return value.isoformat(" ", "minutes")
        case _:
            return str(value)


def _figure_columns(table: Answer) -> list[bool]:
    return [all(v is None or _FIGURE.fullmatch(str(v)) for v in column) for column in zip(*table.rows, strict=True)]
