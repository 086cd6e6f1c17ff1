"""RSS and Atom, within limits."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ....data_contracts.errors import InputError
from .files import open_bytes, unreadable
from .item import Item

MAX_FEED_MEGABYTES = 50
MAX_FEED_ELEMENTS = 1_000_000
FEED_ENDS_EARLY = "the feed ends too early"
# Each entry's record has the feed's own id or address under this key.
FEED_KEY = "feed_source"


def feed_items(path: Path) -> Iterator[Item]:
    try:
        with open_bytes(path) as file:
            feed = parsed_feed(file.read(MAX_FEED_MEGABYTES * 10**6 + 1), str(path))
    except OSError as error:
        raise unreadable(path, error) from error
    source = feed.feed.get("link") or feed.feed.get("id") or feed.feed.get("title") or ""
    return (Item(number, {**entry, FEED_KEY: source}) for number, entry in enumerate(feed.entries, 1))


def parsed_feed(content: bytes, name: str) -> Any:
    import feedparser

    markup = content.replace(b"\0", b"")
    if len(content) > MAX_FEED_MEGABYTES * 10**6 or markup.count(b"<") > 2 * MAX_FEED_ELEMENTS:
        raise InputError(
            f"{name}: the feed holds over {MAX_FEED_MEGABYTES} MB or {MAX_FEED_ELEMENTS:,} elements. Split it."
        )
    if b"<!ENTITY" in markup:
        raise InputError(f"{name}: the XML declares entities, which can swell without limit. Remove its DOCTYPE.")
    # As a stream, since feedparser takes bytes that look like a path or an address for one.
    feed = feedparser.parse(io.BytesIO(content), sanitize_html=False, resolve_relative_uris=False)
    if not feed.get("version"):
        raise InputError(f"{name}: this is XML or HTML, but not an RSS or Atom feed.")
    if feed.bozo and not re.search(rb"</([\w-]+:)?(rss|feed|RDF)\s*>", markup[-10_000:]):
        raise InputError(f"{name}: {FEED_ENDS_EARLY}. Save it again.")
    return feed
