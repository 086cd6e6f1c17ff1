"""Carries the official client's requests over aiohttp.

The client's own aiohttp transport passes through httpx's layers for cookies, authentication and streams. None
is needed here, and their cost leaves one process unable to keep a fast server busy.
"""

from functools import lru_cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2

_CONNECT_SECONDS = 5.0
_IDLE_SECONDS = 4.0  # uvicorn drops a connection at 5 s
_parsed_url = lru_cache(maxsize=256)(httpx2.URL)


class AiohttpClient(httpx2.AsyncClient):
    def __init__(self, base_url: str) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False)
        url = httpx2.URL(base_url)
        is_direct = url.host in ("127.0.0.1", "localhost", "::1") or proxy_bypass(url.netloc.decode())
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0,  # the callers bound the concurrency
                keepalive_timeout=_IDLE_SECONDS,
                ssl=httpx2.create_ssl_context() if url.scheme == "https" else True,
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=None if is_direct else getproxies().get(url.scheme),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
        )

    def build_request(self, method: str, url: httpx2.URL | str, **parts: Any) -> httpx2.Request:
        return httpx2.Request(method, _parsed_url(url), headers=parts["headers"], content=parts.get("content"))

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        headers = [(name, value) for name, value in request.headers.items() if name != "host"]
        try:
            async with self._session.request(
                request.method, str(request.url), headers=headers, data=request.content or None
            ) as response:
                content = await response.read()
        except aiohttp.ClientError as error:
            raise httpx2.TransportError(str(error) or type(error).__name__) from error
        # aiohttp has unpacked the content already.
        kept = [header for header in response.raw_headers if header[0].lower() != b"content-encoding"]
        return httpx2.Response(response.status, headers=kept, content=content, request=request)

    async def aclose(self) -> None:
        await self._session.close()
        await super().aclose()
