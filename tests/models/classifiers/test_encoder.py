import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from knockon.adapters.hub.models import cached_revision, download, resolve_revision
from knockon.models.classifiers.encoder import Encoder

NAME = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def files():
    return download(NAME, cached_revision(NAME) or resolve_revision(NAME))


@pytest.fixture(scope="module")
def encoder(files):
    return Encoder(files, torch.device("cpu"), torch.float32)


def encode(encoder, texts, spans):
    whole = np.full((len(texts), encoder.width), np.nan)
    triggers = np.full((sum(map(len, spans)), encoder.width), np.nan)
    for encoded in encoder.encode(texts, spans):
        assert np.isnan(whole[encoded.text_rows]).all()
        whole[encoded.text_rows], triggers[encoded.trigger_rows] = (
            encoded.text_vectors,
            encoded.trigger_vectors,
        )
    return whole, triggers


def test_vectors_are_those_of_a_plain_forward_pass(encoder, files):
    text = "🌊 Floodwaters closed it"
    tokens = AutoTokenizer.from_pretrained(files)(text, return_tensors="pt")
    assert "".join(tokens.tokens()[2:-3]).replace("#", "") == "floodwaters"
    hidden = AutoModel.from_pretrained(files)(**tokens).last_hidden_state[0].detach().numpy()

    texts = ["No events", text, "A longer text, which pads the others in its batch, about heavy rain"]
    whole, triggers = encode(encoder, texts, [[], [(2, 13), (14, 20)], [(63, 67)]])
    np.testing.assert_allclose(whole[1], hidden[0], atol=1e-4)
    np.testing.assert_allclose(triggers[:2], [hidden[2:-3].mean(axis=0), hidden[-3]], atol=1e-4)


def test_a_trigger_far_into_a_long_text_is_still_read(encoder):
    texts = ["word " * 600 + ending for ending in ("flood", "smoke")]
    whole, triggers = encode(encoder, texts, [[(3000, 3005)]] * 2)
    np.testing.assert_allclose(whole[0], whole[1], atol=1e-4)
    assert np.abs(triggers[0] - triggers[1]).max() > 0.1


def test_a_trigger_that_has_no_tokens_gets_its_texts_vector(encoder):
    whole, triggers = encode(encoder, ["rain \u200b here"], [[(5, 6)]])
    np.testing.assert_allclose(triggers, whole)
