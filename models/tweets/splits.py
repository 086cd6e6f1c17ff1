"""Splits into training, validation and test, all of which keep retweets and near-duplicates together."""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..addresses import HANDLE, LINK_OR_HANDLE

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SPLIT_OF_TENTH = np.array(["train"] * 8 + ["validation", "test"])
# EventStoryLine's protocol keeps its last two topics for development.
VALIDATION_TOPICS = 2

_NOISE = re.compile(rf"\b(?:rt|mt|via)\s+{HANDLE}|{LINK_OR_HANDLE}")
_WORD = re.compile(r"\w+")
# Texts are near-duplicates if they share this much of their word pairs (Jaccard)...
_MIN_OVERLAP = 0.6
# ...or open with the same words, as a retweet that was cut short does.
_OPENING_WORDS = 10
# MinHash proposes two texts at the least overlap with probability 1 − (1 − 0.6³)^24, or 99.7%.
_BANDS, _HASHES_PER_BAND = 24, 3


def assign_splits(texts: Sequence[str]) -> np.ndarray:
    """Each text's split ("train", "validation" or "test"), whatever the seed and the texts' order."""
    return _SPLIT_OF_TENTH[duplicate_groups(texts) % 10]


def split_by_time(texts: Sequence[str], times: np.ndarray) -> np.ndarray:
    """The earliest 80% train and the latest 10% test. A text goes by the first posting of its group."""
    _, groups = np.unique(duplicate_groups(texts), return_inverse=True)
    first = np.full(groups.max() + 1, times.max())
    np.minimum.at(first, groups, times)
    earlier = np.searchsorted(np.sort(first[groups]), first[groups])
    return _SPLIT_OF_TENTH[10 * earlier // len(texts)]


def split_by_topic(texts: Sequence[str], topics: Sequence[str | None], fold: int, folds: int) -> np.ndarray:
    """The last topics validate, and the others are cut, in order, into `folds` blocks of which `fold` is tested.

    A text with no topic trains. One that repeats a text of a later split gets "", and plays no part.
    """
    ordered = sorted({topic for topic in topics if topic is not None}, key=lambda topic: (len(topic), topic))
    tested = np.array_split(np.array(ordered[:-VALIDATION_TOPICS]), folds)[fold - 1].tolist()
    rank_of = dict.fromkeys(ordered[-VALIDATION_TOPICS:], 1) | dict.fromkeys(tested, 2)
    ranks = np.array([rank_of.get(topic, 0) if topic else 0 for topic in topics])
    _, groups = np.unique(duplicate_groups(texts), return_inverse=True)
    latest = np.zeros(groups.max() + 1, int)
    np.maximum.at(latest, groups, ranks)
    return np.where(ranks == latest[groups], np.array(["train", "validation", "test"])[ranks], "")


def text_hashes(texts: Sequence[str]) -> np.ndarray:
    """Equal for texts that differ only in handles, links, case and punctuation."""
    return _hashes([_words(text) for text in texts])


def opening_hashes(texts: Sequence[str]) -> np.ndarray:
    """Equal for texts that open with the same words, which are always in one of the `duplicate_groups`."""
    return _hashes([_words(text)[:_OPENING_WORDS] for text in texts])


def duplicate_groups(texts: Sequence[str]) -> np.ndarray:
    """For each text, its group's hash: the least among the hashes of its members' words."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not len(texts):
        return np.empty(0, dtype=np.uint64)
    all_words = [_words(text) for text in texts]
    hashes, first, inverse = np.unique(_hashes(all_words), return_index=True, return_inverse=True)
    words = [all_words[i] for i in first]

    shingles = _shingles(words)
    sizes = np.diff(shingles.indptr)
    left, right = np.unique(np.hstack([_sharing(keys) for keys in _bands(shingles)]), axis=1)
    shared = np.asarray(shingles[left].multiply(shingles[right]).sum(axis=1)).ravel()
    alike = shared >= _MIN_OVERLAP * (sizes[left] + sizes[right] - shared)
    links = np.hstack([[left[alike], right[alike]], _sharing(_hashes([w[:_OPENING_WORDS] for w in words]))])

    graph = coo_array((np.ones(links.shape[1]), tuple(links)), shape=(len(words), len(words)))
    _, groups = connected_components(graph, directed=False)
    _, least = np.unique(groups, return_index=True)
    return hashes[least[groups]][inverse]


def _words(text: str) -> list[str]:
    return _WORD.findall(_NOISE.sub(" ", text.casefold()))


def _hashes(texts: Sequence[Sequence[str]]) -> np.ndarray:
    digests = b"".join(hashlib.sha256(" ".join(words).encode()).digest()[:8] for words in texts)
    return np.frombuffer(digests, dtype="<u8")


def _shingles(texts: Sequence[Sequence[str]]) -> "csr_array":
    """Which word pairs each text holds, by their checksums. No row is empty."""
    from scipy.sparse import csr_array

    rows = [sorted({zlib.crc32(f"{a} {b}".encode()) >> 8 for a, b in pairwise(["", *words, ""])}) for words in texts]
    columns = np.concatenate(rows)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns), np.int32), columns, starts), shape=(len(rows), 1 << 24))


def _bands(shingles: "csr_array") -> Iterator[np.ndarray]:
    """MinHash keys: two texts' keys are the likelier to agree the more word pairs they share."""
    values = shingles.indices.astype(np.uint64) + np.uint64(1)
    for band in range(_BANDS):
        multipliers = _hashes([[str(band), str(i)] for i in range(_HASHES_PER_BAND)]) | np.uint64(1)
        yield np.bitwise_xor.reduce([np.minimum.reduceat(values * m, shingles.indptr[:-1]) for m in multipliers])


def _sharing(keys: np.ndarray) -> np.ndarray:
    """Chains the items that have the same key, as [2, links]."""
    order = np.argsort(keys, kind="stable")
    return np.stack([order[:-1], order[1:]])[:, keys[order[:-1]] == keys[order[1:]]]
