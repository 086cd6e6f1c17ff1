"""Bluesky: post views, the pages of searches, feeds and threads, a repository's records, and Jetstream."""

from .post import NO_POST, Entries, Post, Record, at

_POSTS = "app.bsky.feed.post"


def read(record: Record) -> Entries | None:
    if "did" in record and "kind" in record:
        commit = record.get("commit") or {}
        if commit.get("collection") != _POSTS or commit.get("operation") == "delete":
            return NO_POST
        return [_post({"uri": f"at://{record['did']}/{_POSTS}/{commit['rkey']}", "record": commit["record"]})]
    if _is_own(record.get("uri")):
        return [_post(record)] if f"/{_POSTS}/" in record["uri"] and _text(record) is not None else NO_POST
    if _is_own(at(record, "post.uri")):
        reason = at(record, "reason.$type") or at(record, "reason.py_type") or ""
        around = [record["parent"]] if record.get("parent") else []
        return [_post(record["post"], reason.endswith("Repost")), *around, *(record.get("replies") or ())]
    if isinstance(thread := record.get("thread"), dict) and "post" in thread:
        return [thread]
    return None


def _is_own(uri: object) -> bool:
    return isinstance(uri, str) and uri.startswith("at://")


def _text(view: Record) -> str | None:
    return next((text for path in ("record.text", "value.text", "text") if (text := at(view, path)) is not None), None)


def _post(view: Record, is_repost: bool = False) -> Post:
    account, _, key = view["uri"].removeprefix("at://").split("/")
    # The Python client saves its fields in snake case.
    times = ("record.createdAt", "record.created_at", "value.createdAt", "createdAt", "created_at", "indexedAt")
    time = next(filter(None, (at(view, path) for path in times)), view.get("indexed_at"))
    url = f"https://bsky.app/profile/{account}/post/{key}"
    return Post("bluesky", view["uri"], _text(view) or "", time, url, account, is_repost)
