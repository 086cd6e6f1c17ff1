"""Collecting posts."""

from pathlib import Path

from ...data_contracts.errors import InputError
from ..terminal import say


def collect(
    folder: Path,
    /,
    *,
    feed: list[str] | None = None,
    mastodon: list[str] | None = None,
    bluesky: list[str] | None = None,
    bluesky_server: str | None = None,
    limit: int = 5000,
) -> int:
    """Add new posts to a folder. It remembers its sources, and where each one stopped.

    Args:
        feed: The address of an RSS or Atom feed.
        mastodon: A tag's address, such as https://mastodon.social/tags/flood.
        bluesky: The words of a search.
        bluesky_server: Your account's server, if it is not Bluesky's own.
        limit: Stop a source after about this many posts. The next run goes on from there.
    """
    from ...adapters.collect import collecting
    from ...adapters.collect.dump import Source

    if limit < 1:
        raise InputError("--limit must be at least 1.")
    added = [
        *(Source(kind="feed", target=address) for address in feed or ()),
        *(Source(kind="mastodon", target=address) for address in mastodon or ()),
        *(Source(kind="bluesky", target=words, server=bluesky_server) for words in bluesky or ()),
    ]
    failures = 0
    for collected in collecting.collect(folder, added, limit):
        say(str(collected))
        failures += collected.failure is not None
    return int(failures > 0)
