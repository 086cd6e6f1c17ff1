import pytest
import tiktoken
from tokenizers import Tokenizer, models, pre_tokenizers

from knockon.adapters.llm.backend import ModelUnavailable
from knockon.adapters.llm.served.backend import PROBE
from tests.fakes.access import ask, question, questions, served
from tests.fakes.answers import PROBE_QUESTION, tokenize
from tests.fakes.llm_server import Fault, reject_as_a_hosted_reasoning_model


def banned_in(body):
    assert set(body["logit_bias"].values()) == {-100}
    return {int(token) for token in body["logit_bias"]}


def test_the_fake_server_knows_the_probe():
    assert PROBE.messages[-1].content == PROBE_QUESTION


@pytest.mark.parametrize("form", ["vllm", "llama.cpp"])
def test_the_server_gives_the_ids_once_a_word_and_is_probed_once(server, store, form):
    server.tokenizer = form
    replies = ask(served(server.url), store, questions(20, banned=("loss of ice",), spared=("of",)))
    assert all(reply.bans_applied for reply in replies)
    assert banned_in(server.requests[0]) == set(tokenize("loss loss Loss ice") + tokenize("Loss"))
    assert len(server.probes) == 2
    assert server.stats.tokenize_requests < 20


def test_bans_are_capped_and_the_earlier_win(server, store):
    words = [f"W{number}" for number in range(280)]
    [reply] = ask(served(server.url), store, [question(banned=tuple(words))])
    ids = banned_in(server.requests[0])
    assert reply.bans_applied
    assert len(ids) == 1024
    assert ids >= set(tokenize(words[0]))
    assert ids.isdisjoint(tokenize(words[-1]))


@pytest.mark.parametrize(
    ("attribute", "value", "reason"),
    [
        ("honours_bans", False, "a ban did not change the answer"),
        ("tokenizer", None, "no /tokenize"),
        ("fault", lambda body: "logit_bias" in body and Fault(400, "logit_bias is off"), "refuses them"),
        ("fault", reject_as_a_hosted_reasoning_model, "refuses them"),
    ],
)
def test_bans_that_cannot_be_applied_are_reported_and_recorded(server, store, warned, attribute, value, reason):
    setattr(server, attribute, value)
    requests = questions(3, banned=("rain",))
    replies = ask(served(server.url), store, requests)
    assert [reply.bans_applied for reply in replies] == [False] * 3
    assert not any("logit_bias" in body for body in server.requests)
    [warning] = [message for message in warned if "Token bans" in message]
    assert reason in warning
    store.compact()
    assert ask(served(server.url), store, requests) == replies


def test_omitted_bans_need_no_probe(server, store):
    [reply] = ask(served(server.url, omit="logit_bias"), store, [question(banned=("rain",))])
    assert not reply.bans_applied
    assert server.probes == []


@pytest.mark.parametrize("matches_the_server", [True, False])
def test_a_named_tokenizer_is_used_only_if_its_ids_work(server, store, tmp_path, matches_the_server):
    server.tokenizer = None
    vocabulary = {word: tokenize(word)[0] + (not matches_the_server) for word in ("Otter", "rain", "Rain", "?")}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    [reply] = ask(served(server.url, tokenizer=str(tmp_path)), store, [question(banned=("rain",))])
    assert reply.bans_applied == matches_the_server
    if matches_the_server:
        assert banned_in(server.requests[0]) == {vocabulary["rain"], vocabulary["Rain"]}


def test_a_broken_tokenizer_stops_the_model(server, store, tmp_path):
    (tmp_path / "tokenizer.json").write_text("{")
    [failure] = ask(served(server.url, tokenizer=str(tmp_path)), store, [question(banned=("rain",))])
    assert isinstance(failure, ModelUnavailable)
    assert "tokenizer.json" in str(failure)


def test_tiktoken_serves_the_models_that_it_knows(server, store, monkeypatch):
    # A tiny vocabulary in place of the one that tiktoken would download.
    words = ("Otter", " Otter", "rain", " rain", "Rain", " Rain")
    ranks = {word.encode(): tokenize(word)[0] for word in words}
    encoding = tiktoken.Encoding("o200k_base", pat_str=r" ?\w+", mergeable_ranks=ranks, special_tokens={})
    monkeypatch.setitem(tiktoken.registry.ENCODINGS, "o200k_base", encoding)
    server.models, server.tokenizer = ["gpt-4o"], None
    [reply] = ask(served(server.url, name="gpt-4o"), store, [question(banned=("rain",))])
    assert reply.bans_applied
    assert banned_in(server.requests[0]) == {tokenize(word)[0] for word in words[2:]}
