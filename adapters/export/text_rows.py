"""Values as CSV and JSON hold them. A spreadsheet runs none as a formula."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

# What a terminal would obey, or would show in another order.
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    # Without a byte-order mark, Excel misreads every accent.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(csv_value, row) for row in chain([columns], rows))


def csv_value(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json_text(value)
    # A spreadsheet would run it; the apostrophe is the spreadsheets' own mark for text.
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def json_text(value: Any) -> str:
    text = json.dumps(_jsonable(value), default=str, ensure_ascii=False)
    return CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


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
