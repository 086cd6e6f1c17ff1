"""Reddit: dumps, the API's listings and threads, and the sheets that people make with PRAW."""

import html
import re
from functools import lru_cache
from typing import Any

from ..markup import markdown_text
from ..scan.columns import name_key
from .post import NO_POST, PRIVATE, Entries, Post, Record, at, titled

_GONE = re.compile(r"\[ ?(deleted|removed)( by \w+)? ?\]|nan|", re.IGNORECASE)
_SIGNS = {"subreddit", "selftext", "upvoteratio", "linkid"}
_NAMES = {
    "id": ("commentid", "id", "postid", "submissionid"),
    "title": ("title", "posttitle"),
    "body": ("selftext", "body", "commentbody", "text", "posttext", "postbody", "content", "comment"),
    "time": ("createdutc", "created", "createdon", "createdat", "timestamp", "datetime", "date", "postedat", "time"),
    "link": ("permalink", "fulllink", "posturl", "url"),
    "author": ("author", "username"),
}


def read(record: Record) -> Entries | None:
    if "kind" in record and isinstance(data := record.get("data"), dict):
        match record["kind"]:
            case "Listing":
                return data["children"] or NO_POST
            case "t1" | "t3":
                return [data, *filter(None, [data.get("replies")])]
            case "t4":
                return PRIVATE
            case "more" | "t2" | "t5":
                return NO_POST
    columns, has_sign = _columns(tuple(record))
    if not {"title", "body"} & columns.keys() or "id" not in columns:
        return None
    values = {name: record[column] for name, column in columns.items()}
    link, key = str(values.get("link") or ""), re.sub(r"^t[13]_", "", str(values["id"] or ""))
    is_own_link = bool(re.search(r"(^|reddit\.com)/r/\w+/comments/", link)) and f"/{key}" in link
    if not key or not (has_sign or is_own_link):
        return None
    kind = "post" if "title" in columns and name_key(columns["id"]) != "commentid" else "comment"
    kind = "comment" if not values.get("title") and record.get("parent_id") else kind
    original = (at(record, "crosspost_parent_list") or [None])[0]
    body = original.get("selftext") if isinstance(original, dict) else values.get("body") or record.get("body")
    text = titled(_stated(values.get("title")) if kind == "post" else "", markdown_text(_stated(body)))
    url = f"https://www.reddit.com{link[link.index('/r/') :]}" if is_own_link else _short_link(kind, key, record)
    author = _stated(values.get("author")) or None
    return [Post("reddit", f"reddit:{kind}:{key}", text, values.get("time"), url, author, isinstance(original, dict))]


@lru_cache(maxsize=1024)
def _columns(keys: tuple[str, ...]) -> tuple[dict[str, str], bool]:
    spelled = {name_key(key): key for key in keys}
    found = {name: [spelled[one] for one in usual if one in spelled] for name, usual in _NAMES.items()}
    has_sign = bool(_SIGNS & spelled.keys()) or (
        "score" in spelled and bool({"numcomments", "createdutc"} & {*spelled})
    )
    return {name: columns[0] for name, columns in found.items() if columns}, has_sign


def _stated(value: Any) -> str:
    text = html.unescape("" if value is None else str(value)).replace("\u200b", "").strip()
    return "" if _GONE.fullmatch(text) else text


def _short_link(kind: str, key: str, record: Record) -> str | None:
    if kind == "post":
        return f"https://www.reddit.com/comments/{key}"
    thread = str(record.get("link_id") or "").removeprefix("t3_")
    return f"https://www.reddit.com/comments/{thread}/_/{key}" if thread else None
