"""A table of text as Markdown or LaTeX. Nothing in a cell is read as markup."""

import re
from collections.abc import Callable

from ..warehouse.query import Answer

_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_FIGURE = re.compile(r"[-+]?\d[-+\d.,%±()\[\] ]*")
# An underscore inside a word is no emphasis, and a bracket opens a link only before another bracket.
_MARKDOWN_MARKS = re.compile(r"[\\`*|]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])")
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "~": "&#126;"})
_LATEX_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    # At the start of a row, these two would be taken as options of the line break before it.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def markdown(caption: str, table: Answer) -> str:
    header, *rows = _cells(table, markdown_text)
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    figures = figure_columns(table)
    rule = ["-" * (width - 1) + (":" if right else "-") for width, right in zip(widths, figures, strict=True)]
    lines = []
    for row in (header, rule, *rows):
        padded = (
            cell.rjust(w) if right else cell.ljust(w) for cell, w, right in zip(row, widths, figures, strict=True)
        )
        lines.append(f"| {' | '.join(padded)} |")
    return "\n".join([markdown_text(caption), "", *lines, ""])


def latex(caption: str, table: Answer) -> str:
    """Needs the booktabs package."""
    header, *rows = (" & ".join(row) + r" \\" for row in _cells(table, _latex_text))
    alignment = "".join("r" if right else "l" for right in figure_columns(table))
    return "\n".join(
        [
            r"\begin{table*}",
            r"\centering\small",
            rf"\caption{{{_latex_text(caption)}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table*}",
            "",
        ]
    )


def _cells(table: Answer, escaped: Callable[[str], str]) -> list[list[str]]:
    return [[escaped("" if cell is None else str(cell)) for cell in row] for row in (table.columns, *table.rows)]


def figure_columns(table: Answer) -> list[bool]:
    """Which columns hold only figures, and so are aligned to the right."""
    columns = zip(*table.rows, strict=True)
    return [all(cell is None or _FIGURE.fullmatch(str(cell)) for cell in column) for column in columns]


def markdown_text(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", _SPACES.sub(" ", text)).translate(_MARKDOWN_ENTITIES)


def _latex_text(text: str) -> str:
    return _SPACES.sub(" ", text).translate(_LATEX_ESCAPES)


FORMATS = {"markdown": markdown, "latex": latex}
