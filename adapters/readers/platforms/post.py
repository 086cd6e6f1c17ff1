"""What a platform makes of a record."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Post:
    platform: str
    # Unique across platforms and channels. It holds a colon, which no id of Twitter's does.
    id: str
    # Plain, with no markup or entities.
    text: str
    # In any spelling that a sheet may have.
    time: Any
    url: str | None = None
    author: str | None = None
    is_repost: bool = False
    latitude: Any = None
    longitude: Any = None
    place: str | None = None


class LeftOut(Enum):
    NO_POST = "not a post"
    PRIVATE = "direct or followers-only"


Entries = Sequence[Post | LeftOut | Any]
NO_POST, PRIVATE = (LeftOut.NO_POST,), (LeftOut.PRIVATE,)


def at(record: Any, path: str) -> Any:
    """The value at a dotted path, or in a flattened column of that name. None where there is none."""
    if isinstance(record, dict) and path in record:
        return record[path]
    for key in path.split("."):
        record = record.get(key) if isinstance(record, dict) else None
    return record


def titled(title: str | None, body: str | None) -> str:
    title, body = (title or "").strip(), (body or "").strip()
    return body if body.startswith(title.rstrip(".… ")) and body else f"{title}\n{body}".strip()
