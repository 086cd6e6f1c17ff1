"""One record of a file, as the scan layer gives it."""

import json
from dataclasses import dataclass
from typing import Any

# The fault of a row that is counted nowhere. It is still given, so that rows can be found by counting.
EMPTY_ROW = "empty"
# What pandas, R, spreadsheets and databases write in an empty cell.
NO_VALUE = ("", "nan", "na", "n/a", "#n/a", "null", "none", "<na>", "nat", "\\n")
REPEATED_HEADER = "the row repeats the header"
BROKEN_JSON = "not a valid JSON object"
HALF_CHARACTER = "the text holds half of an escaped character, such as \\ud83d"


@dataclass(slots=True)
class Item:
    # The line, or a sheet's row or an array's item, from 1.
    line: int
    value: Any
    # As it stood in the file, where it had lines of its own.
    text: str | None = None
    fault: str | None = None

    @property
    def raw(self) -> str:
        text = json.dumps(self.value, ensure_ascii=False, default=str) if self.text is None else self.text
        return text.encode(errors="backslashreplace").decode()


def held_list(record: dict[str, Any]) -> list[Any] | None:
    """The one list of records that an object holds, as in {"pairs": [...]}."""
    lists = [value for value in record.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    return lists[0] if len(lists) == 1 else None
