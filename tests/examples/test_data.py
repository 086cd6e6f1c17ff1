"""The example data agrees with itself."""

import csv
import json
import re
from datetime import datetime
from importlib.resources import files

import networkx as nx
import pytest

DATA = files("knockon.examples") / "data"


def tokens_of(text):
    return re.findall(r"\w+|[^\w\s]", text)


def read_csv(name):
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def tweets():
    return [json.loads(line) for line in (DATA / "tweets.jsonl").read_text(encoding="utf-8").splitlines()]


def test_spans_match_their_triggers(tweets):
    for tweet in tweets:
        for event in tweet["events"]:
            start, end = event["span"]
            assert tweet["tweet_text"][start:end] == event["trigger"], tweet["tweet_id"]
            assert set(tokens_of(event["trigger"])) <= set(tweet["tokens"]), tweet["tweet_id"]


def test_links_join_two_events_of_their_tweet(tweets):
    for tweet in tweets:
        event_ids = {event["id"] for event in tweet["events"]}
        links = tweet["causal_relation"]["pairs"]
        assert len(event_ids) == len(tweet["events"]), tweet["tweet_id"]
        assert tweet["causal_relation"]["relation"] == bool(links), tweet["tweet_id"]
        for link in links:
            assert len({link["CAUSE"], link["EFFECT"]} & event_ids) == 2, tweet["tweet_id"]


def test_masks_mark_the_linked_triggers(tweets):
    for tweet in tweets:
        linked = {event_id for link in tweet["causal_relation"]["pairs"] for event_id in link.values()}
        words = [word for event in tweet["events"] if event["id"] in linked for word in tokens_of(event["trigger"])]
        marked = [token for token, role in zip(tweet["tokens"], tweet["mask"], strict=True) if role != "O"]
        assert marked == words, tweet["tweet_id"]


def test_both_dates_name_the_same_moment(tweets):
    for tweet in tweets:
        posted = datetime.strptime(tweet["date_str"], "%a %b %d %H:%M:%S %z %Y")
        assert posted.timestamp() == int(tweet["date_numeric"]), tweet["tweet_id"]


def test_ids_and_texts_are_distinct_across_labelled_and_raw_tweets(tweets):
    raw = read_csv("raw-tweets.csv")
    ids = {tweet["tweet_id"] for tweet in tweets} | {row["id"] for row in raw}
    texts = {tweet["tweet_text"].casefold() for tweet in tweets} | {row["text"].casefold() for row in raw}
    assert (len(tweets), len(raw)) == (320, 60)
    assert len(ids) == len(texts) == len(tweets) + len(raw)


def test_reference_is_acyclic_and_holds_a_mechanism_for_every_pair():
    reference = nx.DiGraph((row["cause"], row["effect"]) for row in read_csv("reference.csv"))
    pairs = read_csv("pairs.csv")
    assert nx.is_directed_acyclic_graph(reference)
    assert len({pair["id"] for pair in pairs}) == 6
    for pair in pairs:
        assert nx.shortest_path_length(reference, pair["cause"], pair["effect"]) >= 2, pair["id"]
