import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.tweets.arguments import find_arguments


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Many roads are still [closed]", {"subject": "roads"}),
        ("At least 30 people were [killed]", {"quantity": "30", "subject": "people"}),
        ("The fire [destroyed] more than 1,200 homes", {"quantity": "1,200", "subject": "homes"}),
        ("Thousands of families [without power]", {"quantity": "Thousands", "subject": "families"}),
        ("Quake [kills] 12, officials say", {"quantity": "12"}),
        ("7 [dead] so far", {"quantity": "7"}),
        ("[Death] toll rises to 44", {"quantity": "44"}),
        ("We passed 3 [flooded] cars", {"quantity": "3", "subject": "cars"}),
        ("New road [closures]", {"subject": "road"}),
        ("[Evacuation] of the hospital", {"subject": "hospital"}),
        ("Firefighters [rescued] two dogs", {"quantity": "two", "subject": "dogs"}),
        ("Students [raised] $5,000", {"quantity": "$5,000"}),
        ("Many families [donated]", {}),
        ("Help [flood] victims", {}),
        ("I-45 [closed]", {}),
        ("Highway 6 [closed]", {}),
        ("Category 4 [hit] at night", {}),
        ("In 2015 homes [flooded]", {"subject": "homes"}),
        ("Safe at home. [Flooded] elsewhere", {}),
    ],
)
def test_arguments(text, expected):
    span = text.index("["), text.index("]") - 1
    assert find_arguments(text.replace("[", "").replace("]", ""), [span]) == [expected]


PIECES = "30 people homes were killed flooded of $5 death toll to , İ"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1))
def test_each_trigger_gets_words_of_the_text(words):
    text = " ".join(words)
    starts = [len(" ".join([*words[:position], ""])) for position in range(len(words))]
    found = find_arguments(text, [(start, start + len(word)) for start, word in zip(starts, words, strict=True)])
    assert len(found) == len(words)
    assert all(value in text for arguments in found for value in arguments.values())
