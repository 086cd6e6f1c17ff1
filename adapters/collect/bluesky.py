"""A Bluesky search, through the AT Protocol's Python SDK."""

import os
import time
from collections.abc import Iterator, Mapping
from typing import Any

from .dump import MAX_WAIT_SECONDS, Page, Source, SourceError, as_lines

HANDLE_VARIABLE, PASSWORD_VARIABLE = "KNOCKON_BLUESKY_HANDLE", "KNOCKON_BLUESKY_APP_PASSWORD"
_SERVER_WITH_LOGIN, _PUBLIC_SERVER = "https://bsky.social", "https://api.bsky.app"
_PAGE_POSTS = 100
_TRIES = 3


def pages(source: Source) -> Iterator[Page]:
    """What is new, and then each stretch of time that an earlier run left unfinished.

    A stretch is remembered by its times, since a cursor need not outlast the run or reach the end of the results.
    """
    search = _Search(source)
    newest: dict[str, Any] = source.position.get("newest", {})
    stretches = [{"since": newest, "until": {}}, *source.position.get("unfinished", ())]
    while stretches:
        since, until = stretches[0]["since"], stretches[0]["until"]
        reached, had = until, {*since.get("posts", ()), *until.get("posts", ())}
        for posts in search.pages(since.get("time"), until.get("time")):
            if new := [post for post in posts if post["uri"] not in had]:
                had.update(post["uri"] for post in new)
                newest = newest if reached else _border(new, max(map(_sorted_at, new)), newest)
                reached = _border(new, min(map(_sorted_at, new)), reached)
                stretches[0] = {"since": since, "until": reached}
                yield Page({"newest": newest, "unfinished": list(stretches)}, len(new), as_lines(new))
        if reached == until:
            stretches.pop(0)
            yield Page({"newest": newest, "unfinished": list(stretches)})


def _sorted_at(post: Mapping[str, Any]) -> str:
    """As the service sorts: by the earlier of the author's clock and its own."""
    from dateutil.parser import isoparse

    moments = [isoparse(text).timestamp() for text in (post["record"].get("createdAt"), post["indexedAt"]) if text]
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(min(moments)))


def _border(posts: list[Any], moment: str, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """A second, with those of its posts that are stored."""
    had = earlier["posts"] if earlier.get("time") == moment else []
    return {"time": moment, "posts": had + [post["uri"] for post in posts if _sorted_at(post) == moment]}


class _Search:
    def __init__(self, source: Source) -> None:
        from atproto import Client

        self._words, self._login = source.target, (os.environ.get(HANDLE_VARIABLE), os.environ.get(PASSWORD_VARIABLE))
        self._client = Client(source.server or (_SERVER_WITH_LOGIN if all(self._login) else _PUBLIC_SERVER))
        self._limit: Mapping[str, Any] = {}

    def pages(self, since: str | None, until: str | None) -> Iterator[list[Any]]:
        from atproto import models
        from dateutil.parser import isoparse

        # `until` leaves out its own moment, and a border is a whole second.
        end = until and time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(isoparse(until).timestamp() + 1))
        cursors: list[str | None] = [None]
        while True:
            page = self._ask(
                models.AppBskyFeedSearchPosts.Params(
                    q=self._words, sort="latest", since=since, until=end, limit=_PAGE_POSTS, cursor=cursors[-1]
                )
            )
            yield page["posts"]
            if not page["posts"] or page.get("cursor") in cursors:
                return
            cursors.append(page["cursor"])

    def _ask(self, parameters: Any) -> Any:
        from atproto import exceptions

        for _ in range(_TRIES):
            self._wait()
            try:
                if all(self._login) and not self._client.me:
                    self._client.login(*self._login)
                response = self._client.invoke_query("app.bsky.feed.searchPosts", parameters)
            except exceptions.RateLimitExceededError as error:
                self._limit = {**(error.response.headers if error.response else {}), "ratelimit-remaining": "0"}
                continue
            except exceptions.UnauthorizedError as error:
                raise SourceError(f"it wants a login. Set {HANDLE_VARIABLE} and {PASSWORD_VARIABLE}") from error
            except exceptions.AtProtocolError as error:
                status = getattr(getattr(error, "response", None), "status_code", None)
                raise SourceError(f"HTTP {status}" if status else "the server cannot be reached") from error
            self._limit = response.headers
            if not isinstance(response.content, dict) or "posts" not in response.content:
                raise SourceError("the reply is not a search's")
            return response.content
        raise SourceError("the server's rate limit is not lifted")

    def _wait(self) -> None:
        if self._limit.get("ratelimit-remaining") == "0":
            reset = str(self._limit.get("ratelimit-reset", ""))
            seconds = int(reset) - time.time() if reset.isdecimal() else 1
            if seconds > MAX_WAIT_SECONDS:
                raise SourceError(f"the server's rate limit lasts {seconds / 60:.0f} minutes more")
            time.sleep(max(seconds, 0))
