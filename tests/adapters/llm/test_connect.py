import asyncio
import pickle
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from knockon.adapters.llm.backend import BudgetSpent, ModelUnavailable
from knockon.adapters.llm.budget import Budget
from knockon.adapters.llm.connect import connect
from tests.fakes.access import ask, question, questions, served


def test_a_reply_is_paid_for_once_before_and_after_compaction(server, store):
    first = ask(served(server.url), store, questions(5) * 2)
    assert len(server.requests) == 5
    assert first[:5] == first[5:]
    server.reset()
    assert ask(served(server.url), store, questions(5)) == first[:5]
    store.compact()
    assert ask(served(server.url), store, questions(5)) == first[:5]
    assert server.headers == []  # not even /models


def test_a_call_is_stored_whole(server, store):
    server.answer = lambda _: {"content": "Floods \ud83c", "reasoning": "Hm.", "finish_reason": "length"}
    [reply] = ask(served(server.url), store, [question("Über?")], run_id="first")
    store.compact()
    call = store.scan().collect().row(0, named=True)
    assert abs(call.pop("made_at") - datetime.now(UTC).replace(tzinfo=None)) < timedelta(minutes=1)
    assert call.pop("latency_seconds") > 0
    assert '"content":"Über?"' in call.pop("request")
    assert call == {
        "call_id": reply.call_id,
        "model_key": served(server.url).identity.key,
        "model_name": "tiny",
        "model_revision": "1",
        "served_model": "tiny",
        "made_in_run_id": "first",
        "reply": "Floods ?",
        "reasoning": "Hm.",
        "finish_reason": "length",
        "prompt_tokens": 4,
        "completion_tokens": 3,
        "bans_applied": None,
        "adjustments": None,
    }
    assert (reply.text, reply.finish_reason) == ("Floods ?", "length")


def test_another_revision_is_asked_again(server, store):
    ask(served(server.url), store, [question()])
    ask(served(server.url, revision="2"), store, [question()])
    assert len(server.requests) == 2


def test_models_on_one_server_share_the_smallest_bound(server, store):
    server.models, server.latency = None, 0.1
    models = {
        "a": served(server.url, name="a", max_concurrency=50),
        "b": served(server.url + "/", name="b", max_concurrency=9, share=0.5),
    }

    async def run():
        async with connect(pickle.loads(pickle.dumps(models)), store, "run") as connections:
            await asyncio.gather(*(c.generate(r) for c in connections.values() for r in questions(8)))
            return [c.slots for c in connections.values()]

    assert asyncio.run(run()) == [4, 4]
    assert (len(server.requests), server.peak_concurrency) == (16, 4)


def test_a_budget_of_calls_is_never_passed_and_stored_replies_are_free(server, store):
    replies = ask(served(server.url), store, questions(20), Budget(calls=7, tokens=None))
    assert sum(isinstance(reply, BudgetSpent) for reply in replies) == 13
    assert ask(served(server.url), store, questions(7), Budget(calls=0)) == replies[:7]
    assert len(server.requests) == 7


def test_a_spent_budget_opens_nothing_and_a_dead_server_spends_nothing(server, store, impatient):
    [failure] = ask(served(server.url), store, [question()], Budget(calls=0))
    assert isinstance(failure, BudgetSpent)
    assert server.headers == []
    server.stop()
    budget = Budget(calls=3)
    assert all(isinstance(f, ModelUnavailable) for f in ask(served(server.url), store, questions(5), budget))
    assert budget.calls_used == 0


def test_a_budget_of_tokens_is_passed_by_the_requests_in_flight_at_most(server, store):
    budget = Budget(tokens=1)
    replies = ask(served(server.url, max_concurrency=3), store, questions(20), budget)
    assert len(server.requests) == 3
    assert all(isinstance(reply, BudgetSpent) for reply in replies[3:])
    assert budget.tokens_used > 1


def test_an_unavailable_model_fails_at_once_and_keeps_its_stored_replies(server, store):
    [stored] = ask(served(server.url), store, [question()])
    server.reset()
    server.models = ["other"]
    *failures, reply = ask(served(server.url, max_concurrency=1), store, [*questions(30), question()])
    assert all(isinstance(failure, ModelUnavailable) for failure in failures)
    assert reply == stored
    assert len(server.requests) <= 2


def test_a_sent_request_is_stored_though_its_caller_is_cancelled(server, store):
    server.latency = 0.2

    async def run():
        async with connect({"m": served(server.url, max_concurrency=1)}, store, "run") as models:
            callers = [asyncio.create_task(models["m"].generate(request)) for request in questions(10)]
            while not server.requests:
                await asyncio.sleep(0.005)
            for caller in callers:
                caller.cancel()

    asyncio.run(run())
    store.compact()
    assert store.scan().collect().height == len(server.requests) <= 2


def test_an_interrupt_does_not_wait_for_replies(server, store):
    server.latency = 3600

    async def work():
        async with connect({"m": served(server.url)}, store, "run") as models:
            await models["m"].generate(question())

    async def run():
        task = asyncio.create_task(work())
        while not server.requests:
            await asyncio.sleep(0.005)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asyncio.wait_for(task, 20)

    asyncio.run(run())
    assert store.journals() == []


def test_nothing_more_is_paid_for_once_a_reply_cannot_be_stored(server, store):
    store.folder.mkdir()
    (store.folder / "journals").touch()
    replies = ask(served(server.url, max_concurrency=1), store, questions(10))
    assert all(isinstance(reply, OSError) for reply in replies)
    assert len(server.requests) <= 2


def test_a_model_that_cannot_be_loaded_is_unavailable(store, tmp_path, monkeypatch):
    monkeypatch.setenv("KNOCKON_VLLM", str(tmp_path / "absent"))
    access = served("http://127.0.0.1/v1")
    access = replace(access, spec=access.spec.model_copy(update={"url": None, "serve": "vllm"}), devices=("0",))
    failures = ask(access, store, questions(2))
    assert all(isinstance(f, ModelUnavailable) and "KNOCKON_VLLM" in str(f) for f in failures)
