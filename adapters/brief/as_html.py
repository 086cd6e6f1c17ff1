"""A brief as one self-contained page, with no script, that prints on one A4 sheet."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from . import picture, sheet, wording
from .content import Brief


def as_html(brief: Brief) -> str:
    environment = Environment(
        loader=PackageLoader(str(__package__), ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    fitted = sheet.fitted(brief)
    values = {"brief": fitted.brief, "fitted": fitted, "sheet": sheet, "picture": picture, "wording": wording}
    return environment.get_template("page.html").render(values)
