import pytest
import torch

from knockon.models.tuned.hazards import swap_storms


def swapped(text, *triggers, storms=("harvey",)):
    torch.manual_seed(0)
    spans = [(text.index(trigger), text.index(trigger) + len(trigger)) for trigger in triggers]
    text, spans = swap_storms(text, spans, storms)
    return text, [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("storm", "trigger"),
    [("Hurricane Harvey", "Hurricane"), ("HurricaneHarvey", "HurricaneHarvey"), ("Tropical Storm #HARVEY", "Storm")],
)
def test_a_storm_becomes_one_word_and_the_triggers_follow(storm, trigger):
    text, (before, hazard, after) = swapped(f"Roads shut as {storm} floods town", "shut", trigger, "floods")
    assert (text, before, after) == (f"Roads shut as {hazard} floods town", "shut", "floods")
    assert hazard.isalpha() and "harvey" not in text.lower()


def test_every_mention_becomes_the_same_hazard():
    text, (hazard, effect) = swapped("Harvey shut roads #Harvey", "Harvey", "shut")
    assert (text.lower(), effect) == (f"{hazard} shut roads #{hazard}".lower(), "shut")
    assert hazard != "Harvey"


def test_two_triggers_are_never_merged():
    assert swapped("Hurricane Harvey", "Hurricane", "Harvey") == ("Hurricane Harvey", ["Hurricane", "Harvey"])


def test_a_corpus_with_no_named_storm_is_left_alone():
    assert swapped("Storm shut roads", "Storm", storms=()) == ("Storm shut roads", ["Storm"])
