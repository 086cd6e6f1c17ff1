"""Numbers, times and users' text, as a brief words them."""

from collections.abc import Sequence
from datetime import datetime

from ..export.text_rows import CONTROL

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
LONGEST_NAME = 40


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def share(part: int, whole: int) -> str:
    percent = 100 * part / max(whole, 1)
    return "<0.01%" if 0 < percent < 0.01 else f"{percent:.{0 if percent >= 10 else 1 if percent >= 1 else 2}f}%"


def figure(value: float) -> str:
    for size, name in ((1e9, "billion"), (1e6, "million")):
        if value >= size and value * 100 % size == 0:
            return f"{figure(value / size)} {name}"
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def day(moment: datetime, with_year: bool = False) -> str:
    return f"{moment.day} {_MONTHS[moment.month - 1]}" + f" {moment.year}" * with_year


def minute(moment: datetime, with_year: bool = False) -> str:
    return f"{day(moment, with_year)} {moment:%H:%M}"


def one_line(text: str) -> str:
    return " ".join(CONTROL.sub(" ", text).split())


def shortened(text: str, length: int = LONGEST_NAME) -> str:
    text = one_line(text)
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def some(names: Sequence[str], most: int, between: str = ", ") -> str:
    return between.join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)
