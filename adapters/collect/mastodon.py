"""A Mastodon tag's timeline, through Mastodon.py."""

import os
import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from ...data_contracts.errors import InputError
from .dump import MAX_WAIT_SECONDS, TIMEOUT_SECONDS, USER_AGENT, Page, Source, SourceError, as_lines

_PAGE_POSTS = 40
_TRIES = 3


def server_and_tag(address: str) -> tuple[str, str]:
    if not (parts := re.fullmatch(r"(https?://[^/@]+)/tags/([^/?#]+)/?", address)):
        raise InputError(f"--mastodon {address}: give a tag's address, such as https://mastodon.social/tags/flood.")
    return parts[1], unquote(parts[2])


def token_variable(server: str) -> str:
    """One for each server, so that no server is sent another's token."""
    return "KNOCKON_MASTODON_TOKEN_" + re.sub(r"\W", "_", urlsplit(server).netloc).upper()


def pages(source: Source) -> Iterator[Page]:
    """Forward from the newest post that is stored, and then further back from the oldest."""
    from mastodon import Mastodon

    server, tag = server_and_tag(source.target)
    client = Mastodon(
        api_base_url=server,
        access_token=os.environ.get(token_variable(server)),
        ratelimit_method="throw",
        request_timeout=TIMEOUT_SECONDS,
        user_agent=USER_AGENT,
    )
    position = dict(source.position)
    # Each page has its newest post first, whichever way it was asked for.
    while "newest" in position and (posts := _ask(client, server, tag, min_id=position["newest"])):
        if posts[0]["id"] == position["newest"]:
            break
        position["newest"] = str(posts[0]["id"])
        yield Page(dict(position), len(posts), as_lines(posts))
    while not position.get("has_all_older"):
        posts = _ask(client, server, tag, max_id=position.get("oldest"))
        if not posts or posts[-1]["id"] == position.get("oldest"):
            yield Page(position | {"has_all_older": "newest" in position})
            return
        position = {"newest": str(posts[0]["id"])} | position | {"oldest": str(posts[-1]["id"])}
        yield Page(dict(position), len(posts), as_lines(posts))


def _ask(client: Any, server: str, tag: str, **bounds: str | None) -> list[Any]:
    from mastodon import MastodonError, MastodonRatelimitError, MastodonUnauthorizedError

    for _ in range(_TRIES):
        if client.ratelimit_remaining == 0:
            _wait(client)
        try:
            return list(client.timeline_hashtag(tag, limit=_PAGE_POSTS, **bounds))
        except MastodonRatelimitError:
            client.ratelimit_remaining = 0
        except MastodonUnauthorizedError as error:
            raise SourceError(f"the server wants an access token. Put one in {token_variable(server)}") from error
        except MastodonError as error:
            raise SourceError(str(error)[:300]) from error
    raise SourceError("the server's rate limit is not lifted")


def _wait(client: Any) -> None:
    seconds = client.ratelimit_reset - time.time() if client.ratelimit_reset else 1
    if seconds > MAX_WAIT_SECONDS:
        raise SourceError(f"the server's rate limit lasts {seconds / 60:.0f} minutes more")
    time.sleep(max(seconds, 0))
