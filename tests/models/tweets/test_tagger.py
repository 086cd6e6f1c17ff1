from itertools import product

import pytest
import torch

from knockon.adapters.hub.models import cached_revision, download, resolve_revision
from knockon.models.tweets.tagger import MAX_EVENTS, Tagger, Text

NAME = "sentence-transformers/all-MiniLM-L6-v2"


def labelled(text, *triggers):
    return Text(text, [], [(text.index(trigger), text.index(trigger) + len(trigger)) for trigger in triggers])


def triggers(tagger, *texts):
    found = tagger.tag([Text(text, []) for text in texts])
    return [[text[start:end] for start, end in spans] for text, spans in zip(texts, found, strict=True)]


@pytest.fixture(scope="module")
def tagger():
    torch.manual_seed(0)
    tagger = Tagger(download(NAME, cached_revision(NAME) or resolve_revision(NAME)))
    rows = product(
        ("", "so ", "and so the ", "today, the big "),
        ("Flood", "#storm", "quake", "fire"),
        ("homes", "the roads", "farms"),
        ("closed", "under water", "damaged"),
    )
    tagger.fit([labelled(f"{lead}{cause} left {what} {effect}", cause, effect) for lead, cause, what, effect in rows])
    return tagger


def test_it_finds_words_and_phrases_in_new_tweets(tagger):
    assert triggers(tagger, "🌊 #Flood left schools under water", "the fire left shops closed") == [
        ["Flood", "under water"],
        ["fire", "closed"],
    ]


def test_links_and_handles_are_never_triggers(tagger):
    assert triggers(tagger, "", "@flood https://t.co/fire", "🌊") == [[], [], []]


def test_a_long_text_is_read_to_its_end(tagger):
    text = "and so " * 200 + "the quake left farms damaged"
    assert triggers(tagger, text) == [["quake", "damaged"]]


def test_a_tweets_events_are_bounded(tagger):
    (spans,) = tagger.tag([Text("fire left homes closed " * 30, [])])
    assert len(spans) == MAX_EVENTS and spans == sorted(spans)
