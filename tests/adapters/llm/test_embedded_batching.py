"""Architectures, a full cache, cancelling and failures, on tiny random models (on a GPU if there is one)."""

import asyncio
import gc
import threading
from dataclasses import replace

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerFast

from knockon.adapters.llm.backend import CallFailed, ModelUnavailable
from knockon.adapters.llm.embedded import batcher, network
from knockon.adapters.llm.embedded.backend import open_embedded
from knockon.adapters.llm.embedded.network import Network
from knockon.adapters.llm.embedded.sampling import Sampler
from knockon.adapters.progress import listening
from knockon.models.hardware import best_device
from knockon.models.llm import Message, Request

TEMPLATE = "{% for m in messages %}{{ m.role[0] }}:{{ m.content }}|{% endfor %}a:"
CONTEXT = 160


def save_model(folder, kind="llama", template=TEMPLATE, **settings):
    """One token a byte, and weights large enough for every token of the prompt to sway the reply."""
    letters = ["<|end|>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    core = Tokenizer(models.BPE({letter: index for index, letter in enumerate(letters)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<|end|>", chat_template=template)
    tokenizer.save_pretrained(folder)
    sizes = {
        "vocab_size": len(letters),
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 8,
        "max_position_embeddings": CONTEXT,
        "initializer_range": 0.3,
        "tie_word_embeddings": False,
        "bos_token_id": 0,
        "eos_token_id": 0,
        "pad_token_id": 0,
    }
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **sizes | settings)).save_pretrained(folder)
    return str(folder)


def asking(text, max_tokens=12):
    messages = (Message("system", "Explain each step."), Message("user", text))
    return Request(messages, seed=1, temperature=0, max_tokens=max_tokens)


REQUESTS = [asking(text) for text in ("rain", "rain", "rain, floods", "rain, floods, rot", "heat", "heat, fire", "ice")]


def complete(name, *requests):
    async def run():
        async with open_embedded(name, "any") as backend:
            return await asyncio.gather(*map(backend.complete, requests), return_exceptions=True)

    return asyncio.run(run())


def texts(replies):
    return [reply.text for reply in replies]


def generated(name, requests):
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name).to(best_device())
    replies = []
    for request in requests:
        messages = [vars(message) for message in request.messages]
        inputs = tokenizer.apply_chat_template(messages, return_tensors="pt").to(model.device)
        output = model.generate(**inputs, do_sample=False, max_new_tokens=request.max_tokens)
        replies.append(tokenizer.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))
    return replies


@pytest.fixture(autouse=True)
def exact(monkeypatch):
    monkeypatch.setattr(network, "fast_dtype", lambda device: torch.float32)


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("llama"))


@pytest.fixture
def steps(monkeypatch):
    """The tokens that each forward pass computes, span by span."""
    seen = []
    logits = Network.logits

    def recording(self, spans):
        seen.append([len(span.tokens) for span in spans])
        return logits(self, spans)

    monkeypatch.setattr(Network, "logits", recording)
    return seen


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("llama", {}),
        ("qwen2", {}),
        ("qwen3", {}),
        ("mistral", {"sliding_window": 16}),
        ("gemma3_text", {"sliding_window": 16, "layer_types": ["sliding_attention", "full_attention"]}),
        ("gpt2", {}),
    ],
)
def test_batches_equal_plain_generate(tmp_path, kind, settings):
    name = save_model(tmp_path, kind, **settings)
    expected = generated(name, REQUESTS)
    assert len(set(expected)) > 2
    assert texts(complete(name, *REQUESTS)) == expected


def test_a_cache_too_small_for_the_batch_changes_no_reply(llama, monkeypatch):
    monkeypatch.setattr(network, "_capacity", lambda device, size: 60)
    monkeypatch.setattr(batcher, "_CPU_STEP", (5, 7))
    monkeypatch.setattr(batcher, "_GPU_STEP", (5, 7))
    assert texts(complete(llama, *REQUESTS * 2)) == generated(llama, REQUESTS) * 2


def test_rows_share_steps_and_each_prefix_is_computed_once(llama, steps):
    async def run():
        async with open_embedded(llama, "any") as backend:
            siblings = await asyncio.gather(*(backend.complete(asking("rain", 40)) for _ in range(3)))
            assert max(map(len, steps)) == 3
            assert sum(size for step in steps for size in step if size > 1) == siblings[0].prompt_tokens
            steps.clear()
            await backend.complete(asking("rain, floods", 1))
            assert steps == [[len(", floods|a:")]]

    asyncio.run(run())


def test_bf16_mostly_chooses_what_fp32_does(llama, monkeypatch):
    first = [replace(request, max_tokens=1) for request in REQUESTS]
    expected = texts(complete(llama, *first))
    monkeypatch.setattr(network, "fast_dtype", lambda device: torch.bfloat16)
    agreed = sum(ours == theirs for ours, theirs in zip(texts(complete(llama, *first)), expected, strict=True))
    assert agreed >= len(first) - 2


def test_the_token_limit_is_fitted_to_the_context(llama):
    fitted, refused = complete(llama, asking("x" * 130, 4096), asking("x" * CONTEXT))
    assert (fitted.finish_reason, fitted.prompt_tokens + fitted.completion_tokens) == ("length", CONTEXT)
    assert isinstance(refused, CallFailed)


def test_a_loop_is_cut_off(llama, monkeypatch):
    monkeypatch.setattr(Sampler, "draw", lambda self, logits: 70)
    (reply,) = complete(llama, asking("rain", 4096))
    assert (reply.finish_reason, reply.completion_tokens) == ("length", 64)


def test_a_cancelled_request_leaves_the_batch(llama, steps, monkeypatch):
    entered, resume = threading.Event(), threading.Event()

    async def run():
        async with open_embedded(llama, "any") as backend:
            logits = Network.logits

            def held(self, spans):
                entered.set()
                resume.wait()
                return logits(self, spans)

            monkeypatch.setattr(Network, "logits", held)
            steps.clear()
            cancelled = asyncio.create_task(backend.complete(asking("heat", 100)))
            await asyncio.to_thread(entered.wait)
            cancelled.cancel()
            await asyncio.wait([cancelled])
            resume.set()
            return await backend.complete(asking("rain", 5))

    reply = asyncio.run(run())
    assert [len(step) for step in steps] == [1] * (1 + reply.completion_tokens)


def test_a_failed_step_fails_its_rows_and_poisons_nothing(llama, monkeypatch):
    def out_of_memory(self, spans):
        raise torch.OutOfMemoryError("no memory left")

    async def run():
        async with open_embedded(llama, "any") as backend:
            with monkeypatch.context() as patch:
                patch.setattr(Network, "logits", out_of_memory)
                with pytest.raises(CallFailed, match="no memory left"):
                    await backend.complete(REQUESTS[0])
            return await backend.complete(REQUESTS[0])

    assert [asyncio.run(run()).text] == generated(llama, REQUESTS[:1])


def test_closing_frees_the_model_and_refuses_further_requests(llama):
    def open_models():
        gc.collect()
        return sum(type(thing).__name__ == "LlamaForCausalLM" for thing in gc.get_objects())

    async def run():
        before = open_models()
        async with open_embedded(llama, "any") as backend:
            await backend.complete(REQUESTS[0])
            assert open_models() == before + 1
        assert open_models() == before
        with pytest.raises(ModelUnavailable, match="closed"):
            await backend.complete(REQUESTS[0])

    asyncio.run(run())


def test_a_template_without_a_system_role_gets_it_in_the_first_turn(tmp_path):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
    name = save_model(tmp_path, template=refusal + TEMPLATE)
    folded = replace(REQUESTS[0], messages=(Message("user", "Explain each step.\n\nrain"),))
    alone = replace(REQUESTS[0], messages=REQUESTS[0].messages[:1])
    reply, failure = complete(name, REQUESTS[0], alone)
    assert [reply.text] == generated(name, [folded])
    assert isinstance(failure, CallFailed)
    assert "no system role" in str(failure)


def test_a_model_without_a_template_reads_a_transcript(tmp_path):
    name = save_model(tmp_path, template=None)
    warnings = []
    with listening(warnings.append):
        (reply,) = complete(name, REQUESTS[0])
    assert reply.prompt_tokens == len("System: Explain each step.\nUser: rain\nAssistant:")
    assert "no chat template" in warnings[0]


@pytest.mark.parametrize("kind", ["mamba", "bloom", "gemma2", "roberta"])
def test_other_architectures_are_refused(tmp_path, kind):
    name = save_model(tmp_path, kind)
    with pytest.raises(ModelUnavailable, match="cannot run embedded"):
        complete(name)


def test_damaged_weights_make_the_model_unavailable(tmp_path):
    name = save_model(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(ModelUnavailable, match="cannot be loaded"):
        complete(name)


def test_a_model_larger_than_memory_is_refused_before_it_is_read(tmp_path):
    AutoConfig.for_model("llama", intermediate_size=10**9, num_hidden_layers=1).save_pretrained(tmp_path)
    with pytest.raises(ModelUnavailable, match=r"its weights need 49,\d+ GB"):
        complete(str(tmp_path))
