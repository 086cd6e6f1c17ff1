"""Gets a request through to a server: its slots, its rate limit, its passing faults and its outages."""

import asyncio
import os
import random
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

from ....data_contracts.experiment.models import ModelSpec
from ..backend import CallFailed, CallRefused, ModelUnavailable
from ..responses import Listing, Response
from ..swaps import SwapWatch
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
_NO_CREDIT = re.compile(
    r"credit balance|(insufficient|out of|not enough|no) (credit|balance|funds)|budget (has been |limit )?exceeded"
    r"|\b(key|usage|spend|spending|billing|credit|monthly)[ _](hard[ _])?(limit|cap)",
    re.IGNORECASE,
)

Answer = TypeVar("Answer", bound=Response)
_Revive = Callable[[], Awaitable[bool]]  # starts the server again if it has died, and says whether it had


class Refused(CallRefused):
    """The server will not take the request as it is, so sending it again is no use."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(f"The server refused the request ({failure}).")
        self.failure = failure


class Sender:
    def __init__(
        self,
        spec: ModelSpec,
        gate: asyncio.Semaphore,
        share: float = 1.0,
        last_reply_at: float | None = None,
        socket: Path | None = None,
        revive: _Revive | None = None,
        watch: SwapWatch | None = None,
    ) -> None:
        """`gate` holds the server's slots. `socket` and `revive` are for a server that Knockon has started."""
        self.spec = spec
        self.client = Client(spec.base_url, api_key(spec), socket)
        self.successes = 0
        self._gate = gate
        self._revive = revive
        self._watch = watch
        self._last_reply_at = last_reply_at  # when another task of this run last heard from the server
        self._interval = 60 / (spec.requests_per_minute * share) if spec.requests_per_minute else 0.0
        self._next_send = 0.0
        self._turn = asyncio.Lock()
        self._checking = asyncio.Lock()
        self._lost_at = self._seen_up_at = 0.0
        self._outages = 0
        self._given_up = asyncio.Event()
        self._reason = ""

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
                await self._check_on_server()  # it may have come back with another model
                self.successes += generates
                return outcome, seconds
            self._raise_if_lasting(outcome)
            if outcome.status in _GONE or (self._revive and outcome.status == 500):
                self._lost_at = time.monotonic()
                await self._check_on_server()
            if self._outages > outages_before and outages < _MOST_OUTAGES:
                outages += 1
                continue
            busy = _is_busy(outcome)
            if failures < self.spec.retries or busy:
                await self._back_off(outcome, failures + turned_away)
            # A server that answers others, or says when to come back, is only busy.
            is_queue = busy and (self.successes > successes_before or bool(outcome.retry_after))
            if is_queue and turned_away < _MOST_TURNED_AWAY:
                turned_away += 1
            elif (failures := failures + 1) > self.spec.retries:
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
            outcome = await self.client.exchange(url, body, self.spec.timeout_seconds)
        now = time.monotonic()
        if isinstance(outcome, Failure):
            if outcome.retry_after and outcome.retry_after <= _LONGEST_RETRY_AFTER_SECONDS:
                self._next_send = max(self._next_send, now + outcome.retry_after)
            return outcome, now - started
        answer = shape.read(outcome)
        if answer is None:
            return Failure(200, f"a malformed answer, {self.client.quote(outcome.decode(errors='replace'))!r}"), 0
        return Failure(200, self.client.quote(answer.fault)) if answer.fault else answer, now - started

    async def _wait_for_turn(self) -> None:
        async with self._turn:
            while (wait := self._next_send - time.monotonic()) > 0:
                await self._sleep(wait)
            self._next_send = time.monotonic() + self._interval

    def _raise_if_lasting(self, failure: Failure) -> None:
        where = f"The server of {self.spec.name} at {self.client.base_url}"
        is_refusal = 300 <= (failure.status or 0) < 500 and failure.status != 408 and not _is_busy(failure)
        if failure.code == "insufficient_quota" or (
            is_refusal and (failure.status == 402 or _NO_CREDIT.search(failure.message))
        ):
            raise self.give_up(
                f"{where} says that the account has no credit ({failure}). Top it up or raise its limit, and run again."
            )
        if (failure.retry_after or 0) > _LONGEST_RETRY_AFTER_SECONDS:
            raise self.give_up(f"{where} asks for a pause of {failure.retry_after:.0f} s. Run again then.")
        if is_refusal:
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
        """Returns once the server has been seen up since it was lost. One look serves all that failed before it."""
        if self._seen_up_at < (lost_at := self._lost_at):
            async with self._checking:
                if self._seen_up_at < lost_at:
                    await self.wait_until_up()

    async def wait_until_up(self) -> Listing:
        """Gives the server's models: none where it has no such route or keeps it closed."""
        deadline = time.monotonic() + self._patience()
        while True:
            if self._given_up.is_set():
                raise ModelUnavailable(self._reason)
            if self._revive and await self._revive():
                self._outages += 1
                deadline = time.monotonic() + self._patience()
            asked_at = time.monotonic()
            found = await self.client.exchange(f"{self.client.base_url}/models", None, _LISTING_SECONDS)
            if isinstance(found, bytes) or found.status not in _GONE:
                listing = Listing.read(found) or Listing(data=[])
                self._check_listing(listing)
                self._seen_up_at = asked_at
                return listing
            self._outages += 1
            if time.monotonic() >= deadline:
                raise self.give_up(
                    f"The server of {self.spec.name} at {self.client.base_url} does not answer: {found}. "
                    "Start it, or correct `url`."
                )
            await self._sleep(_POLL_SECONDS)

    def _check_listing(self, listing: Listing) -> None:
        try:
            if self._watch:
                self._watch.check_listing(listing)
        except ModelUnavailable as swapped:
            raise self.give_up(str(swapped)) from None

    def _patience(self) -> float:
        outage = min(self.spec.timeout_seconds, OUTAGE_SECONDS)
        if self.successes:
            return max(FIRST_CONTACT_SECONDS, outage)
        return max(FIRST_CONTACT_SECONDS, (self._last_reply_at or 0) + outage - time.time())


def _is_busy(failure: Failure) -> bool:
    """OpenRouter sets credit aside for the requests in flight, and says when some will be free again."""
    return failure.status == 429 or (failure.status == 402 and failure.retry_after is not None)


def api_key(spec: ModelSpec) -> str | None:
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
