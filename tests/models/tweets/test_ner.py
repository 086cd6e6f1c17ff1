import pytest
import torch

from knockon.adapters.hub import models as hub
from knockon.models.tweets.ner import PlaceFinder


def load(name):
    folder = hub.download(name, hub.cached_revision(name) or hub.resolve_revision(name))
    return PlaceFinder(folder, torch.device("cpu"), torch.float32)


@pytest.fixture(scope="module")
def finder():
    return load("dslim/distilbert-NER")


def names(finder, text):
    return [text[start:end] for start, end in finder.find([text])[0]]


def test_spans_are_the_texts_own_whatever_was_left_out(finder):
    text = "RT @Denver: 🌊🌊 https://t.co/Paris water is rising in Port Arthur &amp; near #Beaumont, says John Smith"
    assert names(finder, text) == ["Port Arthur", "Beaumont"]


def test_a_text_is_read_alike_alone_and_among_others(finder):
    texts = ["Flooding in Kerala", "", "Roads from Boulder to Estes Park and on to Fort Collins are shut", "Hi Nepal"]
    together = finder.find(texts)
    assert together == [finder.find([text])[0] for text in texts]
    assert sum(map(len, together)) >= 4


def test_a_long_text_is_read_to_its_end(finder):
    assert names(finder, "It rained in Galveston, " * 110 + "and in Nepal.") == ["Galveston"] * 110 + ["Nepal"]


def test_the_model_is_spared_texts_that_can_name_no_place(finder, monkeypatch):
    monkeypatch.setattr(finder, "_model", None)
    texts = ["Please stay safe. The water is rising", "@Houston https://t.co/Texas", "Hurricane Harvey is here", " "]
    assert finder.find(texts) == [[], [], [], []]


def test_a_model_that_knows_no_places_is_refused():
    with pytest.raises(ValueError, match="no label for places"):
        load("sentence-transformers/all-MiniLM-L6-v2")
