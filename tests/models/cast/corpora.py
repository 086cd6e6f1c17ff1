"""Small corpora whose graphs can be worked out by hand."""

import json

import numpy as np

from knockon.models.classifiers.corpus import Corpus, Embeddings, Labelled, Mentions, Moments

NOWHERE = (np.nan, np.nan)
HOUSTON, PASADENA, DALLAS = (29.76, -95.37), (29.69, -95.21), (32.78, -96.80)


def make_corpus(times, event_tweets, vectors=None, positions=None, mentions=(), moments=()):
    """`mentions` holds (tweet, place, position), and `moments` (tweet, hour). Every [CLS] vector is zero."""
    count = len(event_tweets)
    vectors = np.eye(count) if vectors is None else np.asarray(vectors)
    return Corpus(
        texts=[f"tweet {number}" for number in range(len(times))],
        posted_at=np.array(times, dtype="datetime64[s]"),
        positions=np.array([NOWHERE] * len(times) if positions is None else positions).reshape(-1, 2),
        mentions=Mentions(
            tweets=np.array([m[0] for m in mentions], dtype=int),
            places=np.array([m[1] for m in mentions], dtype=int),
            positions=np.array([m[2] for m in mentions], dtype=float).reshape(-1, 2),
        ),
        moments=Moments(np.array([m[0] for m in moments], int), np.array([m[1] for m in moments], "datetime64[h]")),
        event_tweets=np.array(event_tweets, dtype=int),
        event_spans=np.tile([0, 5], (count, 1)),
        stored_embeddings=Embeddings(
            triggers=vectors.astype(np.float16),
            texts=np.zeros((1, vectors.shape[1]), np.float16),
            rows=np.column_stack([np.arange(count), np.zeros(count, int)]),
        ),
    )


def planted_corpus(tweets=300):
    """Each tweet has a hazard, an impact and a bystander in any order. The hazard causes the impact."""
    random = np.random.default_rng(0)
    roles = np.concatenate([random.permutation(3) for _ in range(tweets)])
    vectors = np.eye(8)[roles] + random.normal(scale=0.15, size=(len(roles), 8))
    times = np.datetime64("2020-01-01") + np.arange(tweets) * np.timedelta64(15, "m")
    positions = HOUSTON + random.normal(scale=0.2, size=(tweets, 2))
    corpus = make_corpus(times, np.repeat(np.arange(tweets), 3), vectors, positions)
    links = np.stack([np.flatnonzero(roles == 0), np.flatnonzero(roles == 1)])
    return Labelled(corpus, links, np.resize(["train", "train", "train", "validation", "test"], tweets))


def everyone(corpus):
    return np.ones(len(corpus.texts), bool)


def encoder_of_width(folder, width):
    """CaST reads stored vectors, and asks its encoder's folder only how wide they are."""
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", "hidden_size": width}))
    return folder


def edge_set(edges):
    return set(map(tuple, np.asarray(edges).T.tolist()))
