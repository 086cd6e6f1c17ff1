"""What a file's first records show: whether they are plain, and what columns of unusual names hold."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from ....data_contracts.errors import InputError
from ..platforms.post import LeftOut, Record
from ..scan.columns import Fields, name_key
from ..scan.files import head
from ..scan.item import NO_VALUE
from ..scan.scanning import Scan, scan
from .entries import Opener

# Keys other than the API's are looked for in so many records.
SAMPLE_RECORDS = 2_000
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -][A-Za-z]{3,9}[ ,-]+\d{2,4}"
    r"|([A-Za-z]{3,9},? ){1,2}\d\d?\b.*\d{4}).{0,45}"
)
_COUNTED_TIME = re.compile(r"1\d{9}(\d{3})?(\.\d+)?|[45]\d{4}(\.\d+)?")
_DAY_ALONE = re.compile(r"[^:]{1,9}|[^:]*\D[^:]*|.*[ T]00:00(:00(\.0+)?)?")
_CLOCK = re.compile(r"(1899-12-3[01] )?\d\d?:\d\d(:\d\d(\.\d+)?)? ?([AaPp]\.?[Mm]\.?)?")
_PAIR = re.compile(r"(?i)(point ?|c)?[(\[]? ?-?\d{1,3}\.\d+[,;| ]+-?\d{1,3}\.\d+ ?[)\]]?")
_NOT_THE_POSTS = re.compile(
    r"user|author|account|profile|joined|birth|duration|length|search|query|cent(re|er)|geocode"
)
_BARE_ID = re.compile(r"""[\s"'\[\],]*(x?\d{9,20}|\S*/status(es)?/\d+\S*)\b""")


@dataclass(frozen=True)
class Survey:
    scan: Scan
    fields: Fields
    # The plain records' keys, and those records.
    header: list[str]
    sample: list[Record]
    # Whether every record is one plain post, as it stands.
    is_plain: bool
    # Columns that hold dates, in a file that has no column of a usual name for the time.
    other_times: list[str]


def survey(path: Path, fields: Fields) -> Survey:
    try:
        return _surveyed(scan(path, fields), fields)
    except InputError as error:
        if "no column for text" in str(error) and _lists_ids(path):
            raise InputError(
                f"{path}: the file lists posts' ids, with no texts. It must be hydrated first, which X's API no"
                " longer does for free: ask its publisher for the texts, or name their column in `columns`."
            ) from error
        raise


def _lists_ids(path: Path) -> bool:
    if path.suffix.lower() in (".parquet", ".xlsx", ".xlsm", ".xls", ".ods"):
        return False
    lines = head(path)[:10_000].splitlines()[:50]
    has_words = any(re.search(r"[^\W\d]+ [^\W\d]+ [^\W\d]+", line) for line in lines[1:])
    return not has_words and 2 * sum(bool(_BARE_ID.search(line)) for line in lines) >= len(lines) > 0


def _surveyed(scanned: Scan, fields: Fields) -> Survey:
    opener = Opener(fields)
    opened = ((item, entry) for item in scanned.items() for entry in opener.entries(item))
    first = list(islice(opened, SAMPLE_RECORDS))
    sample = [entry.content for _, entry in first if isinstance(entry.content, dict)]
    has_posts = any(entry.content is not None and not isinstance(entry.content, dict | LeftOut) for _, entry in first)
    is_plain = not has_posts and all(entry.item is item for item, entry in first)
    keys = list(dict.fromkeys(key for record in sample for key in record))
    nested = [name for name in fields.chosen.values() if name.split(".")[0] in keys and name not in keys]
    header = [*(scanned.header.names if scanned.header else keys), *nested]
    is_numbers = bool(first) and all(isinstance(entry.item.value, int | str) for _, entry in first)
    if (sample and not has_posts and not scanned.header) or is_numbers:
        fields.check(scanned.path, header or ["(none)"])
    found = fields.match(keys)
    taken = {keys[at] for positions in found.values() for at in positions}
    others = {
        key: _filled(sample, key) for key in keys if key not in taken and not _NOT_THE_POSTS.search(name_key(key))
    }

    def holding(fits: Callable[[str], object]) -> list[str]:
        return [key for key, values in others.items() if _mostly(values, fits)]

    if "posted_at" in found and "clock" not in {*found, *fields.chosen}:
        days = _filled(sample, keys[found["posted_at"][0]])
        if _mostly(days, _DAY_ALONE.fullmatch) and (clocks := holding(_CLOCK.fullmatch)):
            fields = _adopting(scanned.path, fields, "clock", clocks)
    if not {"latitude", "lon_lat", "lat_lon", "point"} & found.keys() and (points := holding(_PAIR.fullmatch)):
        fields = replace(fields, usual={**fields.usual, "point": tuple(points[:1])})
    counted = [key for key in holding(_COUNTED_TIME.fullmatch) if re.search("time|date|creat|^ts$", name_key(key))]
    other_times = [] if "posted_at" in {*found, *fields.chosen} else holding(_DATE.fullmatch) + counted
    return Survey(scanned, fields, header, sample, is_plain and bool(sample), other_times)


def _adopting(path: Path, fields: Fields, name: str, columns: Sequence[str]) -> Fields:
    if len(columns) > 1:
        raise InputError(
            f"{path}: the date has no time of day, and {' and '.join(columns)} each hold one. Choose with"
            f' columns = {{ {name} = "{columns[0]}" }}.'
        )
    return replace(fields, usual={**fields.usual, name: tuple(columns)})


def _filled(sample: Sequence[Record], key: str) -> list[str]:
    values: list[Any] = [record.get(key) for record in sample[:200]]
    texts = (str(value).strip() for value in values if value is not None and not isinstance(value, dict))
    return [text[:100] for text in texts if text.lower() not in NO_VALUE]


def _mostly(values: Sequence[str], fits: Callable[[str], object]) -> bool:
    return bool(values) and sum(bool(fits(value)) for value in values) >= 0.8 * len(values)
