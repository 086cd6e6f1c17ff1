"""Mastodon: the API's statuses, its streams' events, and an archive's outbox of ActivityPub activities."""

from ..markup import html_text
from ..scan.json_values import decoded_again
from .post import NO_POST, PRIVATE, Entries, Post, Record, at, titled

_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}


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
    return _note(record) if "attributedTo" in record and "content" in record else None


def _status(record: Record) -> Entries:
    is_boost = isinstance(record.get("reblog"), dict) and bool(record["reblog"])
    status = record["reblog"] if is_boost else record
    if {record["visibility"], status.get("visibility")} & {"direct", "private", "limited"}:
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
