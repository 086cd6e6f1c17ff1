"""Masks the text in a query's rows, at any depth, and leaves what identifies a row."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from ...models.masking import USER, masked

# Columns that hold no words of a post, though they may look like a phone number or a handle.
_KEPT_COLUMN = re.compile(
    r"(.*_)?(id|url|file|folder|key|hash|revision)s?|experiment|corpus|source|model|model_name|encoder|settings", re.I
)
# A pseudonym, a hash or a run's id, whatever its column is called.
_KEPT_VALUE = re.compile(r"u?[0-9a-f]{16,}|run-[\w-]+")
_ACCOUNT_KEY = r"user|account|handle|(?:\w*_)?(?:screen_?name|user_?name|user_id(?:_str)?|author_id)|user_mentions"
_ACCOUNT_IN_BROKEN_JSON = re.compile(rf'("(?:{_ACCOUNT_KEY})": ?")[^"]*', re.I)


def masked_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    for row in rows:
        yield tuple(masked_value(column, value) for column, value in zip(columns, row, strict=True))


@lru_cache(maxsize=1024)
def _is_kept(column: str) -> bool:
    return bool(_KEPT_COLUMN.fullmatch(column))


def masked_value(column: str, value: Any) -> Any:
    match value:
        case str():
            return value if _is_kept(column) else _masked_text(value)
        case list() | tuple():
            return type(value)(masked_value(column, item) for item in value)
        case dict():
            return {masked_value("", key): masked_value(str(key), item) for key, item in value.items()}
        case _:
            return value


@lru_cache(maxsize=4096)
def _masked_text(text: str) -> str:
    if _KEPT_VALUE.fullmatch(text):
        return text
    if not text.lstrip().startswith(("{", "[")):
        return masked(text)
    # JSON, such as a rejected row, hides text behind escapes and names accounts without an @.
    try:
        parsed = json.loads(text)
        hidden = _masked_json(parsed)
        return text if hidden == parsed else json.dumps(hidden, ensure_ascii=False).encode().decode()
    except (ValueError, RecursionError):
        return masked(_ACCOUNT_IN_BROKEN_JSON.sub(rf"\1{USER}", text))


def _masked_json(value: Any) -> Any:
    match value:
        case str():
            return _masked_text(value)
        case list():
            return [_masked_json(item) for item in value]
        case dict():
            return {
                key: USER if item and re.fullmatch(_ACCOUNT_KEY, key, re.I) else _masked_json(item)
                for key, item in value.items()
            }
        case _:
            return value
