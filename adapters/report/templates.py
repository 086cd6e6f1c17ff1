"""The page's templates, which escape every value."""

from datetime import datetime
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..export.typesetting import figure_columns
from .boards import counted

MAX_TABLE_ROWS = 500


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
    environment.filters |= {"cell": _cell, "counted": counted, "figure_columns": figure_columns}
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
