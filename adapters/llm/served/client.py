"""Single exchanges with a server, through the official client."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai
from openai._models import FinalRequestOptions

from .transport import AiohttpClient

_MESSAGE_CHARACTERS = 400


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


class _OpenAI(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The client would add OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like, whatever the server.
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "knockon"}


class Client:
    def __init__(self, base_url: str, key: str | None) -> None:
        self.base_url = base_url
        self._key = key
        self._openai = _OpenAI(
            base_url=base_url,
            # Both keys are given, or the client would take them from the environment.
            api_key=key or "none",
            admin_api_key="",
            max_retries=0,
            timeout=None,
            http_client=AiohttpClient(base_url),
        )
        # The client's `post` builds these anew for each request, at four times the cost of a copy.
        self._options = FinalRequestOptions.construct(method="post", url=base_url)

    async def aclose(self) -> None:
        await self._openai.close()

    async def exchange(self, url: str, body: dict[str, Any] | None, seconds: float) -> bytes | Failure:
        """Posts the body, or gets the address where there is none."""
        try:
            async with asyncio.timeout(seconds):
                if body is None:
                    response = await self._openai.get(url, cast_to=httpx2.Response)
                else:
                    content = json.dumps(body, separators=(",", ":")).encode()
                    options = self._options.model_copy(update={"url": url, "content": content})
                    response = await self._openai.request(httpx2.Response, options)
        except TimeoutError:
            return Failure(None, f"no answer within {seconds:g} s")
        except openai.APIStatusError as error:
            return self._refusal(error)
        except openai.APIConnectionError as error:
            return Failure(None, f"the connection failed ({self.quote(str(error.__cause__ or error))})")
        return response.content

    def quote(self, text: str) -> str:
        """A server's words, fit for a message: some servers repeat the key that they refuse."""
        text = text.replace(self._key, "[key]") if self._key else text
        printable = "".join(c if c.isprintable() else " " for c in text[: 4 * _MESSAGE_CHARACTERS])
        return " ".join(printable.split())[:_MESSAGE_CHARACTERS]

    def _refusal(self, error: openai.APIStatusError) -> Failure:
        details = error.body.get("message") if isinstance(error.body, dict) else None
        return Failure(
            error.status_code,
            self.quote(str(details or error.body or error.response.reason_phrase)),
            str(error.param) if error.param else None,
            str(error.code) if error.code else None,
            _retry_after(error.response.headers),
        )


def _retry_after(headers: httpx2.Headers) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
