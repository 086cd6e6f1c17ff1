"""The time that `--since` means."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser

from ...data_contracts.errors import InputError
from .findings import Findings

_SPAN = re.compile(r"(?:last )?(\d+(?:\.\d+)?) ?(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)(?: ago)?", re.I)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_FORMS = 'Give a time such as 2024-10-09, "9 Oct 18:00" or "2024-10-09 18:00-05:00", or a span such as 12h or 2d.'


def moment_of(since: str, findings: Findings) -> datetime:
    """Naive, in UTC. A span, and a time with no year or day, go by the corpus's last post."""
    if not (last := findings.last_post):
        raise InputError(f"No post of corpus {findings.corpus} has a time, so none is new. Leave out --since.")
    text = " ".join(since.split())
    try:
        if span := _SPAN.fullmatch(text):
            return last - timedelta(**{_UNITS[span[2][0].lower()]: float(span[1])})
        return _time(text, last)
    except (ValueError, OverflowError):
        raise InputError(f"--since {since!r} is no time that Knockon can read. {_FORMS}") from None


def _time(text: str, last: datetime) -> datetime:
    if re.fullmatch(r"[-+]?[\d.]{0,7}", text) and text.count(".") < 2:
        raise ValueError("a bare number")
    # dateutil would read UTC+2 as two hours west.
    text = re.sub(r"(?:UTC|GMT) ?(?=[-+]\d)", "", text, flags=re.I)

    def read(default: datetime, day_first: bool = False) -> datetime:
        return parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)  # pyright: ignore[reportArgumentType]

    one, other = read(datetime(2000, 1, 1)), read(datetime(2004, 3, 1))
    has_year, has_month = one.year == other.year, one.month == other.month
    if not has_month and one.day != other.day:
        raise ValueError("a weekday alone")
    default = datetime(last.year, last.month, 1 if has_month else last.day)
    moment = read(default)
    if not re.match(r"\d{4}", text) and moment != read(default, day_first=True):
        raise InputError(f"--since {text!r} can be read with the day or the month first. {_FORMS}")
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    if has_month and not has_year and moment - last > timedelta(days=183):
        return moment.replace(year=moment.year - 1)
    return moment - timedelta(days=1) if not has_month and timedelta() < moment - last < timedelta(days=1) else moment


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise InputError(f"--since: {name} can mean several time zones. Give the offset, as in 18:00-05:00.")
    return seconds
