"""Explicit time expressions, resolved against the time of posting."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

from ..addresses import ANY_ADDRESS

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNTS = {word: count for count, word in enumerate(_NUMBERS, 1)}
_DAYS_AHEAD = {"yesterday": -1, "last night": -1, "tomorrow": 1, "tmrw": 1}
# Hours east of Greenwich. IST is India's, BST Britain's and CST North America's.
_OFFSETS = {
    **{"utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "pkt": 5, "ist": 5.5, "npt": 5.75, "pht": 8, "jst": 9},
    **{"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "hst": -10, "akst": -9, "akdt": -8, "ast": -4, "adt": -3},
    **{"pst": -8, "pdt": -7, "mst": -7, "mdt": -6, "cst": -6, "cdt": -5, "est": -5, "edt": -4},
}
_US_ZONES = {"et": "America/New_York", "ct": "America/Chicago", "mt": "America/Denver", "pt": "America/Los_Angeles"}

_MONTH = "|".join(["january|february|march|april|june|july|august|september|sept|october|november|december", *_MONTHS])
_PART_OF_DAY = "(?:morning|afternoon|evening|night)"
_ORDINAL = "(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_EXPRESSION = re.compile(
    rf"""{ANY_ADDRESS} | (?<![\w$/])(?<!\d[.,:])(?:
      (?P<ago>(?P<count>\d{{1,3}}|an?|{"|".join(_COUNTS)})\ ?(?P<unit>min(?:ute)?|h(?:ou)?r|day|week)s?\ ago)
    | (?P<clock>
        (?: (?P<hour>1[0-2]|0?[1-9])(?:[:.]?(?P<minute>[0-5]\d))?(?::[0-5]\d)?\ ?(?P<half>[ap])(?:m|\.m\b\.?)
          | (?P<hour24>[01]?\d|2[0-3]):(?P<minute24>[0-5]\d)(?::[0-5]\d)?(?=\ ?(?:{"|".join(_OFFSETS)})\b)
          | (?P<noon>noon|midnight)
        )(?:\ ?(?P<zone>{"|".join([*_OFFSETS, *_US_ZONES])}))?)
    | (?P<relative>(?:today|yesterday|tomorrow|tmrw)(?:\ {_PART_OF_DAY})?
        |toni(?:ght|te)|last\ night|this\ (?:morning|afternoon|evening))
    | (?:(?P<which>last|next|this)\ )?
        (?P<weekday>{"|".join(_WEEKDAYS)}|(?-i:Mon|Tues?|Wed|Thu(?:rs?)?|Fri|Sat|Sun))(?:\ {_PART_OF_DAY})?
    | (?P<month>{_MONTH})\.?\ (?P<day>[0-3]?\d){_ORDINAL}(?![:.,]\d{{2,3}}\b|\ ?[ap]m\b)(?:,?\ (?P<year>{_YEAR}))?
    | (?P<day_first>[0-3]?\d){_ORDINAL}\ (?:of\ )?(?P<month_after>{_MONTH})(?!\.?\ [0-3]?\d\b(?![:.]\d|\ ?[ap]m))
        (?:,?\ (?P<year_after>{_YEAR}))?
    | (?P<iso>{_YEAR}-[01]\d-[0-3]\d)
    | (?P<slashed>[0-3]?\d/[0-3]?\d(?:/(?:{_YEAR}|\d\d))?)
    )(?![\w/])""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
# Every expression holds one of these, and this search is several times faster than the one above.
_HINT = re.compile(
    r"\d(?:[/:-]\d|(?:st|nd|rd|th)? (?:of )?[jfmasond][aepuco][nbrylgptvc]| ?[ap]\.?m)| ago|day|toni|tomorrow|tmrw"
    r"|night|noon|morning|evening|(?:mon|tues?|wed|thur?s?|fri|sat|sun)\b|(?:ry|ch|il|ay|ne|ly|st|er|an|eb|ar|pr|un|ul"
    r"|ug|ep|pt|ct|ov|ec)\.? \d"
)
_BETWEEN_PARTS = re.compile(r",? (?:at |on |@ ?|- )?|\.,? ", re.IGNORECASE)
_LISTING = re.compile(r" ?[-&,] ?| (?:and|or|to|through|thru|until) ", re.IGNORECASE)
_LEADS_TO_DAY = re.compile(r"\b(?:on|by|until|till?|thru|through|since|from|of|for) $", re.IGNORECASE)
_LOOKS_AHEAD = re.compile(
    r"\b(?:will|until|till?|thru|through|expect\w*|forecast\w*|could|may|might|going to|to (?:be|hit|make|re\w+)"
    r"|join|come|coming|upcoming|starting|begins|starts|tomorrow|postponed|rescheduled)\b|['’]ll\b",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(r"\b(?:since|was|were|had|did|made|took|fell|hit|said|came|left|as of|\w{2,}[^e\W]ed)\b", re.I)
_SINCE = re.compile(r"\b(?:since|as of) $", re.IGNORECASE)
# "USA Today", "Black Friday".
_TITLE_BEFORE = re.compile(r"\b(?:usa|india|russia|black|cyber|good|happy|the) $", re.IGNORECASE)
_NEAR_CHARACTERS = 100
_SLASHED_WITHIN = timedelta(days=14)


@dataclass(frozen=True)
class TimeMention:
    start: int
    end: int
    # Naive. An hour's is in UTC; a day's is 00:00 of the date meant. None for want of a posting time.
    moment: datetime | None
    grain: Literal["hour", "day"]


def find_times(text: str, posted_at: datetime | None, zone: tzinfo | None = None) -> list[TimeMention]:
    """The text's time expressions, in order. `posted_at` is naive UTC.

    `zone` is the writer's. Without it, "today" is the date in UTC, and a clock time that names no zone gives its day.
    """
    if not _HINT.search(text.lower()):
        return []
    now = posted_at and (posted_at if posted_at.tzinfo else posted_at.replace(tzinfo=UTC))
    groups: list[list[re.Match[str]]] = []
    for part in _EXPRESSION.finditer(text):
        if not part.lastgroup or not _is_time(part, now):
            continue
        if groups and _continues(groups[-1], part):
            groups[-1].append(part)
        else:
            groups.append([part])
    mentions: list[TimeMention] = []
    for parts in groups:
        if mention := _mention(parts, now, zone):
            mentions.append(_in_order(mention, mentions[-1], parts[0]) if mentions else mention)
    return mentions


def _in_order(mention: TimeMention, previous: TimeMention, part: re.Match[str]) -> TimeMention:
    """In "Friday and Monday", Monday is the one after that Friday."""
    is_listed = part["weekday"] and not part["which"] and _LISTING.fullmatch(part.string, previous.end, mention.start)
    if not (is_listed and mention.end == part.end() and mention.moment and previous.moment and previous.grain == "day"):
        return mention
    return replace(mention, moment=previous.moment + (mention.moment - previous.moment) % timedelta(weeks=1))


def _kind(part: re.Match[str]) -> str:
    return next((kind for kind in ("ago", "clock", "relative", "weekday") if part[kind]), "date")


def _before(part: re.Match[str]) -> str:
    return part.string[max(0, part.start() - _NEAR_CHARACTERS) : part.start()]


def _is_time(part: re.Match[str], now: datetime | None) -> bool:
    """Rules out "24/7", "5 may die", "the Sun" and "USA Today"."""
    if part["slashed"]:
        if part["slashed"].count("/") == 2:
            return True
        first, second = map(int, part["slashed"].split("/"))
        is_fraction = (first < second <= 5) or (first, second) == (24, 7)
        if is_fraction or not now:
            return not is_fraction and bool(_LEADS_TO_DAY.search(_before(part)))
        day = _date(part, now.date())
        return day is not None and abs(day - now.date()) <= _SLASHED_WITHIN
    if month := part["month"] or part["month_after"]:
        return month not in ("may", "march", "mar")
    if part["weekday"] in ("Sat", "Sun") and part[0] == part["weekday"]:
        after = part.string[part.end() : part.end() + 3]
        return bool(_LEADS_TO_DAY.search(_before(part)) or re.search(r"\d|[ap]m $|[SD]T $", _before(part)[-3:] + after))
    return not ((part["relative"] or part["weekday"]) and _TITLE_BEFORE.search(_before(part)))


def _continues(parts: list[re.Match[str]], part: re.Match[str]) -> bool:
    """Whether a part adds to the expression before it: "Sunday, Aug 27 at 5pm"."""
    kinds = [*map(_kind, parts), _kind(part)]
    is_adjacent = _BETWEEN_PARTS.fullmatch(part.string, parts[-1].end(), part.start())
    return bool(is_adjacent) and "ago" not in kinds and len(set(kinds)) == len(kinds)


def _mention(parts: list[re.Match[str]], now: datetime | None, zone: tzinfo | None) -> TimeMention | None:
    by_kind = {_kind(part): part for part in parts}
    span = parts[0].start(), parts[-1].end()
    clock = by_kind.get("clock")
    if clock and clock["zone"]:
        name = clock["zone"].lower()
        zone = ZoneInfo(_US_ZONES[name]) if name in _US_ZONES else timezone(timedelta(hours=_OFFSETS[name]))
    local = now and now.astimezone(zone or UTC)
    if ago := by_kind.get("ago"):
        return TimeMention(*span, *_ago(ago, local))

    day = None
    if part := by_kind.get("date"):
        day = _date(part, local and local.date())
        if not day and local:
            return None
    elif local and (part := by_kind.get("relative")):
        ahead = next((days for words, days in _DAYS_AHEAD.items() if part[0].lower().startswith(words)), 0)
        day = local.date() + timedelta(days=ahead)
    elif local and (part := by_kind.get("weekday")):
        day = _weekday(part, local.date())
    elif local and clock:
        day = _day_of_clock(clock, local) if zone else local.date()

    if not (clock and zone):
        return TimeMention(*span, day and datetime.combine(day, time()), "day")
    if not day:
        return TimeMention(*span, None, "hour")
    moment = datetime.combine(day, time(), zone) + _time_of_day(clock)
    # "Tonight at 1am" is on the next date.
    if _time_of_day(clock) < timedelta(hours=6) and any(re.search("(?i)night|nite", p[0]) for p in parts):
        moment += timedelta(days=1)
    return TimeMention(*span, moment.astimezone(UTC).replace(tzinfo=None), "hour")


def _ago(part: re.Match[str], local: datetime | None) -> tuple[datetime | None, Literal["hour", "day"]]:
    count = int(part["count"]) if part["count"].isdigit() else _COUNTS.get(part["count"].lower(), 1)
    unit = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}[part["unit"][0].lower()]
    elapsed = timedelta(**{unit: count})
    if unit in ("days", "weeks"):
        return local and datetime.combine(local.date() - elapsed, time()), "day"
    return local and local.astimezone(UTC).replace(tzinfo=None) - elapsed, "hour"


def _time_of_day(clock: re.Match[str]) -> timedelta:
    if clock["noon"]:
        return timedelta(hours=12 if clock["noon"].lower() == "noon" else 24)
    if clock["hour24"]:
        return timedelta(hours=int(clock["hour24"]), minutes=int(clock["minute24"]))
    hour = int(clock["hour"]) % 12 + (12 if clock["half"].lower() == "p" else 0)
    return timedelta(hours=hour, minutes=int(clock["minute"] or 0))


def _direction(part: re.Match[str]) -> int:
    """1 where the sentence up to an expression looks ahead, -1 where it looks back, else 0."""
    sentence = re.split(r"[.!?]\s", _before(part))[-1]
    # In "will be closed Monday", the participle is no past tense.
    if _LOOKS_AHEAD.search(sentence) and not _SINCE.search(sentence):
        return 1
    return -1 if _LOOKS_BACK.search(sentence) else 0


def _day_of_clock(clock: re.Match[str], local: datetime) -> date:
    """A bare clock time is the nearest such, or the next after "until"."""
    hours_ahead = (datetime.combine(local.date(), time(), local.tzinfo) + _time_of_day(clock) - local).total_seconds()
    hours_ahead /= 3600
    earliest = -1 if _direction(clock) > 0 else -23 if _SINCE.search(_before(clock)) else -12
    return local.date() - timedelta(days=(hours_ahead - earliest) // 24)


def _weekday(part: re.Match[str], today: date) -> date:
    target = [day[:3] for day in _WEEKDAYS].index(part["weekday"][:3].lower())
    ahead = (target - today.weekday()) % 7
    which = (part["which"] or "").lower()
    if which in ("last", "next"):
        return today + timedelta(days=ahead - 7 if which == "last" else ahead or 7)
    direction = 1 if which else _direction(part)
    is_past = ahead and (direction < 0 or (direction == 0 and ahead > 3))
    return today + timedelta(days=ahead - 7 if is_past else ahead)


def _date(part: re.Match[str], today: date | None) -> date | None:
    """Of the dates that the words can mean, in any year or either order of day and month, the nearest to today."""
    if part["iso"]:
        year, month, day = map(int, part["iso"].split("-"))
        readings = [(month, day)]
    elif part["slashed"]:
        first, second, *rest = map(int, part["slashed"].split("/"))
        year = (rest[0] + 2000 if rest[0] < 100 else rest[0]) if rest else None
        readings = [(first, second), (second, first)]
    else:
        month = _MONTHS.index((part["month"] or part["month_after"])[:3].lower()) + 1
        year = int(part["year"] or part["year_after"] or 0)
        readings = [(month, int(part["day"] or part["day_first"]))]
    dates = set()
    nearby_years = range(today.year - 1, today.year + 2) if today else ()
    for possible_year in [year] if year else nearby_years:
        for month, day in readings:
            with suppress(ValueError):
                dates.add(date(possible_year, month, day))
    if not today:
        return dates.pop() if len(dates) == 1 else None
    return min(sorted(dates), key=lambda day: abs(day - today), default=None)
