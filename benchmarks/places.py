"""Place mentions and their positions, against IDRISI's labels for tweets of Hurricane Harvey.

    python -m benchmarks.places FOLDER [--model dslim/distilbert-NER]

FOLDER holds idrisi-harvey-mentions.jsonl and idrisi-harvey-geolocated.jsonl. The rules were developed on one half of
the tweets, so the other half is the fair figure.
"""

import argparse
import hashlib
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics.pairwise import haversine_distances

from knockon.adapters.hub import models as hub
from knockon.models.tweets.gazetteer import gazetteer
from knockon.models.tweets.ner import PlaceFinder
from knockon.models.tweets.places import locate
from knockon.models.tweets.region import EARTH_RADIUS_KM
from knockon.models.tweets.triggers import storm_names

MIN_F1 = 0.80
MIN_RESOLVED = 0.75
WITHIN_KM = 50
PARTS = {"development": {0}, "held out": {1}, "whole": {0, 1}}


def read(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def half(tweet):
    return hashlib.sha256(tweet["tweet_id"].encode()).digest()[0] % 2


def span_scores(tweets, found):
    """Precision, recall and F1 over exact spans, of every type."""
    labelled = {
        (t["tweet_id"], label["start_offset"], label["end_offset"]) for t in tweets for label in t["location_mentions"]
    }
    predicted = {(t["tweet_id"], mention.start, mention.end) for t in tweets for mention in found[t["text"]]}
    right = len(labelled & predicted)
    return right / len(predicted), right / len(labelled), 2 * right / (len(labelled) + len(predicted))


def towns_resolved(tweets, found):
    """For each labelled town, whether it was found and placed. A miss counts against, and so does a wrong label."""
    return [
        any(is_near(mention, label) for mention in found[tweet["text"]])
        for tweet in tweets
        for label in tweet["location_mentions"]
        if label["type"] == "City/town"
    ]


def is_near(mention, label):
    # An overlap is enough, since some of this file's offsets are out by one.
    overlaps = mention.start < label["end_offset"] and mention.end > label["start_offset"]
    if not (overlaps and mention.place and mention.place.latitude is not None):
        return False
    ours = mention.place.latitude, mention.place.longitude
    theirs = float(label["osm_json"]["lat"]), float(label["osm_json"]["lon"])
    return EARTH_RADIUS_KM * haversine_distances(np.radians([ours, theirs]))[0, 1] <= WITHIN_KM


def timed(name, function, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    result = function(*arguments)
    print(f"{name}: {time.process_time() - cpu:.2f} s of CPU, {time.perf_counter() - wall:.2f} s of wall time")
    return result


def report(title, found, spanned, geolocated):
    """Prints each part's figures, and tells whether all meet the targets."""
    print(f"\n{title:<24}precision  recall      F1  towns within {WITHIN_KM} km")
    met = True
    for part, halves in PARTS.items():
        precision, recall, f1 = span_scores([tweet for tweet in spanned if half(tweet) in halves], found)
        towns = towns_resolved([tweet for tweet in geolocated if half(tweet) in halves], found)
        print(f"{part:<24}{precision:9.3f}{recall:8.3f}{f1:8.3f}  {np.mean(towns):.1%} ({sum(towns)} of {len(towns)})")
        met &= f1 >= MIN_F1 and np.mean(towns) >= MIN_RESOLVED
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="dslim/distilbert-NER")
    options = parser.parse_args()

    spanned = read(options.folder / "idrisi-harvey-mentions.jsonl")
    geolocated = read(options.folder / "idrisi-harvey-geolocated.jsonl")
    texts = sorted({tweet["text"] for tweet in spanned + geolocated})
    storms, no_geotags = storm_names(texts), np.empty((0, 2))
    revision = hub.cached_revision(options.model) or hub.resolve_revision(options.model)
    finder = PlaceFinder(hub.download(options.model, revision), torch.device("cpu"), torch.float32)

    print(f"{len(texts)} distinct texts, {torch.get_num_threads()} threads")
    spans = timed("model", finder.find, texts)
    timed("loading the gazetteer", gazetteer)
    mentions = timed("resolving", locate, texts, spans, storms, no_geotags)
    met = report("with the model", dict(zip(texts, mentions, strict=True)), spanned, geolocated)
    unaided = locate(texts, [[] for _ in texts], storms, no_geotags)
    report("gazetteer alone", dict(zip(texts, unaided, strict=True)), spanned, geolocated)
    if not met:
        sys.exit(f"Below an F1 of {MIN_F1}, or {MIN_RESOLVED:.0%} of towns.")


if __name__ == "__main__":
    main()
