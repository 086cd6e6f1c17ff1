"""Printing. Users' and models' text is never read as markup, an escape sequence or a formula."""

import csv
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from decimal import Decimal
from functools import cache
from itertools import chain, islice
from typing import Any, Literal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..adapters.export.text_rows import CONTROL, csv_value, json_text
from ..adapters.progress import listening

Format = Literal["table", "csv", "json"]
MAX_TABLE_ROWS = 1000
_PIPED_WIDTH = 10_000


def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _PIPED_WIDTH
    return Console(file=stream, width=width, markup=False, highlight=False, emoji=False)


def plain(text: str, style: str = "") -> Text:
    return Text(CONTROL.sub(lambda match: repr(match[0])[1:-1], text), style)


def say(text: str, style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=True)


def complain(message: str) -> None:
    console(stderr=True).print(Text("error: ", "bold red") + plain(message), soft_wrap=True)


def warning(message: str) -> Text:
    return Text("warning: ", "bold yellow") + plain(message)


def showing_warnings() -> AbstractContextManager[None]:
    """Each once, on standard error."""
    show = cache(lambda message: console(stderr=True).print(warning(message), soft_wrap=True))
    return listening(lambda event: show(event) if isinstance(event, str) else None)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None) -> None:
    shown = list(islice(rows, MAX_TABLE_ROWS + 1))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, name in enumerate(columns):
        numeric = any(_is_number(row[number]) for row in shown)
        table.add_column(plain(name), justify="right" if numeric else "left", overflow="fold")
    for row in shown[:MAX_TABLE_ROWS]:
        table.add_row(*(plain(_cell(value)) for value in row))
    if title:
        say(f"\n{title}", "bold")
    console().print(table)
    if len(shown) > MAX_TABLE_ROWS:
        console(stderr=True).print(f"These are the first {MAX_TABLE_ROWS:,} rows. --format csv gives them all.")


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], form: Format) -> None:
    if form == "table":
        print_table(columns, rows)
    elif form == "csv":
        values = (map(csv_value, row) for row in chain([columns], rows))
        if sys.stdout.isatty():
            values = ((plain(v).plain if isinstance(v, str) else v for v in row) for row in values)
        csv.writer(sys.stdout).writerows(values)  # with other line ends, a lone \r in a value would go unquoted
    else:
        _print_json(columns, rows)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.4g}" if abs(value) < 1 else f"{value:.4f}".rstrip("0").removesuffix(".")
        case datetime():
            return value.isoformat(" ", "seconds")
        case list():
            return ", ".join(map(_cell, value))
        case _:
            return str(value)


def _print_json(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    # A join may repeat a name, and a JSON object would keep only the last value.
    names = [f"{name}_{seen}" if (seen := columns[:i].count(name)) else name for i, name in enumerate(columns)]
    sys.stdout.write("[")
    for number, row in enumerate(rows):
        sys.stdout.write(f"{',' if number else ''}\n{json_text(dict(zip(names, row, strict=True)))}")
    sys.stdout.write("\n]\n")
