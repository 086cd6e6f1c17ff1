"""The embedded back end with a real model, held against transformers' own `generate`."""

import asyncio
import json
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from knockon.adapters.hub.models import download
from knockon.adapters.llm.backend import CallFailed
from knockon.adapters.llm.embedded import network
from knockon.adapters.llm.embedded.backend import open_embedded
from knockon.models.llm import Message, Request

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
SYSTEM = Message("system", "Answer briefly.")


def asking(question, **settings):
    return Request((SYSTEM, Message("user", question)), **{"seed": 1, "temperature": 0, "max_tokens": 8} | settings)


@pytest.fixture(scope="module")
def complete():
    """Runs requests concurrently on one open model, in fp32, where rounding does not flip close choices."""

    async def together(requests):
        return await asyncio.gather(*map(backend.complete, requests))

    with asyncio.Runner() as runner, pytest.MonkeyPatch.context() as patch:
        patch.setattr(network, "fast_dtype", lambda device: torch.float32)
        stack = AsyncExitStack()
        backend = runner.run(stack.enter_async_context(open_embedded(MODEL, REVISION)))
        yield lambda *requests: runner.run(together(requests))
        runner.run(stack.aclose())


def test_greedy_replies_equal_plain_generate_whether_cached_or_not(complete):
    requests = [
        asking("What does a drought cause?"),
        asking("What does a drought cause in a forest?", max_tokens=5),
        asking("What does a drought cause?"),
        asking("Say yes."),
    ]
    folder = download(MODEL, REVISION)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    expected = {}
    for request in dict.fromkeys(requests):
        inputs = tokenizer.apply_chat_template(
            [vars(message) for message in request.messages], add_generation_prompt=True, return_tensors="pt"
        )
        length = inputs["input_ids"].shape[1]
        reply = model.generate(**inputs, do_sample=False, max_new_tokens=request.max_tokens)[0, length:]
        reason = "stop" if reply[-1] == tokenizer.eos_token_id else "length"
        expected[request] = (tokenizer.decode(reply, skip_special_tokens=True), reason, length, len(reply))

    for _ in ("cold", "cached"):
        assert [
            (reply.text, reply.finish_reason, reply.prompt_tokens, reply.completion_tokens)
            for reply in complete(*requests)
        ] == [expected[request] for request in requests]


def test_bans_hold_for_their_own_row_only(complete):
    request = asking("What is the capital of France?", max_tokens=10)
    free, banned, spared = complete(
        request, replace(request, banned=("paris",)), replace(request, banned=("paris",), spared=("Paris",))
    )
    assert "Paris" in free.text
    assert "Paris" not in banned.text
    assert spared.text == free.text
    assert banned.bans_applied


def test_a_seed_gives_the_same_reply_alone_and_in_any_batch(complete):
    request = asking("Name a disaster.", temperature=1.0, top_p=0.95, seed=7)
    (alone,) = complete(request)
    other_seed, _, batched = complete(
        replace(request, seed=8), asking("Name a river.", temperature=0.3, max_tokens=3), request
    )
    assert batched == alone
    assert other_seed.text != alone.text


def test_a_stop_string_ends_the_reply_and_is_left_out(complete):
    request = asking("What is the capital of France?")
    whole, stopped = complete(request, replace(request, stop=("never said", "tal of Fr")))
    assert whole.text.startswith("The capital of France")
    assert (stopped.text, stopped.finish_reason, stopped.completion_tokens) == ("The capi", "stop", 4)


def test_a_prompt_beyond_the_context_fails_alone(complete):
    with pytest.raises(CallFailed, match="has room for 8,192"):
        complete(asking("flood " * 9000))
    assert complete(asking("Say yes.", max_tokens=1))[0].completion_tokens == 1


def test_a_schema_holds_for_its_own_row_only(complete):
    towns = {"type": "array", "items": {"enum": ["Łódź", 'the "Wen"']}, "minItems": 1, "maxItems": 1}
    schema = {"type": "object", "properties": {"towns": towns}, "required": ["towns"], "additionalProperties": False}
    request = asking("What is the capital of France?")
    held = replace(request, json_schema=json.dumps(schema), max_tokens=30)
    free, greedy, drawn = complete(request, held, replace(held, temperature=1.5, top_p=1))
    assert "Paris" in free.text
    for reply in (greedy, drawn):
        assert json.loads(reply.text) in ({"towns": ["Łódź"]}, {"towns": ['the "Wen"']})
        assert reply.finish_reason == "stop"


def test_a_schema_that_cannot_be_enforced_fails_its_request(complete):
    with pytest.raises(CallFailed, match="cannot be held to its JSON Schema"):
        complete(asking("Say yes.", json_schema='{"type": "colour"}'))
