"""Corpora with a known answer, and the training of a baseline on them."""

import re
from dataclasses import replace

import numpy as np
import torch

from knockon.data_contracts.experiment.classifiers import Settings
from knockon.models.catalog import build_model
from knockon.models.classifiers.corpus import Corpus, Embeddings, Labelled, Mentions, Moments, candidates
from knockon.models.classifiers.training import train

CPU = torch.device("cpu")
WIDTH = 32
ROLES = (("storm", "quake", "rain"), ("outage", "damage", "closure"), ("meeting", "concert", "match"))
FILLERS = ("the", "near", "today", "Houston", "and", "big")


def corpus_of(*marked):
    """Each text has its triggers in square brackets."""
    spans = [
        (tweet, match.start() - 2 * rank, match.end() - 2 * rank - 2)
        for tweet, text in enumerate(marked)
        for rank, match in enumerate(re.finditer(r"\[.+?\]", text))
    ]
    events, nothing = np.array(spans, int).reshape(-1, 3), np.empty(0, int)
    return Corpus(
        texts=[re.sub(r"\[(.+?)\]", r"\1", text) for text in marked],
        posted_at=np.full(len(marked), "NaT", "datetime64[s]"),
        positions=np.full((len(marked), 2), np.nan),
        mentions=Mentions(nothing, nothing, np.empty((0, 2))),
        moments=Moments(nothing, nothing.astype("datetime64[h]")),
        event_tweets=events[:, 0],
        event_spans=events[:, 1:],
    )


def with_vectors(corpus, vectors):
    rows = np.column_stack([np.arange(len(vectors)), np.zeros(len(vectors), int)])
    texts = np.zeros((1, vectors.shape[1]), np.float16)
    return replace(corpus, stored_embeddings=Embeddings(vectors.astype(np.float16), texts, rows))


def planted(tweets=100):
    """Each tweet has a hazard, an impact and perhaps a bystander, in any order. The hazard causes the impact."""
    random = np.random.default_rng(0)
    casts = [random.permutation(random.integers(2, 4)) for _ in range(tweets)]
    texts = [
        " ".join(
            word for r in cast for word in (*random.choice(FILLERS, r % 2 + t % 2), f"[{random.choice(ROLES[r])}]")
        )
        for t, cast in enumerate(casts)
    ]
    roles = np.concatenate(casts)
    vectors = 3 * np.eye(WIDTH)[roles] + random.normal(scale=0.5, size=(len(roles), WIDTH))
    links = np.stack([np.flatnonzero(roles == 0), np.flatnonzero(roles == 1)])
    splits = np.resize(["train", "train", "train", "validation", "test"], tweets)
    return Labelled(with_vectors(corpus_of(*texts), vectors), links, splits)


def with_additive_noise(labelled):
    """The effect's vector becomes a curve of the cause's, plus noise."""
    random = np.random.default_rng(0)
    vectors = random.uniform(-1.7, 1.7, size=(len(labelled.corpus.event_tweets), 256))
    causes, effects = labelled.links
    vectors[effects] = vectors[causes] ** 2 - 1 + random.uniform(-0.5, 0.5, size=(len(causes), 256))
    return replace(labelled, corpus=with_vectors(labelled.corpus, vectors))


def in_reading_order(labelled):
    """Each event causes those that follow it."""
    pairs = candidates(labelled.corpus, labelled.splits != "")
    return replace(labelled, links=pairs[:, pairs[0] < pairs[1]])


def fit(corpora, encoder=None, device=CPU, seed=0, **settings):
    return train(lambda: build_model(Settings(**settings), encoder), corpora, seed, device)
