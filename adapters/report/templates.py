"""The page's templates, which escape every value."""

from datetime import datetime
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...models.masking import masked
from ..export.typesetting import figure_columns
from .boards import counted

MAX_TABLE_ROWS = 500
_PAGE = files(f"{__package__}.page")


def page_file(name: str) -> str:
    return _PAGE.joinpath(name).read_text("utf-8")


def page_script() -> str:
    """The scripts share one scope. All but the last, which starts the page, only declare things."""
    names = sorted(file.name for file in _PAGE.iterdir() if file.name.endswith(".js") and file.name != "main.js")
    return "\n".join(map(page_file, [*names, "main.js"]))


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(f"{__package__}.page", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": _cell, "counted": counted, "figure_columns": figure_columns, "masked": masked}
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
