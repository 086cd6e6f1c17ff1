"""Algorithm 2: one graph of event, place and time nodes for each window of tweets."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch

from ...data_contracts.experiment.classifiers import Settings
from ..classifiers.corpus import Corpus, candidate_pairs, rows_of, window_numbers
from .edges import semantic_edges, spatial_edges, temporal_edges
from .features import event_vectors, spatial_features, temporal_features, tweet_spatial_features

EdgeKind = Literal["same_tweet", "semantic", "spatial", "temporal", "place", "time"]

# A busier window is cut into consecutive parts, which bounds the search for neighbours and a batch's memory.
MAX_WINDOW_EVENTS = 2000
_UNDATED_WINDOW_EVENTS = 250
# Geotagged tweets share a place node when they fall in one cell of this grid, about 11 km wide.
_CELLS_PER_DEGREE = 10


@dataclass(frozen=True, eq=False)
class WindowGraph:
    """Nodes are numbered events first, then places, then times.

    The events' vectors stay in the corpus's embeddings until a batch needs them.
    """

    corpus: Corpus
    events: np.ndarray  # [events]: their numbers in the corpus
    event_context: np.ndarray  # [events, 10]: t and s of Equation 4
    place_features: np.ndarray  # [places, 6]
    time_features: np.ndarray  # [times, 4]
    edges: Mapping[EdgeKind, np.ndarray]  # each [2, edges]

    @property
    def pairs(self) -> np.ndarray:
        """The candidates, [2, pairs], by the events' numbers in the corpus."""
        return self.events[self.edges["same_tweet"]]

    @property
    def edge_count(self) -> int:
        return sum(edges.shape[1] for edges in self.edges.values())


def window_graphs(corpus: Corpus, settings: Settings, centre: torch.Tensor, among: np.ndarray) -> Iterator[WindowGraph]:
    """Graphs of the tweets marked in `among`, less the windows that hold no candidate.

    Similarity is measured about `centre`, the mean training vector: an encoder's raw vectors all point
    much the same way.
    """
    context = np.hstack([temporal_features(corpus.posted_at), tweet_spatial_features(corpus)])
    positions = _best_positions(corpus)
    for events in _windows(corpus, settings.window_hours, among):
        tweets = corpus.event_tweets[events]
        in_turn = np.cumsum(np.diff(tweets, prepend=-1) != 0)
        candidates = candidate_pairs(in_turn)
        if not candidates.size:
            continue
        vectors = event_vectors(corpus.embeddings, events, settings.trigger_weight) - centre
        place_features, event_places = _place_nodes(corpus, tweets)
        time_features, event_times = _time_nodes(corpus, tweets)
        edges: dict[EdgeKind, np.ndarray] = {
            "same_tweet": candidates,
            "semantic": semantic_edges(in_turn, vectors, settings.neighbours, settings.min_similarity),
            "spatial": spatial_edges(in_turn, positions[tweets], settings.neighbours, settings.radius_km),
            "temporal": temporal_edges(corpus.posted_at[tweets], settings.neighbours),
            "place": _both_ways(event_places, len(events)),
            "time": _both_ways(event_times, len(events) + len(place_features)),
        }
        yield WindowGraph(corpus, events, context[tweets], place_features, time_features, edges)


def _windows(corpus: Corpus, hours: float, among: np.ndarray) -> Iterator[np.ndarray]:
    events = np.flatnonzero(among[corpus.event_tweets])
    numbers = window_numbers(corpus.posted_at[corpus.event_tweets[events]], hours)
    for window in np.split(events, np.flatnonzero(numbers[1:] != numbers[:-1]) + 1):
        if len(window) and np.isnat(corpus.posted_at[corpus.event_tweets[window[0]]]):
            yield from _parts(corpus, _by_content(corpus, window), _UNDATED_WINDOW_EVENTS)
        else:
            yield from _parts(corpus, window, MAX_WINDOW_EVENTS)


def _by_content(corpus: Corpus, events: np.ndarray) -> np.ndarray:
    """An order that owes nothing to the tweets' own, which would tell their times to a model without time."""
    tweets = corpus.event_tweets[events]
    checksums = [zlib.crc32(corpus.texts[tweet].encode()) for tweet in tweets.tolist()]
    return events[np.lexsort([*corpus.positions[tweets].T, checksums])]


def _parts(corpus: Corpus, events: np.ndarray, most: int) -> list[np.ndarray]:
    """About equal runs of events, cut between tweets."""
    parts = -(-len(events) // most)
    even_cuts = np.array([len(events) * part // parts for part in range(1, parts)], int)
    into_tweet = events[even_cuts] - corpus.first_events[corpus.event_tweets[events[even_cuts]]]
    return np.split(events, even_cuts - into_tweet)


def _best_positions(corpus: Corpus) -> np.ndarray:
    """Each tweet's own position or, failing that, that of the first resolved place that it names."""
    mentions = corpus.mentions
    resolved = np.flatnonzero(~np.isnan(mentions.positions[:, 0]))
    tweets, first = np.unique(mentions.tweets[resolved], return_index=True)
    named = np.full_like(corpus.positions, np.nan)
    named[tweets] = mentions.positions[resolved[first]]
    return np.where(np.isnan(corpus.positions), named, corpus.positions)


def _place_nodes(corpus: Corpus, tweets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A node for each place named and each grid cell posted from: its features, and [event, node] links."""
    mentions = corpus.mentions
    naming, rows = rows_of(mentions.tweets, tweets)
    _, first, named_nodes = np.unique(mentions.places[rows], return_index=True, return_inverse=True)

    geotagged = np.flatnonzero(~np.isnan(corpus.positions[tweets, 0]))
    cells = np.round(corpus.positions[tweets[geotagged]] * _CELLS_PER_DEGREE) / _CELLS_PER_DEGREE
    cells, cell_nodes = np.unique(cells, axis=0, return_inverse=True)

    positions = np.vstack([mentions.positions[rows[first]], cells])
    is_named = np.arange(len(positions)) < len(first)
    features = spatial_features(~is_named, is_named * 1, is_named & ~np.isnan(positions[:, 0]), positions)
    return features, np.hstack([[naming, named_nodes], [geotagged, len(first) + cell_nodes.ravel()]])


def _time_nodes(corpus: Corpus, tweets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A node for each hour posted in or named: its features, and [event, node] links."""
    dated = np.flatnonzero(~np.isnat(corpus.posted_at[tweets]))
    naming, rows = rows_of(corpus.moments.tweets, tweets)
    times = np.hstack([corpus.posted_at[tweets[dated]].astype("datetime64[h]"), corpus.moments.hours[rows]])
    hours, nodes = np.unique(times, return_inverse=True)
    return temporal_features(hours), np.unique([np.hstack([dated, naming]), nodes], axis=1)


def _both_ways(links: np.ndarray, first_node: int) -> np.ndarray:
    events, nodes = links[0], links[1] + first_node
    return np.hstack([[events, nodes], [nodes, events]])
