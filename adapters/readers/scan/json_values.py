"""JSON as lines, as documents of any size, and as a stream of server-sent events."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from ....data_contracts.errors import InputError
from .files import SCRIPT_OPENING, head, open_text
from .grids import bounded_lines
from .item import BROKEN_JSON, Item

MAX_VALUE_MEGABYTES = 32
JSON_ENDS_EARLY = "the JSON ends too early"
MONGO_WRAPPER = re.compile(r'\{\s*"\$(numberLong|numberInt|numberDouble|numberDecimal|date)"')
_MAX_VALUE = MAX_VALUE_MEGABYTES * 10**6
_MAX_OPENED_DEPTH = 8
_HALF_A_WORD = re.compile(r"[\w.+\\-]{0,12}\s*")
_SPACE = re.compile(r"[\s\ufeff]*")


def _unwrapped(value: dict[str, Any]) -> Any:
    """mongoexport writes a number as {"$numberLong": "9014"}."""
    key = next(iter(value), "")
    return value[key] if len(value) == 1 and key.startswith(("$number", "$date", "$oid")) else value


_PLAIN = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_MONGO = json.JSONDecoder(parse_constant=lambda _: None, strict=False, object_hook=_unwrapped)


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank. Bytes in another encoding cost their own line alone."""
    with open_text(path, "surrogateescape") as text:
        for number, line in enumerate(bounded_lines(text, _MAX_VALUE), 1):
            if not line.isspace():
                yield number, line.rstrip("\n")


def parsed_line(number: int, line: str) -> Item:
    if len(line) > _MAX_VALUE:
        return Item(number, None, line, f"the line holds over {MAX_VALUE_MEGABYTES} MB")
    if not line.isascii() and re.search("[\udc80-\udcff]", line):
        return Item(number, None, line, "the line is not UTF-8 text: save the file as UTF-8")
    try:
        value = (_MONGO if MONGO_WRAPPER.search(line) else _PLAIN).decode(line.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return Item(number, None, line, BROKEN_JSON)
    return Item(number, decoded_again(value), line)


def decoded_again(value: Any) -> Any:
    """Scripts that dump a response's text, and not its object, encode it twice."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        return parsed_line(0, value).value or value
    return value


def stream_events(path: Path) -> Iterator[Item]:
    """In the form that a WebSocket gives the same events."""
    event = "update"
    for number, line in numbered_lines(path):
        name, _, content = line.partition(":")
        if name == "event":
            event = content.strip()
        elif name == "data":
            yield Item(number, {"event": event, "payload": content.strip()}, line)
        elif name not in ("", "id", "retry"):
            yield Item(number, None, line, "not a line of an event stream")


def document_items(path: Path) -> Iterator[Item]:
    """The items of each array in a file, the rows of each table that pandas wrote, and any other value whole."""
    start = head(path)
    with open_text(path) as text:
        opening = SCRIPT_OPENING.match(start)
        text.read(opening.end() if opening else 0)
        document = _Document(path, text, _MONGO if MONGO_WRAPPER.search(start) else _PLAIN)
        values = (row for value in document.values() for row in _rows(decoded_again(value)))
        yield from (Item(number, value) for number, value in enumerate(values, 1))


def _rows(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [decoded_again(item) for item in value]
    if not isinstance(value, dict) or not value:
        return [value]
    if value.keys() - {"index"} == {"columns", "data"} and all(isinstance(row, list) for row in value["data"]):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    parts = list(value.values())
    if all(isinstance(part, dict) and part for part in parts):
        if all(key.isdigit() for key in value):
            return parts
        if all(part.keys() == parts[0].keys() for part in parts) and all(key.isdigit() for key in parts[0]):
            return [{name: column[key] for name, column in value.items()} for key in parts[0]]
    is_by_column = all(isinstance(part, list) and len(part) == len(parts[0]) > 0 for part in parts)
    if is_by_column and any(isinstance(part[0], str) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return [value]


class _Document:
    """Gives a value that is too large to hold as many small ones of the same shape, each with one item of its list."""

    def __init__(self, path: Path, text: IO[str], decoder: json.JSONDecoder) -> None:
        self._path, self._text, self._decoder = path, text, decoder
        self._buffer, self._at, self._lines_before, self._is_all_read = "", 0, 0, False

    def values(self) -> Iterator[Any]:
        while opening := self._peek():
            if opening == "[":
                yield from self._opened(lambda value: value, 0)
            elif opening == ";":
                self._at += 1
            else:
                yield from self._pieces(lambda value: value, 0)

    def _pieces(self, wrap: Callable[[Any], Any], depth: int) -> Iterator[Any]:
        yield from map(wrap, whole) if (whole := self._whole()) else self._opened(wrap, depth)

    def _opened(self, wrap: Callable[[Any], Any], depth: int) -> Iterator[Any]:
        if depth > _MAX_OPENED_DEPTH or self._peek() not in ("[", "{"):
            raise self._too_large()
        if self._take("[{") == "[":
            for _ in self._members("]"):
                yield from self._pieces(lambda item: wrap([item]), depth + 1)
            return
        start, small, has_large = self._at, dict[str, Any](), False
        size = 0
        for _ in self._members("}"):
            start = self._at
            [key] = self._whole() or [None]
            self._take(":")
            if whole := self._whole():
                small[str(key)], size = whole[0], size + max(0, self._at - start)
            else:
                has_large = True
                yield from self._opened(lambda part, key=key: wrap(small | {key: part}), depth + 1)
            if size > _MAX_VALUE:
                raise self._too_large()
        if not has_large:
            yield wrap(small)

    def _members(self, closing: str) -> Iterator[None]:
        if self._peek() == closing:
            self._take(closing)
            return
        yield
        while self._take("," + closing) == ",":
            yield

    def _whole(self) -> list[Any]:
        """The next value in a list, which is empty where it does not end within the buffer."""
        self._peek()
        try:
            value, self._at = self._decoder.raw_decode(self._buffer, self._at)
        except RecursionError as error:
            raise InputError(f"{self._path}: the JSON is nested too deeply. Give plain objects.") from error
        except ValueError as error:
            at, cause = getattr(error, "pos", self._at), getattr(error, "msg", "a number is too long")
            is_cut = cause.startswith("Unterminated") or _HALF_A_WORD.fullmatch(self._buffer, at)
            if is_cut and not self._is_all_read:
                return []
            raise self._broken(at, JSON_ENDS_EARLY if is_cut else cause) from error
        return [value]

    def _take(self, allowed: str) -> str:
        if not (found := self._peek()) or found not in allowed:
            raise self._broken(self._at, f"expecting {' or '.join(allowed)}" if found else JSON_ENDS_EARLY)
        self._at += 1
        return found

    def _peek(self) -> str:
        while True:
            if not self._is_all_read and len(self._buffer) - self._at < _MAX_VALUE:
                self._lines_before += self._buffer.count("\n", 0, self._at)
                more = self._text.read(_MAX_VALUE + _MAX_VALUE // 2 - len(self._buffer) + self._at)
                self._buffer, self._at, self._is_all_read = self._buffer[self._at :] + more, 0, not more
                continue
            space = _SPACE.match(self._buffer, self._at)
            if not space or space.end() == self._at:
                return self._buffer[self._at : self._at + 1]
            self._at = space.end()

    def _broken(self, at: int, cause: str) -> InputError:
        line = self._lines_before + self._buffer.count("\n", 0, at) + 1
        return InputError(f"{self._path}, line {line}: the JSON is broken ({cause}). Correct it.")

    def _too_large(self) -> InputError:
        return InputError(
            f"{self._path}: one JSON value holds over {MAX_VALUE_MEGABYTES} MB, which is the limit. Save the rows as"
            ' an array or one on each line; in pandas, with orient="records".'
        )
