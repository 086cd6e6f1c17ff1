import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.graphs.graph import Pair
from knockon.models.llm import Reply
from knockon.models.tweets.annotation import Annotation
from knockon.models.tweets.labelling import labelling_request, read_annotation
from knockon.models.tweets.rewriting import read_pair, rewriting_request
from knockon.models.tweets.structured import Unusable

TEXT = "@rain 🌧 Rainfall? No: rain left the #road under water https://t.co/closed"


def reply(**answer):
    return Reply(json.dumps(answer))


def choices(text):
    return json.loads(labelling_request(text).json_schema)["$defs"]["trigger"].get("enum", [])


def test_words_become_the_spans_of_their_first_mention_in_prose():
    rain, water = (22, 26), (42, 53)
    expected = Annotation(frozenset({rain, water}), frozenset({(rain, water)}))
    assert read_annotation(reply(events=["rain", "under water"], links=[["rain", "under water"]]), TEXT) == expected
    wordy = '<think>{"a": 1}</think>Here:\n```json\n{"events": ["RAIN"], "links": [["#rain", "under  water"]]}\n```'
    assert read_annotation(Reply(wordy), TEXT) == expected


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (Reply(""), "empty reply"),
        (Reply("I cannot help with that."), "refusal"),
        (Reply('{"events": [], "links": []}', "length"), "cut off"),
        (Reply('{"events": ["rain"'), "unreadable"),
        (reply(events=["rain"]), "no list"),
        (reply(events=["storm"], links=[]), '"storm" is not in the tweet'),
        (reply(events=["closed"], links=[]), "not in the tweet"),
        (reply(events=["fall"], links=[]), "not in the tweet"),
        (reply(events=["\ud83d"], links=[]), '"\\?" is not in the tweet'),
        (reply(events=[], links=[["rain"]]), "a link is not"),
        (reply(events=[], links=[["rain", "rain"]]), "linked to itself"),
        (reply(events=["water", "under water"], links=[]), "overlap"),
        (reply(events=["No: rain left the"], links=[]), "more than 3 words"),
        (reply(events=["Rainfall", "No", "rain", "left", "the", "road", "water"], links=[]), "more than 6"),
    ],
)
def test_a_reply_that_does_not_fit_is_unusable(answer, problem):
    with pytest.raises(Unusable, match=problem):
        read_annotation(answer, TEXT)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("aAb é_-#@.\n'\"\\🌧1İß"), max_size=25))
def test_every_choice_that_the_schema_offers_can_be_read(text):
    for phrase in choices(text):
        [span] = read_annotation(reply(events=[phrase], links=[]), text).events
        assert text[slice(*span)].split() == phrase.split()


def test_the_schema_offers_the_tweets_own_words():
    assert choices("@kim flood-hit, #rain http://a.b") == ["flood", "flood-hit", "hit", "rain"]


def test_the_prompts_examples_are_usable_and_come_before_the_question():
    messages = labelling_request("a").messages
    assert messages[:-1] == labelling_request("b").messages[:-1]
    examples = zip(messages[1:-1:2], messages[2::2], strict=True)
    assert sum(len(read_annotation(Reply(answer.content), asked.content).links) for asked, answer in examples) == 4
    assert all(read_pair(Reply(answer.content)) for answer in rewriting_request("a", "b", []).messages[2::2])


def test_a_rewrite_is_two_plain_phrases():
    assert read_pair(reply(cause=" heavy\nrain", effect="road closures.")) == Pair("heavy rain", "road closures")


@pytest.mark.parametrize("effect", [None, "", "The Storm", "#Harvey", "see http://a.b", "so " * 9, "x" * 80, ["a"]])
def test_any_other_rewrite_is_unusable(effect):
    with pytest.raises(Unusable, match="the effect"):
        read_pair(reply(cause="storm", effect=effect))
