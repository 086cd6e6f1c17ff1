"""The records of a small file, under our fields' names, with an account of those that cannot be used."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...data_contracts.errors import InputError, Refusals
from .reading import Rejection, RowError, Tally
from .scan.columns import Fields
from .scan.files import no_rows
from .scan.item import BROKEN_JSON, EMPTY_ROW, HALF_CHARACTER, NO_VALUE, Item, held_list
from .scan.scanning import scan

MAX_FILE_MEGABYTES = 500


@dataclass(frozen=True)
class Record:
    file: str
    line: int
    raw: str
    values: Mapping[str, Any]

    def text(self, name: str) -> str | None:
        """A field on one line, with plain spaces and whole accented letters; None where it is empty."""
        value = self.values.get(name)
        if isinstance(value, list | dict):
            raise RowError(f"{name} holds a list or an object, where text should be")
        words = whole_characters("" if value is None else str(value)).replace("\0", "").split()
        text = unicodedata.normalize("NFC", " ".join(words))
        return None if text.casefold() in NO_VALUE else text


def whole_characters(text: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise RowError(HALF_CHARACTER)
    return text


# Given a file and its columns' values, raises `InputError` where they leave its meaning open.
Inspection = Callable[[Path, Fields, Mapping[str, Sequence[Any]]], None]
# Gives the rows of a JSON object that is in a form of its own, and None for any other.
Unwrapping = Callable[[dict[str, Any]], list[Any] | None]


def read_records(
    paths: Sequence[Path],
    fields: Fields,
    use: Callable[[Record, Tally], None],
    inspect: Inspection | None = None,
    unwrap: Unwrapping = held_list,
) -> Tally:
    """Hand each row that is not empty to `use`, which counts it in the tally or raises `RowError`."""
    tally = Tally()
    with Refusals() as refusals:
        for path in paths:
            with refusals.noted():
                for item, values in _named(path, list(_items(path, fields, unwrap)), fields, inspect):
                    try:
                        if item.fault:
                            raise RowError(item.fault)
                        use(Record(path.name, item.line, item.raw, values), tally)
                    except RowError as error:
                        tally.rejections.append(Rejection(path.name, item.line, str(error), item.raw))
    if tally == Tally():
        raise no_rows(paths[0])
    return tally


def _named(
    path: Path, items: list[Item], fields: Fields, inspect: Inspection | None
) -> Iterator[tuple[Item, dict[str, Any]]]:
    columns = dict[str, list[Any]]()
    for item in items:
        for name, value in () if item.fault else item.value.items():
            columns.setdefault(name, []).append(value)
    if columns:
        fields.check(path, list(columns))
        if inspect:
            inspect(path, fields, columns)
    matches: dict[tuple[str, ...], dict[str, str]] = {}
    for item in items:
        keys = () if item.fault else tuple(item.value)
        if keys not in matches:
            matches[keys] = {name: keys[found[0]] for name, found in fields.match(keys).items()}
        yield item, {name: item.value[key] for name, key in matches[keys].items()}


def _items(path: Path, fields: Fields, unwrap: Unwrapping) -> Iterator[Item]:
    scanned, size = scan(path, fields), 0
    for item in scanned.items():
        if (size := size + len(item.raw)) > MAX_FILE_MEGABYTES * 10**6:
            raise InputError(f"{path}: the file holds over {MAX_FILE_MEGABYTES} MB. Split it into several.")
        is_wrapper = (
            scanned.format == "json_document" and isinstance(item.value, dict) and fields.missing([*item.value])
        )
        held = unwrap(item.value) or held_list(item.value) if is_wrapper else None
        for one in (Item(number, value) for number, value in enumerate(held, 1)) if held else [item]:
            if one.fault != EMPTY_ROW:
                yield one if one.fault or isinstance(one.value, dict) else Item(one.line, None, one.raw, BROKEN_JSON)
