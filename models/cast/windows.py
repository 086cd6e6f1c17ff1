"""Algorithm 2: one graph of event, place and time nodes for each window of tweets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch

from ...data_contracts.experiment.tweets import CastSettings
from .corpus import Corpus
from .edges import same_tweet_edges, semantic_edges, spatial_edges, temporal_edges
from .features import event_vectors, spatial_features, temporal_features, tweet_spatial_features

EdgeKind = Literal["same_tweet", "semantic", "spatial", "temporal", "place", "time"]

# A busier window is cut into consecutive parts, which bounds the search for neighbours and a batch's memory.
MAX_WINDOW_EVENTS = 2000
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


def window_graphs(
    corpus: Corpus, settings: CastSettings, centre: torch.Tensor, among: np.ndarray | None = None
) -> Iterator[WindowGraph]:
    """Graphs of the tweets marked in `among` (all by default), less the windows that hold no candidate.

    Similarity is measured about `centre`, the mean training vector: an encoder's raw vectors all point
    much the same way.
    """
    context = np.hstack([temporal_features(corpus.posted_at), tweet_spatial_features(corpus)])
    positions = _best_positions(corpus)
    for events in _windows(corpus, settings.window_hours, among):
        tweets = corpus.event_tweets[events]
        candidates = same_tweet_edges(tweets)
        if not candidates.size:
            continue
        vectors = event_vectors(corpus.embeddings, events, settings.trigger_weight) - centre
        place_features, event_places = _place_nodes(corpus, tweets)
        time_features, event_times = _time_nodes(corpus.posted_at[tweets])
        edges: dict[EdgeKind, np.ndarray] = {
            "same_tweet": candidates,
            "semantic": semantic_edges(tweets, vectors, settings.neighbours, settings.min_similarity),
            "spatial": spatial_edges(tweets, positions[tweets], settings.neighbours, settings.radius_km),
            "temporal": temporal_edges(corpus.posted_at[tweets], settings.neighbours),
            "place": _both_ways(event_places, len(events)),
            "time": _both_ways(event_times, len(events) + len(place_features)),
        }
        yield WindowGraph(corpus, events, context[tweets], place_features, time_features, edges)


def _windows(corpus: Corpus, hours: float, among: np.ndarray | None) -> Iterator[np.ndarray]:
    """Windows count from 1970 and not from the first tweet, so new tweets move no other window."""
    events = np.arange(len(corpus.event_tweets))
    if among is not None:
        events = events[among[corpus.event_tweets]]
    numbers = corpus.posted_at[corpus.event_tweets[events]].astype(np.int64) // round(hours * 3600)
    for window in np.split(events, np.flatnonzero(numbers[1:] != numbers[:-1]) + 1):
        tweets = corpus.event_tweets[window]
        parts = -(-len(window) // MAX_WINDOW_EVENTS)
        even_cuts = [len(window) * part // parts for part in range(1, parts)]
        yield from np.split(window, np.searchsorted(tweets, tweets[even_cuts]))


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
    starts = np.searchsorted(mentions.tweets, tweets, side="left")
    counts = np.searchsorted(mentions.tweets, tweets, side="right") - starts
    naming = np.repeat(np.arange(len(tweets)), counts)
    rows = np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(len(naming))
    _, first, named_nodes = np.unique(mentions.places[rows], return_index=True, return_inverse=True)

    geotagged = np.flatnonzero(~np.isnan(corpus.positions[tweets, 0]))
    cells = np.round(corpus.positions[tweets[geotagged]] * _CELLS_PER_DEGREE) / _CELLS_PER_DEGREE
    cells, cell_nodes = np.unique(cells, axis=0, return_inverse=True)

    positions = np.vstack([mentions.positions[rows[first]], cells])
    is_named = np.arange(len(positions)) < len(first)
    features = spatial_features(~is_named, is_named * 1, is_named & ~np.isnan(positions[:, 0]), positions)
    return features, np.hstack([[naming, named_nodes], [geotagged, len(first) + cell_nodes.ravel()]])


def _time_nodes(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A node for each hour: its features, and [event, node] links."""
    dated = np.flatnonzero(~np.isnat(times))
    hours, nodes = np.unique(times[dated].astype("datetime64[h]"), return_inverse=True)
    return temporal_features(hours), np.stack([dated, nodes])


def _both_ways(links: np.ndarray, first_node: int) -> np.ndarray:
    events, nodes = links[0], links[1] + first_node
    return np.hstack([[events, nodes], [nodes, events]])
