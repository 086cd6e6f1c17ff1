"""What CaST reads. Labels are kept apart from the corpus, so no feature or edge can depend on them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Embeddings:
    """The encoder's output, stored once for each distinct text. The matrices may be memory-mapped."""

    triggers: np.ndarray  # [distinct triggers, width]
    texts: np.ndarray  # [distinct texts, width]: the [CLS] vectors
    rows: np.ndarray  # [events, 2]: each event's row in `triggers` and in `texts`

    @property
    def width(self) -> int:
        return self.triggers.shape[1]


@dataclass(frozen=True)
class Mentions:
    """The distinct places that each tweet names, in the order of the tweets."""

    tweets: np.ndarray  # [mentions]
    places: np.ndarray  # [mentions]: one number for each place
    positions: np.ndarray  # [mentions, 2]: latitude and longitude, NaN where unresolved


@dataclass(frozen=True)
class Corpus:
    """Tweets are numbered in order of time, undated ones last; events in the order of their tweets."""

    posted_at: np.ndarray  # [tweets] datetime64[s] in UTC, NaT where unknown
    positions: np.ndarray  # [tweets, 2]: latitude and longitude from metadata, NaN where absent
    mentions: Mentions
    event_tweets: np.ndarray  # [events]
    embeddings: Embeddings


@dataclass(frozen=True)
class Labels:
    links: np.ndarray  # [2, links]: the events that are cause and effect
    splits: np.ndarray  # [tweets]: "train", "validation", "test", or "" for a tweet with no labels


def are_links(pairs: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Whether each of `pairs` [2, pairs] is among `links` [2, links]."""
    return np.isin(_codes(pairs), _codes(links))


def _codes(pairs: np.ndarray) -> np.ndarray:
    return pairs[0].astype(np.int64) << 32 | pairs[1]
