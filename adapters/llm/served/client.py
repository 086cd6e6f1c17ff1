"""Single exchanges with a server."""

import asyncio
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

MOST_BYTES = 2**25  # of an answer, once unpacked
_MESSAGE_CHARACTERS = 400
_CONNECT_SECONDS = 5.0
_IDLE_SECONDS = 4.0  # uvicorn drops a connection at 5 s


@dataclass(frozen=True)
class Failure:
    """An exchange that gave no usable answer."""

    status: int | None  # None where no response came
    message: str
    field: str | None = None  # the request's field at fault, where the server names it
    code: str | None = None
    retry_after: float | None = None

    def __str__(self) -> str:
        return self.message if self.status is None else f"HTTP {self.status}: {self.message}"


class Client:
    def __init__(self, base_url: str, key: str | None, socket: Path | None = None) -> None:
        self.base_url, self.socket = base_url, socket
        self._key = key
        url = urlsplit(base_url)
        is_direct = url.hostname in ("127.0.0.1", "localhost", "::1") or proxy_bypass(url.netloc)
        pool: dict[str, Any] = {"limit": 0, "keepalive_timeout": _IDLE_SECONDS}  # the callers set the limit
        # aiohttp's `trust_env` would find the proxy too, but also send passwords from ~/.netrc.
        self._session = aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(str(socket), **pool) if socket else aiohttp.TCPConnector(**pool),
            cookie_jar=aiohttp.DummyCookieJar(),
            # aiohttp drops the key at a redirect to another host or port.
            headers={"Accept": "application/json", "User-Agent": "knockon"}
            | ({"Authorization": f"Bearer {key}"} if key else {}),
            proxy=None if is_direct else getproxies().get(url.scheme),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def exchange(self, url: str, body: dict[str, Any] | None, seconds: float) -> bytes | Failure:
        """Posts the body, or gets the address where there is none."""
        content = bytearray()
        try:
            async with (
                asyncio.timeout(seconds),
                self._session.request("GET" if body is None else "POST", url, json=body) as response,
            ):
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > MOST_BYTES:
                        return Failure(response.status, f"an answer of more than {MOST_BYTES:,} bytes")
        except aiohttp.ClientError as error:
            return Failure(None, f"the connection failed ({self.quote(str(error) or type(error).__name__)})")
        except TimeoutError:
            return Failure(None, f"no answer within {seconds:g} s")
        return bytes(content) if response.status < 300 else self._refusal(response, content.decode(errors="replace"))

    def quote(self, text: str) -> str:
        """A server's words, fit for a message: some servers repeat the key that they refuse."""
        text = text.replace(self._key, "[key]") if self._key else text
        printable = "".join(c if c.isprintable() else " " for c in text[: 4 * _MESSAGE_CHARACTERS])
        return " ".join(printable.split())[:_MESSAGE_CHARACTERS]

    def _refusal(self, response: aiohttp.ClientResponse, text: str) -> Failure:
        error: dict[str, str] = {}
        with suppress(ValueError, RecursionError, AttributeError):
            body = json.loads(text)
            error = {name: str(value) for name, value in body.get("error", body).items() if value}
        message = self.quote(error.get("message") or text or str(response.reason))
        return Failure(response.status, message, error.get("param"), error.get("code"), _retry_after(response.headers))


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
