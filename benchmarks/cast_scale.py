"""CaST at the paper's scale: building the graphs and one epoch, on generated tweets with their embeddings cached.

python -m benchmarks.cast_scale [--tweets 167000]
"""

import argparse
import json
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.lib.format import open_memmap

from knockon.data_contracts.experiment.classifiers import Settings
from knockon.models.catalog import build_model
from knockon.models.classifiers.corpus import Corpus, Embeddings, Labelled, Mentions, Moments, candidates
from knockon.models.classifiers.training import Descent, Split

WIDTH, DAYS, WORDS, TOWNS = 768, 5, 200, 300
# Tweets with 0 to 6 events: two on average, and three and a half ordered pairs, as in real ones.
EVENT_SHARES = (0.10, 0.28, 0.29, 0.19, 0.09, 0.03, 0.02)


def generate(tweets, folder):
    """Every text is distinct. Triggers cluster by word, so that every event has semantic neighbours."""
    random = np.random.default_rng(0)
    event_tweets = np.repeat(np.arange(tweets), random.choice(len(EVENT_SHARES), tweets, p=EVENT_SHARES))
    words = random.normal(size=(WORDS, WIDTH))
    for name, rows in (("triggers", len(event_tweets)), ("texts", tweets)):
        vectors = open_memmap(folder / f"{name}.npy", "w+", np.float16, (rows, WIDTH))
        for block in np.array_split(vectors, -(-rows // 10_000)):
            block[:] = words[random.integers(WORDS, size=len(block))] + random.normal(0, 0.4, block.shape)
    np.save(folder / "event_tweets.npy", event_tweets)
    (folder / "config.json").write_text(json.dumps({"model_type": "roberta", "hidden_size": WIDTH}))


def labelled_corpus(tweets, folder):
    random = np.random.default_rng(1)
    event_tweets = np.load(folder / "event_tweets.npy")
    times = np.datetime64("2017-08-26", "s") + np.sort(random.integers(DAYS * 86400, size=tweets))
    towns = random.normal((29.8, -95.4), 1, (TOWNS, 2))
    geotagged = random.random((tweets, 1)) < 0.2
    naming, dating = (np.flatnonzero(random.random(tweets) < share) for share in (0.5, 0.1))
    named = random.integers(TOWNS, size=len(naming))
    corpus = Corpus(
        texts=[f"tweet {number}" for number in range(tweets)],
        posted_at=times,
        positions=np.where(geotagged, random.normal((29.8, -95.4), 1, (tweets, 2)), np.nan),
        mentions=Mentions(naming, named, towns[named]),
        moments=Moments(dating, times[dating].astype("datetime64[D]").astype("datetime64[h]")),
        event_tweets=event_tweets,
        event_spans=np.tile([0, 5], (len(event_tweets), 1)),
        stored_embeddings=Embeddings(
            *(np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("triggers", "texts")),
            rows=np.column_stack([np.arange(len(event_tweets)), event_tweets]),
        ),
    )
    pairs = candidates(corpus, np.ones(tweets, bool))
    splits = random.choice(["train", "validation", "test"], tweets, p=(0.8, 0.1, 0.1))
    return Labelled(corpus, pairs[:, random.random(pairs.shape[1]) < 0.17], splits)


def measure(tweets, folder):
    corpora, model = [labelled_corpus(tweets, folder)], build_model(Settings(), folder)
    started = time.perf_counter()
    model.prepare(corpora)
    training, validation = (Split.of(model, corpora, split) for split in ("train", "validation"))
    built = time.perf_counter()
    Descent(model, model.optimizer(), training, validation, torch.tensor([0.6, 3.0]), seed=0).run_epoch(lambda *_: None)
    return {
        "training edges": sum(graph.edge_count for graph in training.is_causal),
        "graphs (s)": built - started,
        "epoch with validation (s)": time.perf_counter() - built,
        "peak memory (GB)": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tweets", type=int, default=167_000)
    tweets, results = parser.parse_args().tweets, []
    for size in (tweets // 10, tweets):
        # Each in a new process, so that the peak is its own.
        with TemporaryDirectory() as folder:
            for work in (generate, measure):
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    result = pool.submit(work, size, Path(folder)).result()
        results.append(result)
    print(f"{'tweets':28}{tweets // 10:>14,}{tweets:>14,}{'ratio':>8}")
    for name, (tenth, whole) in {name: [result[name] for result in results] for name in results[0]}.items():
        print(f"{name:28}{tenth:>14,.1f}{whole:>14,.1f}{whole / tenth:>8.1f}")


if __name__ == "__main__":
    main()
