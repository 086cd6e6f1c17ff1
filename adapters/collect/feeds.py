"""RSS and Atom: conditional requests, `ttl` and `Retry-After`, and the older pages of RFC 5005."""

import hashlib
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from ...data_contracts.errors import InputError
from ..readers.scan.feeds import MAX_FEED_MEGABYTES, parsed_feed
from .dump import TIMEOUT_SECONDS, USER_AGENT, Page, Source, SourceError

_REMEMBERED_ENTRIES = 20_000
_MAX_PAGES = 100
_MAX_PAUSE_SECONDS = 86_400


def pages(source: Source) -> Iterator[Page]:
    position = dict(source.position)
    if time.time() < position.get("not_before", 0):
        return
    with httpx2.Client(follow_redirects=True, timeout=TIMEOUT_SECONDS, headers={"User-Agent": USER_AGENT}) as client:
        # The newest first. Then those that an earlier run did not reach, to the end, since pages shift.
        waiting, resumed = [source.target], list(position.get("older", ()))[:1]
        visited = set(resumed)
        for _ in range(_MAX_PAGES):
            is_resumed = not waiting
            url = (waiting or resumed).pop()
            response, content = _get(client, url, position.get("validators", {}) if url == source.target else {})
            if response.status_code in (429, 503):
                yield Page(position | {"not_before": time.time() + _retry_after(response)})
                raise SourceError(f"the server asks for a pause (HTTP {response.status_code}), which is kept")
            new: list[str] = []
            if response.status_code != 304:
                feed, seen = _parsed(response, content), position.get("seen", [])
                known = set(seen)
                new = [mark for entry in feed.entries if (mark := _mark(entry)) not in known]
                position["seen"] = [*new, *seen][:_REMEMBERED_ENTRIES]
                if url == source.target:
                    position |= _freshness(response, feed)
                if is_resumed:
                    resumed = [older for older in _older_page(response, feed) if older not in visited]
                    visited.update(resumed)
                elif new and new[-1] == _mark(feed.entries[-1]):
                    waiting = _older_page(response, feed)
            position["older"] = waiting + resumed
            yield Page(dict(position), len(new), content if new else b"")
            if not position["older"]:
                return


def _get(client: httpx2.Client, url: str, headers: dict[str, str]) -> tuple[httpx2.Response, bytes]:
    content = bytearray()
    try:
        with client.stream("GET", url, headers=headers) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_FEED_MEGABYTES * 10**6:
                    raise SourceError(f"the feed holds over {MAX_FEED_MEGABYTES} MB")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise SourceError(f"{type(error).__name__}: {error}") from error
    return response, bytes(content)


def _parsed(response: httpx2.Response, content: bytes) -> Any:
    if not response.is_success:
        raise SourceError(f"HTTP {response.status_code}")
    try:
        return parsed_feed(content, "the reply")
    except InputError as error:
        raise SourceError(str(error).rstrip(".")) from error


def _mark(entry: Any) -> str:
    """An entry that was rewritten counts as new."""
    parts = (entry.get(key, "") for key in ("id", "link", "title", "summary"))
    return hashlib.sha256(" ".join(parts).encode(errors="replace")).hexdigest()[:12]


def _freshness(response: httpx2.Response, feed: Any) -> dict[str, Any]:
    names = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
    minutes = feed.feed.get("ttl", "")
    return {
        "validators": {asked: response.headers[given] for asked, given in names.items() if given in response.headers},
        "not_before": time.time() + min(60 * int(minutes), _MAX_PAUSE_SECONDS) if minutes.isdecimal() else 0,
    }


def _older_page(response: httpx2.Response, feed: Any) -> list[str]:
    """Only on the feed's own server: a feed does not choose where this machine connects."""
    links = [link.get("href", "") for link in feed.feed.get("links", ()) if link.get("rel") in ("next", "prev-archive")]
    urls = [response.url.join(link) for link in links[:1]]
    return [str(url) for url in urls if (url.scheme, url.netloc) == (response.url.scheme, response.url.netloc)]


def _retry_after(response: httpx2.Response) -> float:
    stated = response.headers.get("retry-after", "")
    try:
        seconds = int(stated) if stated.isdecimal() else parsedate_to_datetime(stated).timestamp() - time.time()
    except ValueError:
        seconds = 60
    return min(seconds, _MAX_PAUSE_SECONDS)
