import asyncio
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from knockon.data_contracts.experiment.methods import MethodSettings
from knockon.models.graphs.assemble import assemble
from knockon.models.graphs.graph import Chain, Draft, Pair
from knockon.models.graphs.methods import draft, expected_calls, prompt_hash
from knockon.models.llm import Reply
from tests.models.graphs.definition import assert_meets_the_definition

PAIR = Pair("drought", "famine")


def ask(reply, pair=PAIR, **options):
    requests = []

    async def generate(request):
        requests.append(request)
        return reply

    return asyncio.run(draft(pair, {"m": generate}, MethodSettings(**options), 256)), requests


def test_single_pass_methods_make_one_call_whatever_the_mode():
    reply = Reply("drought -> dust -> famine", call_id="c")
    chains, requests = ask(reply, method="chains")
    assert chains == Draft((Chain(("drought", "dust", "famine"), ("m", "m"), ("c", "c")),))
    assert requests == ask(reply, method="chains", mode="paper", iterations=3)[1]
    assert [(r.temperature, r.top_p, r.max_tokens) for r in requests] == [(0.6, 0.6, 4096)]
    links, requests = ask(reply, method="end_to_end")
    assert [chain.events for chain in links.chains] == [("drought", "dust"), ("dust", "famine")]
    assert len(requests) == expected_calls(MethodSettings(method="end_to_end"))


def test_a_searchs_expected_calls_follow_its_rollouts_and_what_the_model_needed():
    short, long = (MethodSettings(method="mcts", iterations=10, rollout_length=length) for length in (1, 8))
    assert [expected_calls(short), expected_calls(long), expected_calls(long, calls_per_walk=2)] == [37, 78, 42]


def test_only_mcts_takes_a_collaborative_crowd():
    with pytest.raises(ValueError, match="2 models"):
        asyncio.run(draft(PAIR, {"a": None, "b": None}, MethodSettings(), 1))


def test_replaced_prompts_are_sent_and_braces_stay_text():
    prompts = {
        "system": "",
        "user": 'As {"edges": []}: {cause} to {effect}',
        "examples": [{"cause": "a", "effect": "b", "reply": "{c}"}],
    }
    _, [request] = ask(Reply(""), Pair("{effect}", r"\1 {0}"), prompts=prompts)
    assert [(message.role, message.content) for message in request.messages] == [
        ("user", 'As {"edges": []}: a to b'),
        ("assistant", "{c}"),
        ("user", r'As {"edges": []}: {effect} to \1 {0}'),
    ]


@pytest.mark.parametrize(
    ("method", "prompts", "message"),
    [
        ("chains", {"user": "{cause} {efect}"}, "unknown placeholder {efect}"),
        ("chains", {"user": "{cause}"}, "Add {effect}"),
        ("chains", {"system": "{path}"}, "unknown placeholder {path}"),
        ("chains", {"guidance": "causes"}, "apply only to"),
        ("mcts", {"retry": "{cause} {effect} {avoid}"}, "Add {path}"),
    ],
)
def test_bad_templates_are_refused(method, prompts, message):
    with pytest.raises(ValidationError) as error:
        MethodSettings(method=method, prompts=prompts)
    assert message in str(error.value)


def test_every_setting_that_changes_a_search_is_relevant():
    assert {*MethodSettings(method="mcts").relevant(), "prompts"} == set(MethodSettings.model_fields)
    assert MethodSettings(mode="paper", children=5).relevant() == MethodSettings().relevant()
    assert MethodSettings(top_p=1).relevant() != MethodSettings().relevant()


def test_the_prompt_hash_follows_the_wording_alone():
    variants = [{}, {"method": "mcts"}, {"prompts": {"examples": []}}, {"prompts": {"system": ""}}]
    assert len({prompt_hash(MethodSettings(**variant)) for variant in variants}) == 4
    assert prompt_hash(MethodSettings(temperature=1)) == prompt_hash(MethodSettings())


def test_planning_imports_nothing_heavy():
    modules = ", ".join(f"knockon.models.graphs.{name}" for name in ("methods", "assemble", "metrics", "validity"))
    script = f"import sys, {modules}; print({{'networkx', 'scipy', 'torch'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


PIECES = ["drought", "famine", "dust", "heat", " <step> ", "<chain>", " -> ", "1. ", "Chain 2:", "</think>"]


@settings(derandomize=True, deadline=None, max_examples=250)
@given(
    st.lists(st.sampled_from([*PIECES, *PIECES, *'\n\n()[]{},:|"* ']), max_size=30).map("".join),
    st.sampled_from(["stop", "length"]),
    st.sampled_from(["chains", "end_to_end"]),
)
def test_any_reply_gives_a_dag_or_a_reason(text, finish_reason, method):
    found, _ = ask(Reply(text, finish_reason), method=method)
    assert_meets_the_definition(assemble(PAIR, [found], method, "clean"))
