"""The one loop that asks LLMs: many questions side by side, within the budget, and no fault kept as an answer."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from ..adapters.devices import claim_devices
from ..adapters.llm.backend import BudgetSpent, CallFailed, CallRefused, ModelUnavailable
from ..adapters.llm.budget import Budget
from ..adapters.llm.calls import CallStore
from ..adapters.llm.connect import Access, Connection, connect
from ..adapters.progress import report_progress
from ..data_contracts.errors import KnockonError
from ..models.llm import Generate, Reply, Request
from ..models.tweets.structured import Unusable
from .run_context import current_run

Subject = TypeVar("Subject")
Result = TypeVar("Result")
# What the next run may well get past.
PASSING_FAULTS = (CallFailed, ModelUnavailable, BudgetSpent)

_TICK_SECONDS = 0.25
_KEEP_EVERY_SECONDS, _KEEP_EVERY_ANSWERS = 60, 1000
# With more questions under way than a server has slots, it stays full until the very end.
_QUESTIONS_PER_SLOT = 8
# A model has failed when this share of at least so many answers is unusable.
_UNUSABLE_SHARE, _FEWEST_TO_JUDGE = 0.9, 3
# Fewer empty replies than this share are results, or one odd pair would fail every night's run.
_BLANK_SHARE = 0.5
# What broken weights or an overflow give: "!!!!!!!!".
_GARBLED = re.compile(r"\s*(\S)\1{7,}\s*")


@dataclass
class Answer(Generic[Result]):
    """With an `error`, it is not to be kept."""

    result: Result | None = None
    error: KnockonError | None = None
    # By the model's key and the call's id.
    replies: dict[tuple[str, str], Reply] = field(default_factory=dict)

    @property
    def call_ids(self) -> list[str]:
        return sorted(call_id for _, call_id in self.replies)

    @property
    def call_id(self) -> str | None:
        """Of the last reply, which for a question of one request is the only one."""
        return next((call_id for _, call_id in reversed(self.replies)), None)


@asynccontextmanager
async def consulting(models: Mapping[str, Access], store: CallStore) -> AsyncIterator["Panel"]:
    run = current_run()
    # Under a budget steps take turns, so the store itself tells what the run has spent.
    budget = Budget(run.budget.calls, run.budget.tokens, *store.spent_by(run.run_id)) if run.budget.is_set else None
    with claim_devices(run.gpus) as devices:
        placed = dict(models)
        for name, access in models.items():
            if access.spec.kind == "vllm":
                placed[name] = replace(access, devices=tuple(devices[: access.spec.gpus]))
                devices = devices[access.spec.gpus :]
            elif access.spec.kind == "server":
                placed[name] = replace(access, share=run.share)
        async with connect(placed, store, run.run_id, budget) as connections:
            # Few at a time where a budget should buy whole answers, or where each holds a cache in memory.
            is_tight = budget or any(access.spec.kind == "embedded" for access in models.values())
            width = (1 if is_tight else _QUESTIONS_PER_SLOT) * max(model.slots for model in connections.values())
            yield Panel(models, connections, store, width)


@dataclass(frozen=True)
class Panel:
    """The models that one task asks."""

    models: Mapping[str, Access]
    _connections: Mapping[str, Connection]
    _store: CallStore
    _width: int

    async def ask(
        self,
        subjects: Sequence[Subject],
        question: Callable[[Subject, Mapping[str, Generate]], Awaitable[Result]],
        calls_for: Callable[[Subject], int] = lambda _: 1,
        keep: Callable[[list[tuple[Subject, Answer[Result]]]], None] | None = None,
    ) -> list[Answer[Result]]:
        """With `keep`, answers go there in batches instead of being returned, which bounds the memory."""
        waiting, finished = enumerate(subjects), 0
        under_way: dict[int, Answer[Result]] = {}
        answers: dict[int, Answer[Result]] = {}
        # Held back until it is clear whether the fault is their subjects' or the server's.
        blank: dict[int, Answer[Result]] = {}

        async def ask_in_turn() -> None:
            nonlocal finished
            for index, subject in waiting:
                answer = under_way[index] = Answer()
                try:
                    models = {name: self._noting(name, index, answer) for name in self.models}
                    answer.result = await question(subject, models)
                except PASSING_FAULTS as error:
                    answer.error = error.with_traceback(None)
                is_blank = not answer.error and answer.replies and all(map(_is_empty, answer.replies.values()))
                (blank if is_blank else answers)[index] = under_way.pop(index)
                finished += 1
                await asyncio.sleep(0)  # a replay never waits, and would otherwise starve the others

        def hand_over() -> None:
            if keep and answers:
                keep([(subjects[index], answers.pop(index)) for index in sorted(answers)])

        askers = [asyncio.create_task(ask_in_turn()) for _ in range(min(len(subjects), self._width))]
        asking, kept_at = asyncio.gather(*askers), time.monotonic()
        try:
            while not asking.done():
                await asyncio.wait([asking], timeout=_TICK_SECONDS)
                # Searches run side by side and end together, so progress counts their calls.
                begun = sum(model.partial_replies for model in self._connections.values()) / max(1, len(under_way))
                partly = sum(min((len(a.replies) + begun) / calls_for(subjects[i]), 0.95) for i, a in under_way.items())
                report_progress(finished + partly, len(subjects))
                if time.monotonic() - kept_at > _KEEP_EVERY_SECONDS or len(answers) >= _KEEP_EVERY_ANSWERS:
                    hand_over()
                    kept_at = time.monotonic()
            asking.result()
        finally:
            for asker in askers:
                asker.cancel()
            await asyncio.gather(asking, *askers, return_exceptions=True)
        if len(blank) >= _BLANK_SHARE * len(subjects):
            self._withdraw(call for answer in blank.values() for call in answer.replies)
            for answer in blank.values():
                answer.error = CallFailed("The model's reply was empty.")
        answers.update(blank)
        hand_over()
        return [answers[index] for index in sorted(answers)]

    async def ask_once_each(
        self,
        subjects: Sequence[Subject],
        request_for: Callable[[Subject], Request],
        read: Callable[[Subject, Reply], Result],
    ) -> list[Answer[Result | Unusable]]:
        """One request for each subject. Raises where asking again could help, since a step's result is kept."""

        async def question(subject: Subject, models: Mapping[str, Generate]) -> Result | Unusable:
            [generate] = models.values()
            try:
                return read(subject, await generate(request_for(subject)))
            except (Unusable, CallRefused) as problem:
                return Unusable(str(problem))

        answers = await self.ask(subjects, question)
        if errors := [answer.error for answer in answers if answer.error]:
            raise CallFailed(f"{len(errors):,} of {len(answers):,} requests got no reply. {errors[0]}")
        return answers

    def require_usable(self, unusable: Sequence[tuple[Answer, str]], usable: int) -> None:
        """Raises, and has the next run ask again, where the fault must be the model's and not the subjects'."""
        total = len(unusable) + usable
        refused_all = not usable and not any(answer.replies for answer, _ in unusable)
        if unusable and (refused_all or (total >= _FEWEST_TO_JUDGE and len(unusable) >= _UNUSABLE_SHARE * total)):
            self._withdraw(call for answer, _ in unusable for call in answer.replies)
            raise CallFailed(
                f"{' and '.join(self.models)} has failed: {len(unusable):,} of its {total:,} answers are unusable "
                f"(the first: {unusable[0][1]}). Check the model, its server and `max_tokens`."
            )

    def _noting(self, name: str, index: int, answer: Answer) -> Generate:
        model_key = self.models[name].identity.key

        async def noted(request: Request) -> Reply:
            # A search's steps follow each other while the server has their prefix, and the searches end together.
            reply = await self._connections[name].generate(request, (request.iteration, index))
            if _GARBLED.fullmatch(reply.text):
                self._withdraw([(model_key, reply.call_id)])
                raise CallFailed(f"The model's reply was garbled: {reply.text.strip()[:8]!r}, over and over.")
            answer.replies[model_key, reply.call_id] = reply
            return reply

        return noted

    def _withdraw(self, calls: Iterable[tuple[str, str]]) -> None:
        by_model: dict[str, list[str]] = {}
        for model_key, call_id in calls:
            by_model.setdefault(model_key, []).append(call_id)
        for model_key, call_ids in by_model.items():
            self._store.withdraw(model_key, call_ids)


def _is_empty(reply: Reply) -> bool:
    """A filter, or a limit that the model's thinking used up, would give the same again."""
    return not reply.text.strip() and reply.finish_reason not in ("length", "content_filter")


class Unanswered(KnockonError):
    """Some of a step's items got no result. The others are stored."""

    def __init__(self, message: str, reasons: Mapping[str, str]) -> None:
        super().__init__(message, reasons)
        # By the item's key.
        self.reasons = reasons

    def __str__(self) -> str:
        return self.args[0]
