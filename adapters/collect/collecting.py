"""Brings a dump folder up to date, source by source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...data_contracts.errors import InputError
from . import bluesky, feeds, mastodon
from .dump import Dump, Page, Source, SourceError, has_sources, opened

_FILE_POSTS = 1_000
_PAGES = {"feed": feeds.pages, "mastodon": mastodon.pages, "bluesky": bluesky.pages}


@dataclass(frozen=True)
class Collected:
    source: str
    posts: int
    # Why it stopped early, if it did.
    failure: str | None = None
    has_more: bool = False

    def __str__(self) -> str:
        ending = f" Then it failed: {self.failure}." if self.failure else " The next run gets more." * self.has_more
        return f"{self.source}: {self.posts:,} new posts.{ending}"


def require_sources(folder: Path) -> None:
    if not has_sources(folder):
        raise InputError(
            f"{folder} has no sources yet. Run `knockon collect` on it with --feed, --mastodon or --bluesky."
        )


def collect(folder: Path, added: Sequence[Source] = (), limit: int = 5_000) -> Iterator[Collected]:
    """The folder remembers the added sources. One that fails holds up no other."""
    if not added:
        require_sources(folder)
    for source in added:
        if source.kind == "mastodon":
            mastodon.server_and_tag(source.target)
        address = source.server if source.kind == "bluesky" else source.target
        if address is not None and not address.startswith(("https://", "http://")):
            raise InputError(f"{address} is not a web address. Give it in full, starting with https://.")
    with opened(folder) as dump:
        for source in added:
            dump.add(source)
        for source in dump.sources:
            yield _collect(dump, source, limit)


def _collect(dump: Dump, source: Source, limit: int) -> Collected:
    pending, posts = list[Page](), 0
    try:
        for page in _PAGES[source.kind](source):
            pending.append(page)
            posts += page.posts
            # Two feeds cannot be joined into one file.
            if source.kind == "feed" or sum(page.posts for page in pending) >= _FILE_POSTS:
                dump.store(source, pending)
                pending = []
            if posts >= limit:
                return Collected(source.name, posts, has_more=True)
        return Collected(source.name, posts)
    except SourceError as error:
        return Collected(source.name, posts, str(error))
    except (LookupError, TypeError, ValueError) as error:
        return Collected(source.name, posts, f"the reply is not in the service's usual form ({error!r})"[:300])
    finally:
        dump.store(source, pending)
