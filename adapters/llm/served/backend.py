"""Completions from any OpenAI-compatible server."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from ....data_contracts.experiment.models import ModelSpec
from ....models.llm import Message, Request
from ...progress import report_warning
from ..backend import CallFailed, ModelUnavailable
from ..bans import Tokenize, banned_ids
from .client import Client, Failure
from .completion import ChatResponse, ServedCompletion
from .dialect import Dialect, is_too_long
from .link import Link, Refused, Revive
from .tokens import NoTokenizer, find_tokenizer

MOST_BANS = 1024  # vLLM checks this in its worker, where more can kill the engine
PROBE = Request((Message("user", "Name any animal, in one word."),), seed=0, temperature=0, max_tokens=4)
_FAILURES_BEFORE_DOUBT = 3
_UNKNOWN_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|model \S+ (is )?(not found|does not exist)")


class _Listed(BaseModel):
    id: str
    max_model_len: int | None = None


class _Listing(BaseModel):
    data: list[_Listed]


@dataclass(frozen=True)
class _Exchange:
    body: dict[str, Any]
    response: ChatResponse
    seconds: float


class ServerBackend:
    def __init__(self, spec: ModelSpec, link: Link, listing: bytes | None) -> None:
        try:
            self._listed = {m.id: m.max_model_len for m in _Listing.model_validate_json(listing or "").data}
        except ValidationError:
            self._listed = {}
        self._spec = spec
        self._link = link
        self._url = f"{link.client.base_url}/chat/completions"
        self._dialect = Dialect(spec, self._listed.get(str(spec.name)))
        self._probing = asyncio.Lock()
        self._tokenize: Tokenize | None = None
        self._why_no_bans = "`omit` has logit_bias" if "logit_bias" in spec.omit else None
        self._failures_in_a_row = 0
        self._name_checked = False

    async def complete(self, request: Request) -> ServedCompletion:
        tokenize = await self._ban_tokenizer() if request.banned else None
        ids = await banned_ids(request, tokenize, MOST_BANS) if tokenize else []
        try:
            exchange = await self._chat(request, ids)
        except Refused:
            raise
        except CallFailed as error:
            await self._give_up_if_nothing_works(error)
            raise
        self._failures_in_a_row = 0
        response, usage = exchange.response, exchange.response.usage
        self._check_name(response.model)
        text, finish_reason = response.text, response.finish_reason
        for stop in request.stop:
            if stop not in exchange.body.get("stop", ()) and stop in text:
                text, finish_reason = text.partition(stop)[0], "stop"
        return ServedCompletion(
            text=text,
            finish_reason=finish_reason,
            reasoning=response.reasoning,
            prompt_tokens=usage and usage.prompt_tokens,
            completion_tokens=usage and usage.completion_tokens,
            served_model=response.model,
            bans_applied=not request.banned or bool(tokenize and (not ids or "logit_bias" in exchange.body)),
            seconds=exchange.seconds,
            adjustments=self._dialect.adjustments(request, exchange.body),
            why_no_bans=self._why_no_bans,
        )

    async def _chat(self, request: Request, ids: Sequence[int]) -> _Exchange:
        limited = True
        body = self._dialect.body(request, ids)
        while True:
            try:
                return _Exchange(body, *await self._link.post(self._url, body, ChatResponse))
            except Refused as refused:
                failure = refused.failure
                self._raise_if_unusable(failure)
                if not self._dialect.learn(failure, body) and is_too_long(failure):
                    limited = False
                if not self._dialect.takes_bans:
                    self._why_no_bans = self._why_no_bans or f"its server refuses them ({failure})"
                refused_body, body = body, self._dialect.body(request, ids, limited=limited)
                if body == refused_body:
                    raise

    def _raise_if_unusable(self, failure: Failure) -> None:
        spec = self._spec
        # Once a key has worked, a 403 is about the request: some hosts moderate with it.
        if failure.status == 401 or (failure.status == 403 and not self._link.successes):
            remedy = (
                f"Check the key in {spec.api_key_env}."
                if spec.api_key_env
                else "Put a key in an environment variable, and name that with `api_key_env`."
            )
            # Not the server's words: some quote a part of the key.
            cause = f"refuses access to {spec.name} (HTTP {failure.status})"
        elif failure.status in (404, 405) or _UNKNOWN_MODEL.search(f"{failure.code} {failure.message}".lower()):
            cause = f"does not serve {spec.name} ({failure})"
            offered = self._link.client.quote(", ".join(sorted(self._listed)))
            remedy = f"Set `name` to one of: {offered}." if offered else "Check `name`, and the path in `url`."
        elif field := self._dialect.refused_extra(failure):
            cause, remedy = (
                f"refuses `{field}` for {spec.name} ({failure})",
                "Correct or remove it in `extra`.",
            )
        else:
            return
        raise self._link.give_up(f"The server at {self._link.client.base_url} {cause}. {remedy}")

    def _check_name(self, served_model: str | None) -> None:
        """llama.cpp answers to any name with the one model that it has."""
        if self._name_checked:
            return
        self._name_checked = True
        if self._listed and self._spec.name not in self._listed:
            answering = served_model if served_model in self._listed else ", ".join(sorted(self._listed))
            report_warning(
                f"The server at {self._link.client.base_url} answers for {self._spec.name}, but lists "
                f"{self._link.client.quote(str(answering))}. Check that this is the model you mean."
            )

    async def _give_up_if_nothing_works(self, error: CallFailed) -> None:
        """Tells a broken server from a few requests that it cannot answer, by asking something trivial."""
        self._failures_in_a_row += 1
        if self._failures_in_a_row != _FAILURES_BEFORE_DOUBT:
            return
        successes = self._link.successes
        try:
            await self._chat(PROBE, ())
        except CallFailed:
            if self._link.successes == successes:
                raise self._link.give_up(
                    f"The server of {self._spec.name} at {self._link.client.base_url} fails every request. "
                    f"{error} See the server's log; if it is only slow, raise `timeout_seconds`."
                ) from error
        self._failures_in_a_row = 0

    async def _ban_tokenizer(self) -> Tokenize | None:
        """None where bans cannot be applied."""
        if self._tokenize is None and self._why_no_bans is None:
            async with self._probing:
                if self._tokenize is None and self._why_no_bans is None:
                    await self._probe_bans()
        return None if self._why_no_bans else self._tokenize

    async def _probe_bans(self) -> None:
        """Asks one question twice, the second time with the first answer banned."""
        try:
            tokenize = await find_tokenizer(self._spec, self._link)
        except NoTokenizer as reason:
            self._why_no_bans = str(reason)
            return
        try:
            first = await self._probe_answer(())
            ids = [token for form in (first, first.strip(), f" {first.strip()}") for token in await tokenize(form)]
            works = bool(first.split()) and (await self._probe_answer(ids)).split()[:1] != first.split()[:1]
        except CallFailed as error:
            self._why_no_bans = f"a trial of one failed ({error})"
            return
        if works:
            self._tokenize = tokenize
        elif self._why_no_bans is None:
            self._why_no_bans = "in a trial, a ban did not change the answer"

    async def _probe_answer(self, ids: Sequence[int]) -> str:
        response = (await self._chat(PROBE, ids[:MOST_BANS])).response
        return response.reasoning or response.text


@asynccontextmanager
async def open_server(
    spec: ModelSpec,
    gate: asyncio.Semaphore,
    share: float = 1.0,
    last_reply_at: float | None = None,
    *,
    key: str | None = None,
    revive: Revive | None = None,
) -> AsyncIterator[ServerBackend]:
    """`gate` holds the server's slots. `key` and `revive` are for a server that Knockon has started."""
    async with aclosing(Client(spec.base_url, key or _key(spec))) as client:
        link = Link(client, spec, gate, share, last_reply_at, revive)
        yield ServerBackend(spec, link, await link.listing())


def _key(spec: ModelSpec) -> str | None:
    if spec.api_key_env is None:
        return None
    key = os.environ.get(spec.api_key_env, "").strip()
    if not re.fullmatch(r"[ -~]+", key):
        state = "holds characters that no key has" if key else "is not set"
        raise ModelUnavailable(
            f"The environment variable {spec.api_key_env} {state}. Set it to the key for {spec.name}, "
            "wherever the workers run."
        )
    return key
