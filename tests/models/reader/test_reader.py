import random
import re
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file

from knockon.adapters.readers.reader_labels import written_examples
from knockon.labels import POSTS
from knockon.models.classifiers.saved import READY_READER, WEIGHTS_FILE
from knockon.models.reader.calibration import Curve
from knockon.models.reader.decoding import whole_names
from knockon.models.reader.reader import Reader
from knockon.models.reader.reading import Event, EventPair, Example, Reading
from knockon.models.reader.saving import load_network
from knockon.models.reader.scores import Tally, measure, tallies
from knockon.models.reader.storms import storm_name
from knockon.models.reader.variation import with_other_storms
from knockon.models.reader.weights import packed
from knockon.models.reader.words import PASSAGE_PIECES

PARTS = [
    "flood",
    "Roads closed",
    "#Big_Rain2020",
    " ",
    " ",
    ". ",
    "\n",
    "@ann",
    "https://t.co/x",
    "🌊🌊",
    "洪水",
    "سيول",
    "\0",
    "é" * 90,
]
TEXTS = st.lists(st.sampled_from(PARTS) | st.text(max_size=4), max_size=120).map("".join)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(text=TEXTS)
def test_words_are_in_order_and_passages_fit(reader, text):
    passages = reader.base.vocabulary.passages(text)
    assert all(0 < sum(len(word.pieces) for word in passage) <= PASSAGE_PIECES for passage in passages)
    spans = [(0, 0), *(word.span for passage in passages for word in passage), (len(text), None)]
    assert all(before[1] <= after[0] for before, after in pairwise(spans))


def test_case_links_and_handles_change_no_piece(reader):
    texts = ["RT @a_b: POWER OUT in Calgary, says @ann https://t.co/x", "power out in calgary, says @bo@host.example"]
    one, other = ([word.pieces for word in reader.base.vocabulary.passages(text)[0]] for text in texts)
    assert one == other


def test_a_reading_does_not_depend_on_the_texts_beside_it(reader):
    texts = [example.reading.text for example in written_examples()[::200]]
    for together, text in zip(reader.read(texts), texts, strict=True):
        [alone] = reader.read([text])
        assert [(e.span, e.type) for e in alone.events] == [(e.span, e.type) for e in together.events]
        assert [p.probability for p in alone.pairs] == pytest.approx([p.probability for p in together.pairs], abs=0.02)


def test_a_long_text_is_read_to_its_end(reader):
    text = "The committee met on Tuesday and talked about next year's plans. " * 60 + "Flooding has closed the road."
    [reading] = reader.read([text])
    [link] = reading.links(reader.calibration.threshold)
    assert [reading.at(reading.events[end].span) for end in (link.cause, link.effect)] == ["Flooding", "closed"]


def test_a_given_trigger_is_not_in_doubt(reader):
    text = "The flood closed the road and the flood stayed"
    [reading] = reader.read([text], [[(4, 9), (34, 39)]])
    assert min(event.probability for event in reading.events) > 0.8


def test_given_triggers_keep_their_order_even_where_they_are_no_word(reader):
    text = "Flooding closed the road https://t.co/flood"
    [reading, empty, blank] = reader.read([text, text, ""], [[(9, 15), (38, 43), (0, 8)], [], None])
    assert [event.type for event in reading.events] == ["road_closure", "other", "flood"]
    assert [(link.cause, link.effect) for link in reading.links(0.5)] == [(2, 0)]
    assert empty.events == blank.events == ()


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_quantised_layers_read_as_torchs_do(reader, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    texts = [example.reading.text for example in written_examples()[::100]]
    plain = Reader(load_network(READY_READER).to(device), reader.base, reader.calibration)
    expected = [Example(Reading(r.text, r.events, tuple(r.links(0.5)), r.places)) for r in plain.read(texts)]
    assert min(tally.f1 for tally in measure(reader.read(texts), expected, 0.5).values()) > 0.9


def test_the_weights_are_small_and_saving_them_again_loses_nothing():
    assert (READY_READER / WEIGHTS_FILE).stat().st_size <= 25_000_000
    once = packed(load_network(READY_READER))
    for name, stored in load_file(READY_READER / WEIGHTS_FILE).items():
        torch.testing.assert_close(once[name], stored, atol=0, rtol=1e-6)


def test_the_labels_of_real_posts_hold_no_text():
    assert '"text"' not in POSTS.read_text()


@pytest.mark.parametrize(
    ("kind", "names", "expected"),
    [
        ("cyclone", {4: "IRMA"}, "Irma"),
        ("cyclone", {3: "HurricaneIrma2017"}, "Irma"),
        ("cyclone", {3: "typhoonpablo"}, "Pablo"),
        ("cyclone", {9: "Irma"}, "Irma"),
        ("cyclone", {8: "Irma", 9: "Jose"}, None),
        ("storm", {9: "Irma"}, None),
        ("flood", {4: "Irma"}, None),
    ],
)
def test_a_storms_name(kind, names, expected):
    assert storm_name(kind, (3, 3), names) == expected


@pytest.mark.parametrize(
    ("tag", "expected"), [("TyphoonZorvak", "Zorvak"), ("Zorvak", "Zorvak"), ("hurricane", "Irma")]
)
def test_a_tag_with_an_unknown_name_is_not_the_storm_that_the_post_names_too(tag, expected):
    assert storm_name("cyclone", (3, 3), {9: "Irma"}, tag) == expected


@pytest.mark.parametrize(
    ("marked", "names"),
    [
        ("[Santiago de] [Compostela], [Spain]", ["Santiago de Compostela", "Spain"]),
        ("#[Port]_[Said] #[Suez_][Canal] [_]", ["Port_Said", "Suez_Canal"]),
        ("[Katy] [Texas.] and the [U.S.]", ["Katy", "Texas", "U.S."]),
    ],
)
def test_a_places_name_is_whole(marked, names):
    text = re.sub(r"[][]", "", marked)
    spans = [(m.start() - 2 * i, m.end() - 2 * i - 2) for i, m in enumerate(re.finditer(r"\[.*?]", marked))]
    assert [text[slice(*span)] for span in whole_names(text, spans)] == names


def test_renaming_a_storm_moves_the_spans():
    text = "#HurricaneIrma and IRMA closed roads in Miami"
    events = (Event((1, 14), "cyclone"), Event((24, 30), "road_closure", thing=(31, 36)))
    example = Example(Reading(text, events, places=((40, 45),)), storm_names=((10, 14), (19, 23)))
    varied = [with_other_storms(example, random.Random(seed)) for seed in range(20)]
    assert len({one.reading.text for one in varied}) > 5
    for one in varied:
        reading, (name, again) = one.reading, map(one.reading.at, one.storm_names)
        spans = (reading.events[0].span, reading.events[1].span, reading.events[1].thing, *reading.places)
        assert list(map(reading.at, spans)) == [f"Hurricane{name}", "closed", "roads", "Miami"]
        assert again == name.upper()


def test_scores_match_by_overlap_and_mind_the_direction():
    text = "flood water shut it"
    labelled = Reading(text, (Event((0, 11), "flood"), Event((12, 16), "road_closure")), (EventPair(0, 1),))
    events = (Event((0, 5), "flood"), Event((6, 11), "other"), Event((12, 16), "school_closure"))
    counts = tallies(
        Reading(text, events, (EventPair(0, 2), EventPair(2, 0), EventPair(1, 2, 0.4))), Example(labelled), 0.5
    )
    assert [counts[name] for name in ("triggers", "links", "types", "cascades")] == [
        Tally(2, 3, 2), Tally(1, 2, 1), Tally(1, 2, 2), Tally(0, 2, 1)
    ]  # fmt: skip


def test_a_curve_follows_many_outcomes_and_not_a_few():
    draw = np.random.default_rng(0)
    logits = draw.normal(size=(5000, 1)) * 4
    is_right = draw.random(5000) < Curve((0.5,), -1).probabilities(logits)
    fitted = Curve((1.0,)).refitted(logits, is_right)
    assert (*fitted.weights, fitted.bias) == pytest.approx((0.5, -1), abs=0.1)
    assert Curve((1.0,)).refitted(logits[:0], is_right[:0]) == Curve((1.0,))
