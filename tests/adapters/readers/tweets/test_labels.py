import json

import pytest

from knockon.adapters.readers.tweets.labels import checked_labels

TEXT = "🌀 Terrain: rain &amp; more rain left roads under  water"
EVENTS = [
    {"id": "e1", "trigger": "rain", "arguments": {}},
    {"id": "e2", "trigger": "rain", "arguments": {}},
    {"id": "e3", "trigger": "under water", "arguments": {"arg_1": "roads"}},
]
RELATION = {"relation": True, "pairs": [{"CAUSE": "e2", "EFFECT": "e3"}]}
TWEET = {
    "tweet_text": TEXT,
    "tokens": TEXT.split(),
    "events": EVENTS,
    "causal_relation": RELATION,
    "tweet_id": "1",
    "date_numeric": "1503706832",
    "geolocation": "Houston, TX",
    "bounding_box": "(29,-96),(29,-95),(30,-95),(30,-96)",
}


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_labelled_tweets_without_spans(save, ingest, name):
    raw_copy = {"tweet_id": "1", "tweet_text": TEXT + " https://example.org", "date_numeric": "1503706832"}
    corpus = ingest(save(name, [raw_copy, TWEET, TWEET | {"tweet_id": "2", "events": EVENTS[:2]}]))
    assert corpus.tweets.drop("posted_at").rows() == [("1", TEXT, 29.5, -95.5, "box", "Houston, TX", False, True)]
    assert corpus.events.rows() == [
        ("1", "e1", "rain", 11, 15, None, *[None] * 4),
        ("1", "e2", "rain", 27, 31, None, *[None] * 4),
        ("1", "e3", "under  water", 43, 55, '{"arg_1": "roads"}', *[None] * 4),
    ]
    assert corpus.links.rows() == [("1", "e2", "e3")]
    [(_, line, reason, raw)] = corpus.rejected.rows()
    assert (line, json.loads(raw)["tweet_id"]) == (3, "2")
    assert 'EFFECT is "e3"' in reason


def test_an_event_may_have_a_type_a_status_and_a_thing(save, ingest):
    meanings = [{"type": "Rain"}, {"type": "of my own", "status": "any"}, {"type": "flood", "status": "expected"}]
    meanings[2]["thing"] = "Roads"
    events = [event | meaning for event, meaning in zip(EVENTS, meanings, strict=True)]
    corpus = ingest(save("a.jsonl", [TWEET | {"events": events}]))
    assert corpus.events.select("event_type", "status", "thing_start", "thing_end").rows() == [
        ("rain", "reported", None, None),
        (None, None, None, None),
        ("flood", "expected", TEXT.index("roads"), TEXT.index(" under")),
    ]


@pytest.mark.parametrize(
    ("events", "relation", "fault"),
    [
        ([EVENTS[0] | {"type": "rain", "status": "maybe"}], {}, "choose one of reported"),
        ([EVENTS[0] | {"type": "rain", "thing": "bridge"}], {}, 'the thing "bridge" is not in the text'),
        ([{"id": "e", "trigger": "rain", "span": [0, 4]}], {}, "does not hold the trigger"),
        ([{"id": "e", "trigger": "road"}], {}, "is not in the text"),
        ([{"trigger": "rain"}], {}, "needs an `id`"),
        ([EVENTS[0], EVENTS[0]], {}, "two events have the id"),
        (["rain"], {}, "not a JSON object"),
        (None, {}, "needs `events`"),
        (EVENTS, None, "needs `causal_relation`"),
        (EVENTS, {"relation": True, "pairs": []}, "`pairs` is empty"),
        (EVENTS, RELATION | {"relation": False}, "`pairs` is not empty"),
        (EVENTS, {"pairs": [{"cause": "e1", "effect": "e1"}]}, "to itself"),
    ],
)
def test_broken_labels_name_their_fault(events, relation, fault):
    assert fault in json.loads(checked_labels(TEXT, None, json.dumps(events), json.dumps(relation)))["fault"]


def test_the_labelled_harvey_set(shared_data, ingest):
    corpus = ingest(shared_data / "tweets/labelled/harvey-model-labelled.jsonl")
    assert (corpus.counts, corpus.events.height, corpus.links.height) == ((3000, 0, 0, 0), 6078, 1792)
    assert corpus.tweets["latitude"].count() == 540
    spans = corpus.events.join(corpus.tweets, on="tweet_id").select("text", "span_start", "span_end", "trigger")
    assert all(text[start:end] == trigger for text, start, end, trigger in spans.rows())
