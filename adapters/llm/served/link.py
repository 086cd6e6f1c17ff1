"""Gets a request through to a server: its slots, its rate limit, its passing faults and its outages."""

import asyncio
import json
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Any, TypeVar

from pydantic import BaseModel

from ....data_contracts.experiment.models import ModelSpec
from ..backend import CallFailed, CallRefused, ModelUnavailable
from .client import Client, Failure

FIRST_BACKOFF_SECONDS = 0.5
FIRST_CONTACT_SECONDS = 2.0  # for a server that has not answered in this run
OUTAGE_SECONDS = 180.0  # for one that has
_LONGEST_BACKOFF_SECONDS = 30.0
_LONGEST_RETRY_AFTER_SECONDS = 900.0
_POLL_SECONDS = 0.25
_LISTING_SECONDS = 10.0
# A request can be what brings a server down, or be too large for its rate limit.
_MOST_OUTAGES, _MOST_TURNED_AWAY = 3, 50
_GONE = (None, 502, 503, 504)

Answer = TypeVar("Answer", bound=BaseModel)
Revive = Callable[[], Awaitable[bool]]  # starts the server again if it has died, and says whether it had


class Refused(CallRefused):
    """The server will not take the request as it is, so sending it again is no use."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(f"The server refused the request ({failure}).")
        self.failure = failure


class Link:
    def __init__(
        self,
        client: Client,
        spec: ModelSpec,
        gate: asyncio.Semaphore,
        share: float = 1.0,
        last_reply_at: float | None = None,
        revive: Revive | None = None,
    ) -> None:
        """`last_reply_at` is when another task of this run last heard from the server."""
        self.client = client
        self.successes = 0
        self._spec = spec
        self._gate = gate
        self._revive = revive
        self._last_reply_at = last_reply_at
        self._interval = 60 / (spec.requests_per_minute * share) if spec.requests_per_minute else 0.0
        self._next_send = 0.0
        self._turn = asyncio.Lock()
        self._checking = asyncio.Lock()
        self._seen_up_at = 0.0
        self._outages = 0
        self._given_up = asyncio.Event()
        self._reason = ""

    async def listing(self) -> bytes | None:
        """The body of /models, once the server is up; None where it has no such route or keeps it closed."""
        found = await self._wait_until_up()
        return found if isinstance(found, bytes) else None

    def give_up(self, reason: str) -> ModelUnavailable:
        """Ends every waiting request too."""
        self._reason = self._reason or reason
        self._given_up.set()
        return ModelUnavailable(self._reason)

    async def post(
        self, url: str, body: dict[str, Any], shape: type[Answer], *, generates: bool = True
    ) -> tuple[Answer, float]:
        """The answer, and the seconds that it took. Only requests that generate use a slot."""
        failures = outages = turned_away = 0
        while True:
            successes_before, outages_before = self.successes, self._outages
            outcome, seconds = await self._attempt(url, body, shape, generates)
            if not isinstance(outcome, Failure):
                self.successes += generates
                return outcome, seconds
            self._raise_if_lasting(outcome)
            if outcome.status in _GONE or (self._revive and outcome.status == 500):
                await self._check_on_server()
            if self._outages > outages_before and outages < _MOST_OUTAGES:
                outages += 1
                continue
            busy = outcome.status == 429
            if failures < self._spec.retries or busy:
                await self._back_off(outcome, failures + turned_away)
            # A server that answers others, or says when to come back, is only busy.
            is_queue = busy and (self.successes > successes_before or bool(outcome.retry_after))
            if is_queue and turned_away < _MOST_TURNED_AWAY:
                turned_away += 1
            elif (failures := failures + 1) > self._spec.retries:
                attempts = failures + outages + turned_away
                raise CallFailed(f"The request failed {attempts} time(s), the last with: {outcome}.")

    async def _attempt(
        self, url: str, body: dict[str, Any], shape: type[Answer], generates: bool
    ) -> tuple[Answer | Failure, float]:
        async with self._gate if generates else nullcontext():
            if generates and (self._interval or self._next_send > time.monotonic()):
                await self._wait_for_turn()
            if self._given_up.is_set():
                raise ModelUnavailable(self._reason)
            started = time.monotonic()
            outcome = await self.client.exchange(url, body, self._spec.timeout_seconds)
        now = time.monotonic()
        if isinstance(outcome, Failure):
            if outcome.retry_after and outcome.retry_after <= _LONGEST_RETRY_AFTER_SECONDS:
                self._next_send = max(self._next_send, now + outcome.retry_after)
            return outcome, now - started
        try:
            # Stray bytes and half surrogate pairs, which a cut-off token leaves, are not worth a retry.
            return shape.model_validate(json.loads(outcome.decode(errors="replace"))), now - started
        except (ValueError, RecursionError):
            quoted = self.client.quote(outcome.decode(errors="replace"))
            return Failure(200, f"a malformed answer, {quoted!r}"), now - started

    async def _wait_for_turn(self) -> None:
        async with self._turn:
            while (wait := self._next_send - time.monotonic()) > 0:
                await self._sleep(wait)
            self._next_send = time.monotonic() + self._interval

    def _raise_if_lasting(self, failure: Failure) -> None:
        where = f"The server of {self._spec.name} at {self.client.base_url}"
        if failure.status == 402 or failure.code == "insufficient_quota":
            raise self.give_up(f"{where} says that the account has no credit ({failure}). Top it up.")
        if (failure.retry_after or 0) > _LONGEST_RETRY_AFTER_SECONDS:
            raise self.give_up(f"{where} asks for a pause of {failure.retry_after:.0f} s. Run again then.")
        if failure.status and 300 <= failure.status < 500 and failure.status not in (408, 429):
            raise Refused(failure)

    async def _back_off(self, failure: Failure, earlier_attempts: int) -> None:
        longest = min(FIRST_BACKOFF_SECONDS * 2**earlier_attempts, _LONGEST_BACKOFF_SECONDS)
        await self._sleep(failure.retry_after or random.uniform(longest / 2, longest))

    async def _sleep(self, seconds: float) -> None:
        try:
            await asyncio.wait_for(self._given_up.wait(), seconds)
        except TimeoutError:
            return
        raise ModelUnavailable(self._reason)

    async def _check_on_server(self) -> None:
        """Returns once the server is up. One check serves all the requests that failed before it ended."""
        failed_at = time.monotonic()
        async with self._checking:
            if self._seen_up_at < failed_at:
                await self._wait_until_up()

    async def _wait_until_up(self) -> bytes | Failure:
        deadline = time.monotonic() + self._patience()
        while True:
            if self._given_up.is_set():
                raise ModelUnavailable(self._reason)
            if self._revive and await self._revive():
                self._outages += 1
                deadline = time.monotonic() + self._patience()
            found = await self.client.exchange(f"{self.client.base_url}/models", None, _LISTING_SECONDS)
            if isinstance(found, bytes) or found.status not in _GONE:
                self._seen_up_at = time.monotonic()
                return found
            self._outages += 1
            if time.monotonic() >= deadline:
                raise self.give_up(
                    f"The server of {self._spec.name} at {self.client.base_url} does not answer: {found}. "
                    "Start it, or correct `url`."
                )
            await self._sleep(_POLL_SECONDS)

    def _patience(self) -> float:
        outage = min(self._spec.timeout_seconds, OUTAGE_SECONDS)
        if self.successes:
            return max(FIRST_CONTACT_SECONDS, outage)
        return max(FIRST_CONTACT_SECONDS, (self._last_reply_at or 0) + outage - time.time())
