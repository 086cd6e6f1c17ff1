"""Gives each model a `generate` function that pays for no request twice."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cache

from ...data_contracts.errors import KnockonError
from ...data_contracts.experiment.models import ModelSpec
from ...models.llm import Reply, Request
from ..lake.workspace import Workspace
from ..progress import report_warning
from .backend import Backend, Completion, ModelUnavailable, Watchable
from .budget import Budget
from .calls import CallStore, reply_of
from .identity import ModelIdentity
from .journal import Call, call_id, request_json, storable
from .swaps import SwapWatch
from .turns import Rank, Turns


@dataclass(frozen=True)
class Access:
    spec: ModelSpec
    identity: ModelIdentity
    share: float = 1.0  # this task's part of the server's concurrency and rate limit
    devices: tuple[str, ...] = ()  # the CUDA devices on which to start vLLM

    @property
    def slots(self) -> int:
        # Rounded down, so that the shares together keep the bound; the margin absorbs 49 * (1 / 49) < 1.
        return max(1, int(self.spec.max_concurrency * self.share + 1e-9))


@dataclass(frozen=True)
class _Shared:
    """What the connections of one `connect` have in common."""

    store: CallStore
    run_id: str
    budget: Budget
    resources: AsyncExitStack
    # vLLM sizes its cache by the memory that is free, so two models must not load at once.
    loading: asyncio.Lock
    in_flight: dict[str, asyncio.Task[Reply]]
    callers: Counter[str]


class Connection:
    """One model, and its stored replies."""

    def __init__(self, access: Access, slots: int, gate: asyncio.Semaphore, shared: _Shared) -> None:
        self.slots = slots
        self._access = access
        self._gate = gate
        self._shared = shared
        self._key = access.identity.key
        self._stored = shared.store.replies(self._key)
        self._watch = SwapWatch(access.spec, self._key, shared.store)
        self._journal = shared.store.new_journal(self._key)
        shared.resources.callback(self._journal.close)
        # A second round of requests stands ready for each freed slot, unless it could overrun the budget.
        self._admitted = Turns(slots * (2 if shared.budget.tokens is None else 1))
        self._backend: Backend | None = None
        self._fatal: ModelUnavailable | OSError | None = None
        self._warn_once = cache(report_warning)

    @property
    def partial_replies(self) -> float:
        return self._backend.partial_replies() if isinstance(self._backend, Watchable) else 0

    async def generate(self, request: Request, rank: Rank = ()) -> Reply:
        as_json = request_json(request)
        key = call_id(self._key, as_json)
        if reply := self._stored.get(key):
            return reply
        in_flight, callers = self._shared.in_flight, self._shared.callers
        if key not in in_flight:
            in_flight[key] = asyncio.create_task(self._ask(key, request, as_json, rank))
            in_flight[key].add_done_callback(_mark_outcome_seen)
        callers[key] += 1
        try:
            # Shielded: a request that has gone out is paid for, so its reply is worth storing.
            return await asyncio.shield(in_flight[key])
        finally:
            callers[key] -= 1
            if not callers[key]:
                del callers[key]

    async def _ask(self, key: str, request: Request, as_json: str, rank: Rank) -> Reply:
        try:
            async with self._admitted.taken(rank):
                if key not in self._shared.callers:
                    raise asyncio.CancelledError
                self._raise_if_unusable()
                backend = self._backend or await self._open()
                self._shared.budget.take_call()
                started = time.monotonic()
                completion = await backend.complete(request)
                return self._keep(key, request, as_json, completion, time.monotonic() - started)
        except (ModelUnavailable, OSError) as error:
            # After a failed write too: further replies would be paid for and lost.
            self._fatal = self._fatal or error
            raise
        finally:
            del self._shared.in_flight[key]

    def _raise_if_unusable(self) -> None:
        if self._fatal is not None:
            # A new exception each time, or one traceback would grow with every request.
            raise type(self._fatal)(*self._fatal.args)

    async def _open(self) -> Backend:
        async with self._shared.loading:
            self._raise_if_unusable()
            if self._backend is None:
                self._shared.budget.raise_if_spent()
                try:
                    self._backend = await self._shared.resources.enter_async_context(self._backend_context())
                except KnockonError as error:
                    raise ModelUnavailable(str(error)) from error
            return self._backend

    def _backend_context(self) -> AbstractAsyncContextManager[Backend]:
        spec, identity = self._access.spec, self._access.identity
        if spec.kind == "embedded":
            from .embedded.backend import open_embedded

            return open_embedded(str(spec.name), str(identity.revision))
        if spec.kind == "vllm":
            from .vllm.server import open_vllm

            logs = Workspace(self._shared.store.folder.parent).logs
            return open_vllm(spec, identity, self._access.devices, self._gate, logs)
        from .served.backend import open_server
        from .served.sender import Sender

        last_reply_at = self._stored.last_reply_at.get(self._shared.run_id)
        return open_server(Sender(spec, self._gate, self._access.share, last_reply_at, watch=self._watch))

    def _keep(self, key: str, request: Request, as_json: str, completion: Completion, seconds: float) -> Reply:
        self._shared.budget.tokens_used += (completion.prompt_tokens or 0) + (completion.completion_tokens or 0)
        call = Call(
            call_id=key,
            model_key=self._key,
            model_name=self._access.identity.name,
            model_revision=self._access.identity.revision,
            served_model=completion.served_model and storable(completion.served_model),
            made_in_run_id=self._shared.run_id,
            made_at=time.time_ns() // 1000,
            request=as_json,
            reply=storable(completion.text),
            reasoning=completion.reasoning and storable(completion.reasoning),
            finish_reason=storable(completion.finish_reason),
            prompt_tokens=completion.prompt_tokens,
            completion_tokens=completion.completion_tokens,
            latency_seconds=completion.seconds or seconds,
            bans_applied=completion.bans_applied if request.banned else None,
            adjustments=completion.adjustments,
        )
        if self._access.spec.kind == "server":
            if call.served_model and call.served_model not in self._stored.served_models:
                self._stored.refresh()  # another task may have had the first reply meanwhile
            self._watch.check_names(self._stored.served_models, call.served_model)
        self._warn_of_surprises(call, completion)
        self._stored.add(call, self._journal)
        return reply_of(call)

    def _warn_of_surprises(self, call: Call, completion: Completion) -> None:
        name = call.model_name
        if call.bans_applied is False:
            self._warn_once(
                f"Token bans cannot be applied to {name}: {completion.why_no_bans}. "
                "Repeats are filtered out after sampling, and the results record that."
            )
        if call.completion_tokens is None and self._shared.budget.tokens is not None:
            self._warn_once(f"The server of {name} counts no tokens. Set a budget of calls.")


def _mark_outcome_seen(task: asyncio.Task[Reply]) -> None:
    """Keeps asyncio from logging the failure of a request whose callers have all gone."""
    if not task.cancelled():
        task.exception()


@asynccontextmanager
async def connect(
    models: Mapping[str, Access], store: CallStore, run_id: str, budget: Budget | None = None
) -> AsyncIterator[Mapping[str, Connection]]:
    """Contacts or loads a model only when a request to it has no stored reply."""
    servers = {name: access.spec.server or f"own {name}" for name, access in models.items()}
    slots = {
        server: min(access.slots for name, access in models.items() if servers[name] == server)
        for server in servers.values()
    }
    gates = {server: asyncio.Semaphore(count) for server, count in slots.items()}
    async with AsyncExitStack() as resources:
        shared = _Shared(store, run_id, budget or Budget(), resources, asyncio.Lock(), {}, Counter())
        try:
            yield {
                name: Connection(access, slots[servers[name]], gates[servers[name]], shared)
                for name, access in models.items()
            }
        except Exception:  # not an interrupt, which waits for nothing
            await _settle(shared.in_flight)
            raise
        else:
            await _settle(shared.in_flight)
        finally:
            for task in shared.in_flight.values():
                task.cancel()
            await _settle(shared.in_flight)


async def _settle(in_flight: Mapping[str, asyncio.Task[Reply]]) -> None:
    if in_flight:
        await asyncio.wait(in_flight.values())
