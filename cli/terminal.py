"""Printing. Users' and models' text is never read as markup, an escape sequence or a formula."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import Any, Literal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

Format = Literal["table", "csv", "json"]
MAX_TABLE_ROWS = 1000
_PIPED_WIDTH = 10_000
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _PIPED_WIDTH
    return Console(file=stream, width=width, markup=False, highlight=False, emoji=False)


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROL.sub(lambda match: repr(match[0])[1:-1], text), style)


def say(text: str, style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=True)


def complain(message: str) -> None:
    console(stderr=True).print(Text("error: ", "bold red") + plain(message), soft_wrap=True)


def warning(message: str) -> Text:
    return Text("warning: ", "bold yellow") + plain(message)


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
        writer = csv.writer(sys.stdout)  # with other line ends, a lone \r in a value would go unquoted
        writer.writerow(map(csv_value, columns))
        writer.writerows(map(csv_value, row) for row in rows)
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


def csv_value(value: Any) -> Any:
    if isinstance(value, list | dict):
        return _json(value)
    # A spreadsheet would run it; the apostrophe is the spreadsheets' own mark for text.
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _print_json(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    # A join may repeat a name, and a JSON object would keep only the last value.
    names = [f"{name}_{seen}" if (seen := columns[:i].count(name)) else name for i, name in enumerate(columns)]
    sys.stdout.write("[")
    for number, row in enumerate(rows):
        sys.stdout.write(f"{',' if number else ''}\n{_json(dict(zip(names, row, strict=True)))}")
    sys.stdout.write("\n]\n")


def _json(value: Any) -> str:
    text = json.dumps(_jsonable(value), default=str, ensure_ascii=False)
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _jsonable(value: Any) -> Any:
    match value:
        case dict():
            return {str(key): _jsonable(item) for key, item in value.items()}
        case list() | tuple():
            return [_jsonable(item) for item in value]
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case _:
            return value
