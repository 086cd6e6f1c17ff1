"""Completions from any OpenAI-compatible server."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from ....models import reasoning
from ....models.llm import Message, Request
from ...progress import report_warning
from ..backend import CallFailed, Completion, ModelUnavailable
from ..bans import Tokenize, banned_ids
from ..responses import ChatResponse, Listing
from ..swaps import SwapWatch
from .client import Client, Failure
from .dialect import Dialect, is_too_long, reached_limit
from .sender import Refused, Sender, api_key
from .tokens import NoTokenizer, find_tokenizer

MOST_BANS = 1024  # vLLM checks this in its worker, where more can kill the engine
PROBE = Request((Message("user", "Name any animal, in one word."),), seed=0, temperature=0, max_tokens=4)
LOOK_SECONDS = 5.0  # for a run to see which model a server has
_REASONING_PROBE_TOKENS = 1024
_FAILURES_BEFORE_DOUBT = 3
_UNKNOWN_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|model \S+ (is )?(not found|does not exist)")


@dataclass(frozen=True)
class _Exchange:
    body: dict[str, Any]
    response: ChatResponse
    seconds: float


class ServerBackend:
    def __init__(self, sender: Sender, listing: Listing) -> None:
        self._spec = spec = sender.spec
        entry = listing.entry(spec.name)
        self._listed = sorted(model.id for model in listing.data)
        self._sender = sender
        self._url = f"{sender.client.base_url}/chat/completions"
        self._dialect = Dialect(spec, entry and entry.max_model_len, is_vllm=bool(entry and entry.owned_by == "vllm"))
        self._probing = asyncio.Lock()
        self._tokenize: Tokenize | None = None
        self._why_no_bans = "`omit` has logit_bias" if "logit_bias" in spec.omit else None
        self._failures_in_a_row = 0
        self._name_checked = False
        self._accepted_at = 0.0  # when the last request that got a reply went out
        self._template_opens_reasoning: bool | None = None

    async def complete(self, request: Request) -> Completion:
        tokenize = await self._ban_tokenizer() if request.banned else None
        ids = await banned_ids(request, tokenize, MOST_BANS) if tokenize else []
        exchanges = [exchange := await self._ask(request, ids)]
        unfinished = await self._was_reasoning(exchange)
        if unfinished and exchange.response.finish_reason == "stop" and "stop" not in self._spec.extra:
            exchanges.append(exchange := await self._ask(request, ids))  # this time with no stop strings
            unfinished = await self._was_reasoning(exchange)
        response, usages = exchange.response, [each.response.usage for each in exchanges if each.response.usage]
        self._check_name(response.model)
        text, thought, finish_reason = response.text, response.reasoning, response.finish_reason
        if unfinished and not reasoning.has_marks(text):
            # Nothing in the text says so, and a replay would take it for an answer.
            text, thought = "", thought or text
        if (cut := reasoning.before_stop(text, request.stop)) is not None:
            text, finish_reason = cut, "stop"
        return Completion(
            text=text,
            finish_reason=finish_reason,
            reasoning=thought,
            prompt_tokens=_total([usage.prompt_tokens for usage in usages]),
            completion_tokens=_total([usage.completion_tokens for usage in usages]),
            served_model=response.model,
            bans_applied=not request.banned or bool(tokenize and (not ids or "logit_bias" in exchange.body)),
            seconds=exchange.seconds,
            adjustments=self._dialect.adjustments(request, exchange.body),
            why_no_bans=self._why_no_bans,
        )

    async def _ask(self, request: Request, ids: Sequence[int]) -> _Exchange:
        try:
            exchange = await self._chat(request, ids)
        except Refused:
            await self._give_up_if_all_is_refused()
            raise
        except CallFailed as error:
            await self._give_up_if_nothing_works(error)
            raise
        self._failures_in_a_row = 0
        return exchange

    async def _chat(self, request: Request, ids: Sequence[int]) -> _Exchange:
        limited = True
        body = self._dialect.body(request, ids)
        while True:
            sent_at = time.monotonic()
            try:
                response, seconds = await self._sender.post(self._url, body, ChatResponse)
                break
            except Refused as refused:
                failure = refused.failure
                if reached_limit(failure):
                    limit = body.get("max_completion_tokens", body.get("max_tokens"))
                    response, seconds = ChatResponse.spent(limit), time.monotonic() - sent_at
                    break
                self._raise_if_unusable(failure, body)
                if not self._dialect.learn(failure, body) and is_too_long(failure):
                    limited = False
                if not self._dialect.takes_bans:
                    self._why_no_bans = self._why_no_bans or f"its server refuses them ({failure})"
                refused_body, body = body, self._dialect.body(request, ids, limited=limited)
                if body == refused_body:
                    raise
        self._accepted_at = max(self._accepted_at, sent_at)
        return _Exchange(body, response, seconds)

    async def _was_reasoning(self, exchange: _Exchange) -> bool:
        """Whether the limit or a stop string ended the reply before its answer began."""
        response, text = exchange.response, exchange.response.text
        is_cut = response.finish_reason == "length" or ("stop" in exchange.body and response.may_have_met_stop)
        if reasoning.has_marks(text):
            self._dialect.withhold_stop()
            if reasoning.starts_in_reasoning(text):
                self._template_opens_reasoning = True
            return is_cut and reasoning.ends_in_reasoning(text)
        if response.reasoning:
            self._dialect.withhold_stop()
            return is_cut and not text.strip()
        if not (is_cut and text.strip()) or "response_format" in exchange.body:
            return False
        if reasoning.deliberates(text) or await self._probe_reasoning():
            self._dialect.withhold_stop()
            return True
        return False

    async def _probe_reasoning(self) -> bool:
        """Lets the model finish one reply, whose closing mark then shows that its template opens the reasoning."""
        async with self._probing:
            if self._template_opens_reasoning is None:
                try:
                    text = (await self._chat(replace(PROBE, max_tokens=_REASONING_PROBE_TOKENS), ())).response.text
                except Refused:
                    text = ""
                self._template_opens_reasoning = reasoning.starts_in_reasoning(text) or reasoning.deliberates(text)
        return self._template_opens_reasoning

    async def _give_up_if_all_is_refused(self) -> None:
        """A refusal is kept for good, so it stands only once the server has taken a later request."""
        refused_at = time.monotonic()
        async with self._probing:
            if self._accepted_at > refused_at:
                return
            try:
                await self._chat(replace(PROBE, max_tokens=16), ())  # some hosts take no lower limit
            except Refused as refused:
                if refused.failure.status == 403:
                    raise self._no_access(refused.failure) from None
                raise self._stop(
                    f"refuses even a trivial request to {self._spec.name} ({refused.failure})",
                    "Check the account and the model's settings, and run again.",
                ) from None

    def _raise_if_unusable(self, failure: Failure, body: dict[str, Any]) -> None:
        name = self._spec.name
        if failure.status == 401:  # a 403 may be about the request: some hosts moderate with it
            raise self._no_access(failure)
        if failure.status in (404, 405) or _UNKNOWN_MODEL.search(f"{failure.code} {failure.message}".lower()):
            offered = self._sender.client.quote(", ".join(self._listed))
            remedy = f"Set `name` to one of: {offered}." if offered else "Check `name`, and the path in `url`."
            raise self._stop(f"does not serve {name} ({failure})", remedy)
        if refused := self._dialect.remedy(failure, body):
            field, remedy = refused
            raise self._stop(f"refuses `{field}` for {name} ({failure})", remedy)

    def _no_access(self, failure: Failure) -> ModelUnavailable:
        remedy = (
            f"Check the key in {self._spec.api_key_env}, and its limits."
            if self._spec.api_key_env
            else "Put a key in an environment variable, and name that with `api_key_env`."
        )
        # Not the server's words: some quote a part of the key.
        return self._stop(f"refuses access to {self._spec.name} (HTTP {failure.status})", remedy)

    def _stop(self, cause: str, remedy: str) -> ModelUnavailable:
        return self._sender.give_up(f"The server at {self._sender.client.base_url} {cause}. {remedy}")

    def _check_name(self, served_model: str | None) -> None:
        """llama.cpp answers to any name with the one model that it has."""
        if self._name_checked:
            return
        self._name_checked = True
        if self._listed and self._spec.name not in self._listed:
            answering = served_model if served_model in self._listed else ", ".join(self._listed)
            report_warning(
                f"The server at {self._sender.client.base_url} answers for {self._spec.name}, but lists "
                f"{self._sender.client.quote(str(answering))}. Check that this is the model you mean."
            )

    async def _give_up_if_nothing_works(self, error: CallFailed) -> None:
        """Tells a broken server from a few requests that it cannot answer, by asking something trivial."""
        self._failures_in_a_row += 1
        if self._failures_in_a_row != _FAILURES_BEFORE_DOUBT:
            return
        successes = self._sender.successes
        try:
            await self._chat(PROBE, ())
        except CallFailed:
            if self._sender.successes == successes:
                raise self._sender.give_up(
                    f"The server of {self._spec.name} at {self._sender.client.base_url} fails every request. "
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
            tokenize = await find_tokenizer(self._spec, self._sender)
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
async def open_server(sender: Sender) -> AsyncIterator[ServerBackend]:
    async with aclosing(sender.client):
        yield ServerBackend(sender, await sender.wait_until_up())


async def check_listing(watch: SwapWatch) -> None:
    """Raises where the server lists other weights than the stored replies came from."""
    spec = watch.spec
    try:
        key = api_key(spec)
    except ModelUnavailable:
        return  # only the workers need have it
    async with aclosing(Client(spec.base_url, key)) as client, asyncio.timeout(LOOK_SECONDS):
        if listing := Listing.read(await client.exchange(f"{spec.base_url}/models", None, spec.timeout_seconds)):
            watch.check_listing(listing)


def _total(counts: list[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
