from itertools import permutations

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.data_contracts.experiment.classifiers import Settings
from knockon.models.cast import windows
from knockon.models.cast.batches import collate, group_by_edges
from knockon.models.cast.edges import spatial_edges
from tests.models.cast.corpora import (
    DALLAS,
    HOUSTON,
    NOWHERE,
    PASADENA,
    edge_set,
    everyone,
    make_corpus,
    planted_corpus,
)


def graphs_of(corpus, among=None, **changes):
    centre = torch.zeros(corpus.embeddings.width)
    return list(
        windows.window_graphs(corpus, Settings(**changes), centre, everyone(corpus) if among is None else among)
    )


def both_ways(*pairs):
    return {*pairs, *(pair[::-1] for pair in pairs)}


def test_a_window_of_four_events():
    # Events 0 and 1 are posted from Houston; 2 names Pasadena and is like 0; 3 names Dallas.
    corpus = make_corpus(
        ["2017-08-27T00:10", "2017-08-27T00:50", "2017-08-27T02:00"],
        event_tweets=[0, 0, 1, 2],
        vectors=[[1, 0, 0], [0, 1, 0], [1, 0.1, 0], [0, 0, 1]],
        positions=[HOUSTON, NOWHERE, NOWHERE],
        mentions=[(1, 7, PASADENA), (2, 9, DALLAS)],
    )
    [graph] = graphs_of(corpus, neighbours=2)
    pasadena, dallas, cell, midnight, two_o_clock = range(4, 9)
    assert {kind: edge_set(edges) for kind, edges in graph.edges.items()} == {
        "same_tweet": both_ways((0, 1)),
        "semantic": both_ways((0, 2)),
        "spatial": both_ways((0, 2), (1, 2)),
        "temporal": {(0, 2), (1, 2), (1, 3), (2, 3)},
        "place": both_ways((0, cell), (1, cell), (2, pasadena), (3, dallas)),
        "time": both_ways((0, midnight), (1, midnight), (2, midnight), (3, two_o_clock)),
    }
    assert graph.place_features[2] == pytest.approx([1, 0, 0, 0, 29.8 / 90, -95.4 / 180])
    assert graph.time_features[:, 0] == pytest.approx([0, 2 / 24])


def test_an_hour_that_is_named_is_a_node_too():
    times = ["2017-08-27T00:10", "2017-08-27T02:00"]
    [graph] = graphs_of(make_corpus(times, [0, 0, 1], moments=[(1, "2017-08-27T00"), (1, "2017-08-27T02")]))
    midnight, two_o_clock = 3, 4
    assert edge_set(graph.edges["time"]) == both_ways((0, midnight), (1, midnight), (2, midnight), (2, two_o_clock))
    assert graph.edges["time"].shape == (2, 8)


def test_nearness_crosses_the_date_line():
    positions = np.array([(-17, 179.9), (-17, -179.9), (-17, 178)])
    assert edge_set(spatial_edges(np.arange(3), positions, 2, radius_km=50)) == both_ways((0, 1))


def test_windows_follow_the_clock_and_undated_tweets_stand_apart():
    times = ["2017-08-27T05:59", "2017-08-27T06:00", "2017-08-27T11:59", "NaT"]
    graphs = graphs_of(make_corpus(times, [0, 0, 1, 1, 2, 2, 3, 3]))
    assert [graph.events.tolist() for graph in graphs] == [[0, 1], [2, 3, 4, 5], [6, 7]]
    assert graphs[-1].edge_count == 2


def test_a_busy_window_is_cut_between_tweets(monkeypatch):
    monkeypatch.setattr(windows, "MAX_WINDOW_EVENTS", 10)
    corpus = make_corpus(["2017-08-27"] * 11, np.repeat(np.arange(11), 3))
    assert [len(graph.events) for graph in graphs_of(corpus)] == [6, 9, 9, 9]


def test_a_graph_holds_only_the_chosen_tweets():
    labels = planted_corpus(40)
    corpus = labels.corpus
    events = np.concatenate([graph.events for graph in graphs_of(corpus, among=labels.splits == "train")])
    assert events.tolist() == np.flatnonzero(labels.splits[corpus.event_tweets] == "train").tolist()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 20), st.integers(0, 4), st.sampled_from([HOUSTON, PASADENA, NOWHERE]))),
    st.integers(0, 3),
)
def test_every_pair_is_a_candidate_once_and_neighbours_are_bounded(tweets, neighbours):
    tweets.sort(key=lambda tweet: tweet[0])
    event_tweets = [number for number, tweet in enumerate(tweets) for _ in range(tweet[1])]
    times = [np.datetime64(tweet[0], "h") for tweet in tweets]
    corpus = make_corpus(times, event_tweets, np.ones((len(event_tweets), 2)), [tweet[2] for tweet in tweets])
    graphs = graphs_of(corpus, neighbours=neighbours)

    expected = [(a, b) for a, b in permutations(range(len(event_tweets)), 2) if event_tweets[a] == event_tweets[b]]
    assert [tuple(pair) for graph in graphs for pair in graph.pairs.T.tolist()] == expected
    for graph in graphs:
        for kind in ("semantic", "spatial", "temporal"):
            sources, targets = corpus.event_tweets[graph.events[graph.edges[kind]]]
            assert (sources != targets).all()
            assert np.bincount(graph.edges[kind][1]).max(initial=0) <= neighbours
        earlier, later = corpus.posted_at[corpus.event_tweets[graph.events[graph.edges["temporal"]]]]
        assert (earlier < later).all()


def test_batches_keep_to_their_edge_budget_and_lose_nothing():
    graphs = graphs_of(planted_corpus(100).corpus, window_hours=1)
    groups = list(group_by_edges(graphs, 400))
    assert [graph for group in groups for graph in group] == graphs
    assert 1 < len(groups) < len(graphs)
    assert all(collate(group, 0.7, torch.device("cpu")).edges.shape[1] <= 400 for group in groups)
