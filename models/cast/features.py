"""Equations 1 to 3: what is known of an event before it meets its neighbours."""

from collections.abc import Sequence

import numpy as np
import torch

from ..classifiers.corpus import Corpus, Embeddings, Labelled
from ..classifiers.model import E, PairModel

TEMPORAL_WIDTH = 4
SPATIAL_WIDTH = 6
_MOST_MENTIONS = 5
_EVENTS_PER_BLOCK = 8192


def event_vectors(embeddings: Embeddings, events: np.ndarray, trigger_weight: float) -> torch.Tensor:
    """Equation 1: v = α·v_trigger + (1 − α)·v_[CLS], as [events, width]."""
    rows = embeddings.rows[events]
    triggers = torch.from_numpy(embeddings.triggers[rows[:, 0]]).float()
    texts = torch.from_numpy(embeddings.texts[rows[:, 1]]).float()
    return texts.lerp_(triggers, trigger_weight)


def temporal_features(times: np.ndarray) -> np.ndarray:
    """Equation 2: t = [hour/24, weekday/7, month/12, day/31] in UTC, with Monday as 0. Zero where unknown."""
    days, months = times.astype("datetime64[D]"), times.astype("datetime64[M]")
    features = np.stack(
        [
            times.astype("datetime64[h]").astype(np.int64) % 24 / 24,
            (days.astype(np.int64) + 3) % 7 / 7,  # 1 January 1970 was a Thursday
            (months.astype(np.int64) % 12 + 1) / 12,
            ((days - months).astype(np.int64) + 1) / 31,
        ],
        axis=1,
    )
    return np.where(np.isnat(times)[:, None], 0, features).astype(np.float32)


def spatial_features(
    geotagged: np.ndarray, mentions: np.ndarray, resolved: np.ndarray, positions: np.ndarray
) -> np.ndarray:
    """Equation 3: s = [g1, g2, l1, l2, latitude/90, longitude/180].

    g1: there is a position in the metadata. g2: a place is named. l1: the number of distinct places named,
    out of five. l2, which the paper leaves undefined: a named place was resolved to coordinates.
    """
    share = np.minimum(mentions, _MOST_MENTIONS) / _MOST_MENTIONS
    coordinates = np.nan_to_num(positions) / (90, 180)
    return np.column_stack([geotagged, mentions > 0, share, resolved, coordinates]).astype(np.float32)


def tweet_spatial_features(corpus: Corpus) -> np.ndarray:
    """Equation 3 for every tweet, as [tweets, 6]."""
    mentions, count = corpus.mentions, len(corpus.posted_at)
    resolved = mentions.tweets[~np.isnan(mentions.positions[:, 0])]
    return spatial_features(
        geotagged=~np.isnan(corpus.positions[:, 0]),
        mentions=np.bincount(mentions.tweets, minlength=count),
        resolved=np.bincount(resolved, minlength=count) > 0,
        positions=corpus.positions,
    )


class Standardising(PairModel[E]):
    """Measures event vectors against the training events', since a few of an encoder's dimensions dwarf the rest."""

    fitted = ("centre", "spread")
    centre: torch.Tensor  # [width]: the mean
    spread: torch.Tensor  # [width]: the standard deviation

    @property
    def trigger_weight(self) -> float:
        return self.settings.trigger_weight

    def prepare(self, corpora: Sequence[Labelled]) -> None:
        sums = torch.zeros(2, corpora[0].corpus.embeddings.width, dtype=torch.float64)
        count = 0
        for labelled in corpora:
            events = np.flatnonzero(labelled.splits[labelled.corpus.event_tweets] == "train")
            count += len(events)
            for start in range(0, len(events), _EVENTS_PER_BLOCK):
                block = events[start : start + _EVENTS_PER_BLOCK]
                vectors = event_vectors(labelled.corpus.embeddings, block, self.trigger_weight).double()
                sums += torch.stack([vectors.sum(dim=0), vectors.square().sum(dim=0)])
        mean, mean_square = sums / count
        self.centre, self.spread = mean.float(), (mean_square - mean**2).clamp_min(1e-8).sqrt().float()
