import asyncio
import gzip
import json
import random
import time
from email.utils import formatdate

import pytest

from knockon.adapters.llm.backend import CallFailed, CallRefused, ModelUnavailable
from knockon.adapters.llm.connect import connect
from knockon.adapters.llm.served import client
from knockon.models.llm import Reply
from tests.fakes.access import ask, question, questions, served
from tests.fakes.llm_server import DROP, MALFORMED, STALL, FakeServer, Fault, reject_as_a_hosted_reasoning_model

pytestmark = pytest.mark.usefixtures("impatient")


def all_answered(replies):
    return [reply for reply in replies if not isinstance(reply, Reply)] == []


def broken_off(**choice):
    return Fault(200, raw=json.dumps({"choices": [{"message": {"content": "rural pov"}, **choice}]}).encode())


def test_the_body_holds_the_request(server, store):
    schema = {"type": "object"}
    ask(served(server.url), store, [question(stop=("\n",), max_tokens=9, json_schema=json.dumps(schema))])
    assert server.requests == [
        {
            "model": "tiny",
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "What follows rain?"},
            ],
            "temperature": 0.6,
            "top_p": 0.6,
            "seed": 1,
            "max_tokens": 9,
            "stop": ["\n"],
            "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        }
    ]


def test_omit_extra_and_fold_shape_the_body(server, store):
    keys = {"omit": ["temperature", "top_p", "seed"], "extra": {"max_completion_tokens": 99}}
    ask(served(server.url, fold_system_prompt=True, **keys), store, [question()])
    message = {"role": "user", "content": "Be brief.\n\nWhat follows rain?"}
    assert server.requests == [{"model": "tiny", "messages": [message], "max_completion_tokens": 99}]


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_address_works_as_people_type_it(server, store, ending):
    assert all_answered(ask(served(server.url.removesuffix("/v1") + ending), store, [question()]))


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ({"content": None, "reasoning_content": "Hm"}, ""),
        ({"content": None, "refusal": "I cannot."}, "I cannot."),
        ({"content": [{"type": "thinking"}, {"type": "text", "text": "Mud"}]}, "Mud"),
        ({"content": "Mud#5 and more"}, "Mud"),
    ],
)
def test_every_shape_of_message_is_read(server, store, message, text):
    server.answer = lambda _: message
    [reply] = ask(served(server.url), store, [question(stop=("#1", "#2", "#3", "#4", "#5"))])
    assert reply.text == text


@pytest.mark.parametrize(
    "fault",
    [
        Fault(429),
        Fault(500),
        Fault(502, raw=b"<html>Bad gateway</html>"),
        Fault(408),
        Fault(200, raw=b'{"choices": []}'),
        Fault(200, raw=b"[" * 100_000),
        Fault(402, "Your requests in flight have reserved the credit.", headers={"Retry-After": "0"}),
        *(broken_off(finish_reason=reason) for reason in ("abort", "error", "insufficient_system_resource")),
        broken_off(finish_reason="stop", error={"code": 502, "message": "the provider hung up"}),
        MALFORMED,
        DROP,
        STALL,
    ],
    ids=lambda fault: repr(fault)[:60],
)
def test_a_passing_fault_is_retried(server, store, fault):
    server.faults.append(fault)
    assert all_answered(ask(served(server.url, timeout_seconds=1), store, [question()]))
    assert len(server.requests) == 2


def test_a_storm_of_faults_loses_nothing(server, store):
    chance = random.Random(0)
    server.fault = lambda _: chance.choice([Fault(429), Fault(503), MALFORMED, DROP, *[None] * 6])
    assert all_answered(ask(served(server.url, retries=20), store, questions(100)))
    assert len(server.requests) > 130


@pytest.mark.parametrize(("status", "attempts"), [(400, 1), (413, 1), (422, 1), (500, 3), (503, 3)])
def test_requests_that_cannot_succeed_sink_no_others(server, store, status, attempts):
    server.fault = lambda body: Fault(status, "no") if "bad" in body["messages"][-1]["content"] else None
    bad = [question(f"bad {number}") for number in range(8)]
    replies = ask(served(server.url, retries=2, max_concurrency=1), store, bad + questions(3))
    assert all(isinstance(reply, CallFailed) and f"HTTP {status}: no" in str(reply) for reply in replies[:8])
    assert all_answered(replies[8:])
    assert len(server.requests) == 8 * attempts + 3


def test_a_server_that_fails_everything_is_given_up(server, store):
    server.fault = lambda _: Fault(500, "engine dead")
    replies = ask(served(server.url, retries=1, max_concurrency=1), store, questions(200))
    assert isinstance(replies[-1], ModelUnavailable)
    assert "engine dead" in str(replies[-1])
    assert len(server.requests) < 100


@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
def test_retry_after_pauses_every_request_and_uses_no_retry(server, store, form):
    times = []

    def fault(_):
        times.append(time.time())
        headers = {
            "seconds": {"Retry-After": "0.3"},
            "milliseconds": {"retry-after-ms": "300"},
            "date": {"Retry-After": formatdate(times[0] + 1.3, usegmt=True)},
        }
        return Fault(429, headers=headers[form]) if len(times) == 1 else None

    server.fault = fault
    assert all_answered(ask(served(server.url, max_concurrency=1, retries=0), store, questions(3)))
    assert times[1] - times[0] >= 0.29


def test_the_rate_limit_is_this_tasks_share(server, store):
    started = time.monotonic()
    assert all_answered(ask(served(server.url, share=0.5, requests_per_minute=1200), store, questions(6)))
    assert time.monotonic() - started >= 0.5


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (Fault(429, code="insufficient_quota"), "no credit"),
        (Fault(429, headers={"Retry-After": "86400"}), "pause of 86400 s"),
        (Fault(403), "api_key_env"),
        (Fault(400, "Unrecognized request argument supplied: top_k"), "remove it in `extra`"),
    ],
)
def test_a_lasting_refusal_stops_the_model(server, store, fault, remedy):
    server.fault = lambda _: fault
    [failure] = ask(served(server.url, extra={"top_k": 5}), store, [question()])
    assert isinstance(failure, ModelUnavailable)
    assert remedy in str(failure)
    assert len(server.requests) == 1


def test_a_wrong_model_names_the_right_ones(server, store):
    [failure] = ask(served(server.url, name="tinny"), store, [question()])
    assert isinstance(failure, ModelUnavailable)
    assert "Set `name` to one of: tiny" in str(failure)


def test_a_wrong_key_stops_the_model_and_is_never_shown(server, store, monkeypatch):
    server.api_key = "right-key"
    access = served(server.url, api_key_env="TINY_KEY")
    assert "TINY_KEY is not set" in str(ask(access, store, [question()])[0])
    monkeypatch.setenv("TINY_KEY", "wrong-key")
    [failure] = ask(access, store, [question()])
    assert isinstance(failure, ModelUnavailable)
    assert "TINY_KEY" in str(failure)
    assert "wrong-key" not in str(failure)
    monkeypatch.setenv("TINY_KEY", "right-key\n")
    server.faults.append(Fault(400, "right-key may not ask this"))
    failure, reply = sorted(ask(access, store, questions(2)), key=lambda r: isinstance(r, Reply))
    assert "[key] may not ask this" in str(failure)
    assert isinstance(reply, Reply)
    assert "right-key" not in store.journals()[0].read_text()


def test_no_ambient_credential_is_sent(server, store, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Team: ambient")
    assert all_answered(ask(served(server.url), store, [question(banned=("rain",))]))
    assert server.headers
    assert "ambient" not in str(server.headers)


def test_a_redirect_is_followed_and_a_packed_answer_read(server, store):
    packed = gzip.compress(b'{"choices": [{"message": {"content": "Mud"}}]}')
    server.faults.append(Fault(307, headers={"Location": f"{server.url}/chat/completions"}))
    server.faults.append(Fault(200, raw=packed, headers={"Content-Encoding": "gzip"}))
    [reply] = ask(served(server.url, retries=0), store, [question()])
    assert reply.text == "Mud"


def test_a_dead_server_stops_the_model(server, store):
    server.stop()
    failures = ask(served(server.url), store, questions(50))
    assert all(isinstance(f, ModelUnavailable) and "Start it, or correct `url`" in str(f) for f in failures)


def test_a_server_that_restarts_is_waited_for_by_new_tasks_too(server, store):
    server.latency = 0.02
    access = served(server.url, retries=0, max_concurrency=2)

    async def task(requests):
        async with connect({"m": access}, store, "run") as models:
            return await asyncio.gather(*map(models["m"].generate, requests))

    async def run():
        under_way = asyncio.create_task(task(questions(30)))
        while len(server.requests) < 6:
            await asyncio.sleep(0.005)
        await asyncio.to_thread(server.stop)
        new = asyncio.create_task(task([question()]))
        await asyncio.sleep(0.8)
        await asyncio.to_thread(server.start)
        return await under_way + await new

    assert len(asyncio.run(run())) == 31
    assert len(server.requests) <= 31 + 2


def test_a_server_that_stays_down_is_given_up(server, store):
    async def run():
        async with connect({"m": served(server.url, timeout_seconds=0.7)}, store, "run") as models:
            await models["m"].generate(question())
            await asyncio.to_thread(server.stop)
            await models["m"].generate(question("And then?"))

    with pytest.raises(ModelUnavailable, match="does not answer"):
        asyncio.run(run())


def test_max_tokens_is_fitted_to_the_context(server, store):
    server.max_model_len = 100
    requests = [question(max_tokens=4096), question("word " * 60, max_tokens=50), question("word " * 200)]
    fits, cut, too_long = ask(served(server.url), store, requests)
    assert all_answered([fits, cut])
    assert isinstance(too_long, CallFailed)
    assert "maximum context length" in str(too_long)
    ask(served(server.url), store, [question(max_tokens=50)])
    assert server.requests[-1]["max_tokens"] == 50


def test_what_a_hosted_reasoning_model_rejects_is_left_out_and_recorded(server, store, warned):
    server.fault, server.answer = reject_as_a_hosted_reasoning_model, lambda _: "Mud\nand more"
    replies = ask(served(server.url), store, questions(10, stop=("\n",)))
    assert [reply.text for reply in replies] == ["Mud"] * 10
    assert server.requests[-1].keys() == {"model", "messages", "seed", "max_completion_tokens"}
    assert len(warned) == 4
    store.compact()
    assert set(store.scan().collect()["adjustments"]) == {
        "no temperature, no top_p, no stop, max_tokens as max_completion_tokens, system prompt folded"
    }


def test_a_server_that_answers_to_any_name_is_flagged(server, store, warned, monkeypatch):
    monkeypatch.setattr(server, "_refusal", lambda _: None)
    assert all_answered(ask(served(server.url, name="huge"), store, questions(2)))
    [warning] = warned
    assert "answers for huge, but lists tiny" in warning


def test_a_reply_that_fills_the_context_is_cut_off(server, store):
    server.answer = lambda _: {"content": "rural pov", "finish_reason": "model_length"}
    assert ask(served(server.url), store, [question()])[0].finish_reason == "length"


@pytest.mark.parametrize(
    ("cap", "said"),
    [
        (Fault(403, "Key limit exceeded (total limit)."), "no credit"),
        (Fault(400, "You have reached your specified API usage limits."), "no credit"),
        (Fault(400, "Your credit balance is too low to access the API."), "no credit"),
        (Fault(402), "no credit"),
        (Fault(400, "Votre compte est suspendu."), "even a trivial request"),
        (Fault(403, "Forbidden"), "refuses access"),
    ],
)
@pytest.mark.parametrize("left", [1, 35])
def test_a_refusal_of_the_account_is_no_refusal_of_a_request(server, store, cap, said, left):
    server.fault = lambda _: cap if len(server.requests) > 15 else None
    replies = ask(served(server.url, max_concurrency=1), store, questions(15 + left))
    assert all_answered(replies[:15])
    assert all(isinstance(reply, ModelUnavailable) and said in str(reply) for reply in replies[15:])
    server.fault = None
    assert all_answered(ask(served(server.url), store, questions(15 + left)))


def test_a_first_request_that_is_moderated_stops_no_others(server, store):
    server.faults.append(Fault(403, "Your input was flagged."))
    refusal, *replies = ask(served(server.url, max_concurrency=1), store, questions(4))
    assert isinstance(refusal, CallRefused)
    assert all_answered(replies)


def test_a_refusal_that_cannot_be_confirmed_is_not_for_good(server, store):
    server.faults.append(Fault(400, "no"))
    server.fault = lambda _: Fault(500)
    assert type(ask(served(server.url, retries=0), store, [question()])[0]) is CallFailed


def test_a_limit_spent_on_hidden_reasoning_is_a_cut_off(server, store):
    message = "Could not finish the message because max_tokens or model output limit was reached."
    server.faults.append(Fault(400, message))
    [reply] = ask(served(server.url), store, [question(max_tokens=48)])
    assert (reply.text, reply.finish_reason) == ("", "length")
    assert [body["max_tokens"] for body in server.requests] == [48]
    assert store.spent_by("run") == (1, 48)


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        (Fault(413, "Request too large for your tokens per minute."), CallRefused),
        (Fault(400, "Integer below minimum value.", "max_tokens"), CallRefused),
        (Fault(400, "max_tokens and max_completion_tokens are not supported."), ModelUnavailable),
    ],
)
def test_no_refusal_lifts_the_limit(server, store, fault, outcome):
    server.fault = lambda body: fault if 9 in (body.get("max_tokens"), body.get("max_completion_tokens")) else None
    [failure] = ask(served(server.url), store, [question(max_tokens=9)])
    assert isinstance(failure, outcome)
    assert all(body.keys() & {"max_tokens", "max_completion_tokens"} for body in server.requests)


def test_a_limit_above_the_models_own_is_left_to_the_model(server, store):
    fault = Fault(400, "max_tokens is too large: 4096. This model supports at most 2048 tokens.", "max_tokens")
    server.fault = lambda body: fault if "max_tokens" in body else None
    assert all_answered(ask(served(server.url), store, [question()]))


def test_top_p_gives_way_where_only_one_may_be_set(server, store, warned):
    fault = Fault(400, "`temperature` and `top_p` cannot both be specified for this model. Please use only one.")
    server.fault = lambda body: fault if body.keys() >= {"temperature", "top_p"} else None
    assert all_answered(ask(served(server.url), store, questions(10)))
    assert server.requests[-1]["temperature"] == 0.6
    assert len(warned) == 1
    store.compact()
    assert set(store.scan().collect()["adjustments"]) == {"no top_p"}


def test_the_key_does_not_follow_a_redirect_to_another_server(server, store, monkeypatch):
    monkeypatch.setenv("TINY_KEY", "right-key")
    with FakeServer() as other:
        server.faults.append(Fault(307, headers={"Location": f"{other.url}/chat/completions"}))
        assert all_answered(ask(served(server.url, api_key_env="TINY_KEY"), store, [question()]))
    assert "right-key" in str(server.headers)
    assert [headers.get("Authorization") for headers in other.headers] == [None]


def test_an_answer_is_bounded_once_unpacked(server, store, monkeypatch):
    monkeypatch.setattr(client, "MOST_BYTES", 10_000)
    server.faults.append(Fault(200, raw=gzip.compress(b" " * 10**6), headers={"Content-Encoding": "gzip"}))
    [failure] = ask(served(server.url, retries=0), store, [question()])
    assert "more than 10,000 bytes" in str(failure)


def test_the_environments_proxy_is_used(server, store, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "elsewhere.invalid")
    assert all_answered(ask(served("http://models.invalid/v1"), store, [question()]))
    assert server.headers[-1]["Host"] == "models.invalid"
