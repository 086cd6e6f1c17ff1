import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.graphs.adjacency import read_links
from knockon.models.graphs.graph import Pair
from knockon.models.graphs.replies import problem_of, read_chains, read_step
from knockon.models.llm import Reply
from knockon.models.reasoning import before_stop, without_reasoning
from knockon.models.tweets.labelling import read_annotation
from knockon.models.tweets.rewriting import read_pair

MARKS = [
    ("<think>", "</think>\n\n"),
    ("", "</think>\n\n"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
]
PAIR = Pair("drought", "migration")
THOUGHT = 'Hmm, perhaps drought -> tidal moons -> migration. No, wait {"cause": "moons"}'


@pytest.mark.parametrize(("opening", "closing"), MARKS)
def test_only_the_answer_is_read(opening, closing):
    def reply(answer):
        return Reply(opening + THOUGHT + closing + answer)

    chain = reply("drought -> hunger -> migration")
    assert read_chains(chain, PAIR) == [(("drought", "hunger", "migration"), True)]
    assert read_links(chain, PAIR) == [("drought", "hunger"), ("hunger", "migration")]
    assert read_step(reply("hunger"), PAIR, ("drought",)).event == "hunger"
    assert read_pair(reply('{"cause": "drought", "effect": "migration"}')) == PAIR
    assert read_annotation(reply('{"events": ["rain"], "links": []}'), "rain").events == {(0, 4)}


@pytest.mark.parametrize("opening", [opening for opening, _ in MARKS])
@pytest.mark.parametrize("finish_reason", ["length", "model_length"])
def test_reasoning_that_is_cut_off_says_nothing(opening, finish_reason):
    reply = Reply(opening + THOUGHT, finish_reason)
    assert (read_chains(reply, PAIR), read_links(reply, PAIR), read_step(reply, PAIR, ())) == ([], [], None)
    assert problem_of(reply) == "cut off"


@pytest.mark.parametrize(
    "text", ["analysis of soil -> a", "Okay, here are the chains:\na -> b", "waiting lists", "final exams", "[think]"]
)
def test_an_answer_is_not_taken_for_reasoning(text):
    assert without_reasoning(text, cut_off=True) == text


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sampled_from(MARKS), st.text("ab#\n", max_size=9), st.text("ab#\n", max_size=9))
def test_a_stop_string_ends_only_the_answer(marks, thought, answer):
    opening, closing = marks
    start = f"{opening}a{thought}{closing}b"
    assert before_stop(start + answer, ["#"]) == (start + answer.partition("#")[0] if "#" in answer else None)
    if opening:
        assert before_stop(f"{opening}a{thought}", ["#"]) is None
