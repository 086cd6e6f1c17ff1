"""Opens each record of a file down to its posts: a platform's, or plain records that go by the usual names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..platforms import PLATFORMS
from ..platforms.post import NO_POST, Entries, LeftOut, Post, Record, at
from ..scan.columns import Fields, name_key
from ..scan.item import BROKEN_JSON, Item, held_list

# Keys under which APIs and scripts hold a list of posts, or one.
_ENVELOPES = ("data", "statuses", "features", "results", "tweets", "posts", "feed", "records", "items", "tweet")
_MAX_DEPTH = 200


@dataclass(slots=True)
class Entry:
    # The innermost record that gave it, which never holds another post.
    item: Item
    # None where the item has a fault.
    content: Post | LeftOut | Record | None


class Opener:
    def __init__(self, fields: Fields) -> None:
        self._chosen_text = fields.chosen.get("text")
        self._text_keys = {name_key(name) for name in fields.names("text")}

    def entries(self, item: Item, depth: int = 0) -> Iterator[Entry]:
        try:
            inner = None if item.fault else self._inside(item.value)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            item.fault, inner = f"the record is not in its platform's usual form ({error!r})"[:200], None
        if inner is None and not item.fault and not isinstance(item.value, dict):
            item.fault = BROKEN_JSON
        if depth > _MAX_DEPTH:
            item.fault = f"the record is nested over {_MAX_DEPTH} deep"
        if item.fault or inner is None:
            yield Entry(item, None if item.fault else item.value)
            return
        for part in inner:
            if isinstance(part, Post) and not (isinstance(part.text, str) and part.text.strip()):
                yield Entry(item, LeftOut.NO_POST)  # a picture, or what a moderator left
            elif isinstance(part, Post | LeftOut):
                yield Entry(item if len(inner) == 1 else Item(item.line, part), part)
            else:
                yield from self.entries(Item(item.line, part), depth + 1)

    def _inside(self, value: Any) -> Entries | None:
        if isinstance(value, list):
            return value or NO_POST
        if not isinstance(value, dict):
            return None
        # Whoever names the text's column has the file read as a plain one.
        if self._chosen_text and (at(value, self._chosen_text) is not None or self._has_text(value, only_chosen=True)):
            return None
        for platform in PLATFORMS:
            if (found := platform.read(value)) is not None:
                return found
        if value.get("type") == "Feature" and isinstance(value.get("properties"), dict):
            return [{"id": value.get("id")} | value["properties"] | {"geometry": value.get("geometry")}]
        if self._has_text(value):
            return None
        held = next((value[key] for key in _ENVELOPES if isinstance(value.get(key), list | dict)), None)
        if held is not None:
            return [held]
        return held_list(value) if "id" not in value else None

    def _has_text(self, record: Record, only_chosen: bool = False) -> bool:
        keys = {name_key(self._chosen_text or "")} if only_chosen else self._text_keys
        return any(isinstance(value, str) and name_key(key) in keys for key, value in record.items())
