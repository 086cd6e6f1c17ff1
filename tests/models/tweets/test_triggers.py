import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.tweets.splits import assign_splits
from knockon.models.tweets.triggers import MAX_EVENTS, find_triggers, storm_names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bridge CLOSED after the river flooded", ["CLOSED", "flooded"]),
        ("Typhoon Mira destroyed the pier. Mira is still strong", ["Typhoon", "destroyed"]),
        ("Mira wrecked our boat", ["Mira", "wrecked"]),
        ("School damaged by #TyphoonMira #flood #rain", ["damaged", "TyphoonMira"]),
        ("Two rescued from the roof #TyphoonMira https://example.com/fire", ["rescued"]),
        ("The #LeedsFloods left the park under water", ["LeedsFloods", "under water"]),
        ("Flooding here, floods there, all flooded", ["Flooding"]),
        ("@storm the fire department is close to us", []),
        ("", []),
    ],
)
def test_triggers(text, expected):
    assert [text[start:end] for start, end in find_triggers(text, {"mira"})] == expected


def test_hazards_and_impacts_outrank_responses_in_a_crowded_tweet():
    text = "donate, rescue, help: rain, wind, hail, outage, damage, closures"
    assert text[find_triggers(text)[0][0] :].startswith("rain")


def test_a_storms_name_comes_from_the_corpus():
    texts = ["Cyclone Mira nears", "#CycloneMira", "Storm Warning", "Storm Warning", "Hurricane Once"]
    assert storm_names(texts) == {"mira"}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["#", "@", " ", "\n", "rain", "under", "water", "Storm", "Mira", "İ", "🌊", "by"])))
def test_spans_are_ordered_whole_words(parts):
    text = "".join(parts)
    triggers = find_triggers(text, {"mira"})
    edges = [edge for trigger in triggers for edge in trigger]
    assert edges == sorted(set(edges))
    assert len(triggers) <= MAX_EVENTS
    assert all(text[start].isalpha() and not text[end : end + 1].isalpha() for start, end in triggers)


def test_patterns_find_most_triggers_of_held_out_tweets(shared_data):
    with (shared_data / "tweets/labelled/harvey-model-labelled.jsonl").open(encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    texts = [record["tweet_text"] for record in records]
    storms = storm_names(texts)
    tested = [i for i, split in enumerate(assign_splits(texts)) if split == "test"]
    found = {(i, *span) for i in tested for span in find_triggers(texts[i], storms)}
    labelled = {(i, *event["span"]) for i in tested for event in records[i]["events"]}
    assert 2 * len(found & labelled) / (len(found) + len(labelled)) > 0.75
