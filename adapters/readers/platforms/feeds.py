"""The entries of RSS and Atom feeds, as feedparser gives them."""

import calendar
import hashlib
import re
from urllib.parse import urlsplit

from ..markup import html_text
from ..scan.feeds import FEED_KEY
from .post import Entries, Post, Record, at, titled

_LONGEST_ID = 180


def read(record: Record) -> Entries | None:
    if FEED_KEY not in record:
        return None
    bodies = [_plain(part) for part in (*record.get("content", ()), record.get("summary_detail")) if part]
    text = titled(_plain(record.get("title_detail")), max(bodies, key=len, default=""))
    key = next((key for key in ("published", "updated", "created") if record.get(key)), "")
    parsed = record.get(f"{key}_parsed")
    time = calendar.timegm(parsed) if parsed else record.get(key)
    is_point = at(record, "where.type") == "Point"
    longitude, latitude = record["where"]["coordinates"][:2] if is_point else (None, None)
    source = urlsplit(record[FEED_KEY]).hostname or record[FEED_KEY]
    identity = _identity(source, record.get("id") or f"{record.get('link', '')} {time} {record.get('title', text)}")
    author = f"{source} {record.get('author', '')}".strip() or None
    place = record.get("cap_areadesc") or record.get("georss_featurename")
    return [Post("feed", identity, text, time, record.get("link"), author, False, latitude, longitude, place)]


def _plain(part: Record | None) -> str:
    if not part:
        return ""
    return html_text(part["value"]) if "html" in part["type"] else part["value"]


def _identity(source: str, guid: str) -> str:
    """An address or a tag is unique already, and any other id only within its feed."""
    named = guid if re.match(r"(https?|tag|urn):", guid) else f"feed:{source}:{guid}"
    if len(named.encode()) > _LONGEST_ID or " " in guid:
        return f"feed:{hashlib.sha256(named.encode()).hexdigest()[:24]}"
    return named
