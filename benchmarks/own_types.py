"""How well three example posts find the events of a type that the guide lacks.

    python -m benchmarks.own_types LABELLED.jsonl [--show]

LABELLED.jsonl has typed, labelled posts of the training disasters. Their labelled events are searched, so the figures
leave out the reader's own misses. own_types.json has each type's examples, and the events that a model judged to be of
it, by post id and span. Any other hit counts as wrong: `--show` lists them. The threshold was chosen on the
development types, so the held-out ones give the fair figure.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from knockon.adapters.lake.memo import Memo
from knockon.data_contracts.experiment.own_types import TypeSpec
from knockon.models.own_types.claims import TOLLS
from knockon.models.own_types.phrases import phrase_of
from knockon.models.reader.reading import Event
from knockon.tasks.loaded import keeping_loaded
from knockon.tasks.posts.own_types import OwnTypes, read_examples, similarities
from knockon.tasks.posts.reading import StoredReader

MIN_PRECISION = 0.7
DEFAULT = TypeSpec.model_fields["min_similarity"].default
THRESHOLDS = sorted({0.75, 0.8, DEFAULT, 0.85, 0.9})
TYPES = json.loads(Path(__file__).with_suffix(".json").read_text())


def labelled_events(file):
    """The phrase of each, by post id and span."""
    phrases = {}
    for post in map(json.loads, file.read_bytes().splitlines()):
        for event in post["events"]:
            if event["type"] not in TOLLS:
                read = Event(tuple(event["span"]), event["type"], thing=event["thing_span"])
                phrases["{}:{}-{}".format(post["tweet_id"], *read.span)] = phrase_of(post["tweet_text"], read)
    return phrases


@keeping_loaded()
def nearest_examples(phrases, folder):
    """For each type, each phrase's cosine to the nearest of its examples."""
    specs = {name: TypeSpec(examples=one["examples"]) for name, one in TYPES.items()}
    own = OwnTypes(specs, Memo(folder / "phrases"))
    examples = read_examples(own, StoredReader(None, Memo(folder / "readings"), "ready"))
    started = time.process_time()
    cosines = similarities(own.vectors, phrases, [example.phrase for example in examples])
    print(f"{len(set(phrases)):,} distinct phrases in {time.process_time() - started:.1f} CPU-seconds")
    return {name: cosines[:, [example.type == name for example in examples]].max(1) for name in TYPES}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    events = labelled_events(options.labelled)
    with TemporaryDirectory() as folder:
        nearest = nearest_examples(list(events.values()), Path(folder))
    ids, precision = np.array(list(events)), {}
    is_right = {name: np.isin(ids, one["right"].split()) for name, one in TYPES.items()}
    for part in ("development", "held out"):
        names = [name for name, one in TYPES.items() if one["part"] == part]
        for threshold in THRESHOLDS:
            hits = np.concatenate([is_right[name][nearest[name] >= threshold] for name in names])
            precision[part, threshold] = hits.mean()
            print(f"{part:12} {threshold:.2f}  {hits.sum():4} right of {len(hits):4}  {hits.mean():.2f}")
    for name in TYPES:
        is_hit = nearest[name] >= DEFAULT
        wrong = sorted({events[event] for event in ids[is_hit & ~is_right[name]]}) if options.show else ""
        print(f"{name:16} {(is_hit & is_right[name]).sum():4} right of {is_hit.sum():4}", wrong)
    return int(precision["held out", DEFAULT] < MIN_PRECISION)


if __name__ == "__main__":
    sys.exit(main())
