import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoModelForMaskedLM

from knockon.data_contracts.experiment.classifiers import Settings
from knockon.models.baselines.bilstm import BothWays
from knockon.models.baselines.mention_graph import MOST_WORDS, RELATIONS, Nodes
from knockon.models.baselines.ppat import PathAttention
from knockon.models.catalog import build_model
from knockon.models.classifiers.training import train
from tests.models.baselines.planted import CPU, corpus_of, planted


def read(model, text):
    """For each pair, its tokens and the places of its spans."""
    return [
        (" ".join(model.tokenizer.convert_ids_to_tokens(e.tokens.ids)), np.nonzero(e.tokens.members)[1].tolist())
        for e in model.examples(corpus_of(text), np.ones(1, bool))
    ]


def nodes_of(text):
    corpus = corpus_of(text)
    return Nodes.of(corpus.texts[0], corpus.event_spans.tolist())


def test_bert_reads_both_triggers_and_then_the_tweet(tiny_bert):
    assert read(build_model(Settings(model="bert"), tiny_bert), "big [storms] and [damage] https://t.co/a") == [
        ("[CLS] storm ##s [SEP] damage [SEP] big storm ##s and damage [UNK] [SEP]", [7, 8, 10]),
        ("[CLS] damage [SEP] storm ##s [SEP] big storm ##s and damage [UNK] [SEP]", [10, 7, 8]),
    ]


def test_daprompt_wraps_each_trigger_and_asserts_the_link(tiny_bert):
    tokens = "[CLS] big [UNK] storm ##s [UNK] [UNK] damage [UNK] [SEP] [MASK] causes [MASK] [SEP]"
    assert read(build_model(Settings(model="daprompt"), tiny_bert), "big [storms] [damage]") == [
        (tokens, [2, 5, 6, 8, 10, 12]),
        (tokens, [6, 8, 2, 5, 10, 12]),
    ]


def test_daprompts_heads_start_from_the_published_one_and_their_probabilities_add(tiny_roberta):
    model = build_model(Settings(model="daprompt"), tiny_roberta).eval()
    published = AutoModelForMaskedLM.from_pretrained(tiny_roberta).lm_head.dense.weight
    assert all(torch.equal(head[1][0].weight, published) for head in model.heads)

    for head, probability in zip(model.heads, (0.9, 0.3), strict=True):
        nn.init.zeros_(head[2].weight)
        head[2].bias.data = torch.tensor([1 - probability, probability]).log()
    logits = model(list(model.examples(corpus_of("[storm] [damage]"), np.ones(1, bool))))
    assert logits.sigmoid().tolist() == pytest.approx([0.6, 0.6])


def test_reversing_each_text_equals_a_packed_bidirectional_lstm():
    torch.manual_seed(0)
    ours, theirs = BothWays(4, 3), nn.LSTM(4, 3, bidirectional=True)
    theirs.load_state_dict(
        ours.onward.state_dict() | {f"{k}_reverse": v for k, v in ours.backward.state_dict().items()}
    )
    states, lengths = torch.randn(5, 3, 4), torch.tensor([5, 3, 1])
    expected, _ = pad_packed_sequence(theirs(pack_padded_sequence(states, lengths))[0])
    real = torch.arange(5)[:, None] < lengths
    torch.testing.assert_close(ours(states, lengths)[real], expected[real])


def test_a_pair_hears_only_itself_and_its_paths_through_a_third_event():
    torch.manual_seed(0)
    pairs = torch.randn(1, 5, 5, 8, requires_grad=True)
    real = ~torch.eye(5, dtype=torch.bool)
    real[4] = real[:, 4] = False
    PathAttention(8, 2, 0)(pairs, torch.zeros(1, 5, 5, 1), real[None])[0, 0, 1, 0].backward()
    assert pairs.grad[0].any(dim=2).nonzero().tolist() == [[0, 1], [0, 2], [0, 3], [2, 1], [3, 1]]


def test_decis_graph_links_what_each_relation_names():
    nodes = nodes_of("[Rain] hit Port Arthur, #rain [power cut] @user")
    names = [nodes.text[start:end] for start, end in nodes.spans]
    assert "|".join(names) == "Rain|power cut|Port Arthur|#rain|Rain|hit|Port|Arthur|#rain|power|cut|"
    vectors = torch.eye(12)
    vectors[8] = vectors[4]
    relations = nodes.relations(vectors)
    assert torch.equal(relations > 0, relations.mT > 0)
    edges = {name: set(map(tuple, r.triu().nonzero().tolist())) for name, r in zip(RELATIONS, relations, strict=True)}
    assert edges == {
        "identity": {(i, i) for i in range(12)},
        "mention_word": {(0, 4), (1, 9), (1, 10), (2, 6), (2, 7), (3, 8)},
        "event_entity": {(0, 2), (0, 3), (1, 2), (1, 3)},
        "coreference": {(0, 3)},
        "next_word": {(i, i + 1) for i in range(4, 10)},
        "similarity": {(4, 8)},
    }


def test_decis_graph_keeps_the_words_nearest_to_the_events():
    nodes = nodes_of("[rain] " + "near " * 40 + "far " * 500 + "near " * 40 + "[damage]")
    words = [nodes.text[start:end] for start, end in nodes.words]
    assert words == ["rain", *["near"] * (MOST_WORDS - 2), "damage"]


def test_deci_encodes_each_tweet_once_and_saves_no_encoder(tiny_bert):
    model = build_model(Settings(model="deci", hidden_size=8, max_epochs=3), tiny_bert)
    encoded = []
    model.encoder.register_forward_hook(lambda _, inputs, states: encoded.append(len(states)))
    labelled = planted(20)
    assert len(train(lambda: model, [labelled], 0, CPU).curve) == 3
    assert sum(encoded) == (labelled.splits != "test").sum()
    assert not [name for name in model.learned() if name.startswith("encoder")]
