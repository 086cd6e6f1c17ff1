"""Mastodon: the API's statuses, its streams' events, and an archive's outbox of ActivityPub activities."""

import re
from functools import lru_cache

from ..markup import html_text
from ..scan.columns import name_key
from ..scan.json_values import decoded_again
from .post import NO_POST, PRIVATE, Entries, Post, Record, at, titled

_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}
_NOT_FOR_ALL = {"direct", "private", "limited"}
_STATUS_ADDRESS = re.compile(r"https?://[^/]+/(@[^/]+|(ap/)?users/[^/]+/statuses)/\d+")


def read(record: Record) -> Entries | None:
    if "event" in record and "payload" in record:
        return [decoded_again(record["payload"])] if record["event"] in ("update", "status.update") else NO_POST
    if "visibility" in record and "content" in record and ("uri" in record or "account" in record):
        return _status(record)
    if "orderedItems" in record:
        return record["orderedItems"] or NO_POST
    if "actor" in record and "object" in record:
        is_post = record.get("type") in ("Create", "Update") and isinstance(record["object"], dict)
        return _note({"to": record.get("to"), "cc": record.get("cc")} | record["object"]) if is_post else NO_POST
    return _note(record) if "attributedTo" in record and "content" in record else _cut_down_status(record)


def _cut_down_status(record: Record) -> Entries | None:
    """A script's choice of fields goes on as a plain record, which keeps any columns that were added to it."""
    columns = _columns(tuple(record))
    if "content" not in columns:
        return None
    values = {name: str(record[column]).strip() for name, column in columns.items()}
    if not any(_STATUS_ADDRESS.fullmatch(values.get(name, "")) for name in ("url", "uri")):
        return None
    if values.get("visibility", "").lower() in _NOT_FOR_ALL:
        return PRIVATE
    plain = {key: value for key, value in record.items() if key != columns.get("visibility")}
    if values["content"].startswith("<p"):
        plain[columns["content"]] = html_text(values["content"])
    # Giving a new record also keeps the file from being read by column, which would not see who a post is for.
    return None if plain == record else [plain]


@lru_cache(maxsize=1024)
def _columns(keys: tuple[str, ...]) -> dict[str, str]:
    return {name_key(key): key for key in keys if name_key(key) in ("content", "url", "uri", "visibility")}


def _status(record: Record) -> Entries:
    is_boost = isinstance(record.get("reblog"), dict) and bool(record["reblog"])
    status = record["reblog"] if is_boost else record
    if {record["visibility"], status.get("visibility")} & _NOT_FOR_ALL:
        return PRIVATE
    # A status's id is its id on the server that was asked. On its home server, that is also the end of its address.
    uri = str(status.get("uri") or "")
    identity = uri if uri.endswith(f"/{status['id']}") else f"mastodon:{status['id']}"
    text = titled(status.get("spoiler_text"), html_text(status["content"] or ""))
    author = at(status, "account.uri") or at(status, "account.url") or at(status, "account.acct")
    return [Post("mastodon", identity, text, status.get("created_at"), status.get("url") or uri, author, is_boost)]


def _note(note: Record) -> Entries:
    audience = [note.get(key) or [] for key in ("to", "cc")]
    if not any(_PUBLIC.intersection([some] if isinstance(some, str) else some) for some in audience):
        return PRIVATE
    title = html_text(note.get("name") or note.get("summary") or "")
    text = titled(title, html_text(note.get("content") or ""))
    url = note["url"] if isinstance(note.get("url"), str) else note["id"]
    return [Post("mastodon", note["id"], text, note.get("published"), url, note.get("attributedTo"))]
