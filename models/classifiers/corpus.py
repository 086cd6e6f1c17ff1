"""What a classifier reads. Labels are kept apart from the corpus, so no feature or edge can depend on them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

Span = tuple[int, int]
# The most places apart, in one text, that two events are tried as cause and effect.
PAIR_REACH = 99


@dataclass(frozen=True)
class Embeddings:
    """The frozen encoder's output, stored once for each distinct text. The matrices may be memory-mapped."""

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
class Moments:
    """The distinct hours that each tweet names, in the order of the tweets."""

    tweets: np.ndarray  # [moments]
    hours: np.ndarray  # [moments] datetime64[h] in UTC


@dataclass(frozen=True, eq=False)
class Corpus:
    """Tweets are numbered in order of time, undated ones last; events by tweet and then by place in its text."""

    texts: list[str]  # [tweets]
    posted_at: np.ndarray  # [tweets] datetime64[s] in UTC, NaT where unknown
    positions: np.ndarray  # [tweets, 2]: latitude and longitude from metadata, NaN where absent
    mentions: Mentions
    moments: Moments
    event_tweets: np.ndarray  # [events]
    event_spans: np.ndarray  # [events, 2]: each trigger's first character, and one past its last
    stored_embeddings: Embeddings | None = None

    @property
    def embeddings(self) -> Embeddings:
        assert self.stored_embeddings is not None, "the model's Kind does not ask for embeddings"
        return self.stored_embeddings

    @cached_property
    def first_events(self) -> np.ndarray:
        """[tweets + 1]: tweet t has the events from first_events[t] up to first_events[t + 1]."""
        return np.searchsorted(self.event_tweets, np.arange(len(self.texts) + 1))

    def trigger(self, event: int) -> str:
        start, end = self.event_spans[event]
        return self.texts[self.event_tweets[event]][start:end]

    def without_space(self) -> Self:
        nowhere = np.full_like(self.positions, np.nan)
        return replace(self, positions=nowhere, mentions=Mentions(np.empty(0, int), np.empty(0, int), nowhere[:0]))

    def without_time(self) -> Self:
        never = np.full_like(self.posted_at, np.datetime64("NaT"))
        return replace(self, posted_at=never, moments=Moments(np.empty(0, int), np.empty(0, "datetime64[h]")))


@dataclass(frozen=True)
class Labelled:
    corpus: Corpus
    links: np.ndarray  # [2, links]: the events that are cause and effect
    splits: np.ndarray  # [tweets]: "train", "validation", "test", or "" for a tweet with no labels

    def training_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The training split's candidates [2, pairs], and whether each is causal."""
        pairs = candidates(self.corpus, self.splits == "train")
        return pairs, are_links(pairs, self.links)


def window_numbers(posted_at: np.ndarray, hours: float) -> np.ndarray:
    """Windows count from 1970 and not from the first tweet, so new tweets move no other. The undated share one."""
    return posted_at.astype(np.int64) // round(hours * 3600)


def candidates(corpus: Corpus, among: np.ndarray) -> np.ndarray:
    """The ordered pairs of events [2, pairs] in the tweets marked in `among`, by cause and then by effect."""
    events = np.flatnonzero(among[corpus.event_tweets])
    return events[candidate_pairs(corpus.event_tweets[events])]


def candidate_pairs(groups: np.ndarray) -> np.ndarray:
    """As `pairs_within`, but only up to `PAIR_REACH` items apart, so that an article's pairs grow with its length."""
    at = np.arange(len(groups))
    firsts = np.maximum(np.searchsorted(groups, groups, side="left"), at - PAIR_REACH)
    ends = np.minimum(np.searchsorted(groups, groups, side="right"), at + PAIR_REACH + 1)
    sources, targets = spread(firsts, ends - firsts)
    return np.stack([sources, targets])[:, sources != targets]


def candidate_counts(events: np.ndarray) -> np.ndarray:
    """How many `candidate_pairs` groups of these sizes have."""
    reach = np.minimum(events - 1, PAIR_REACH)
    return reach * (2 * events - reach - 1)


def pairs_within(groups: np.ndarray) -> np.ndarray:
    """Every ordered pair [2, pairs] of two items of one group. `groups` is sorted."""
    sources, targets = rows_of(groups, groups)
    return np.stack([sources, targets])[:, sources != targets]


def rows_of(owners: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each place in `wanted` beside each row of the sorted `owners` that has its value."""
    starts = np.searchsorted(owners, wanted, side="left")
    return spread(starts, np.searchsorted(owners, wanted, side="right") - starts)


def spread(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lays ranges end to end: for each member, its range's number and its own value."""
    owners = np.repeat(np.arange(len(starts)), counts)
    return owners, np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(len(owners))


def are_links(pairs: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Whether each of `pairs` [2, pairs] is among `links` [2, links]."""
    return np.isin(pair_codes(pairs), pair_codes(links))


def pair_codes(pairs: np.ndarray) -> np.ndarray:
    """One number for each pair, which sorts by cause and then by effect."""
    return pairs[0].astype(np.int64) << 32 | pairs[1]
