"""The reader's scores from raw text, on disasters that it never saw.

    python -m benchmarks.reader_scores TYPED.jsonl [--places PLACES.jsonl.gz] [--semeval TEST.txt.gz] [--saved FOLDER]

TYPED.jsonl has posts labelled by labels/GUIDE.md, with their `language`. PLACES has IDRISI's posts, each with its
`text` and its `places` by `name`.
"""

import argparse
import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import numpy as np

from knockon.data_contracts.event_types import TYPES
from knockon.models.classifiers.saved import READY_READER
from knockon.models.reader import measured
from knockon.models.reader.reading import Event, EventPair, Example, Reading
from knockon.models.reader.scores import Tally, matches, measure, reported_types
from knockon.tasks.posts.impacts.counting import LEAST_PROBABILITY
from knockon.tasks.posts.reading import open_reader

BINS = (0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1.01)


def rows_of(path):
    return [json.loads(line) for line in (gzip.open if path.suffix == ".gz" else open)(path, "rb")]


def example_of(post):
    numbers = {event["id"]: number for number, event in enumerate(post["events"])}
    events = [
        Event(tuple(e["span"]), e["type"], e["status"], e["thing_span"] and tuple(e["thing_span"]))
        for e in post["events"]
    ]
    links = [EventPair(numbers[p["CAUSE"]], numbers[p["EFFECT"]]) for p in post["causal_relation"]["pairs"]]
    return Example(Reading(post["tweet_text"], tuple(events), tuple(links)), has_places=False)


def as_counted(reading):
    """A doubtful event is in no count."""
    events = (e if e.probability >= LEAST_PROBABILITY else replace(e, type="other") for e in reading.events)
    return replace(reading, events=tuple(events))


def show(name, tally):
    print(f"{name:<34}{tally.labelled:>8}{tally.precision:>11.3f}{tally.recall:>8.3f}{tally.f1:>7.3f}")


def show_calibration(name, outcomes):
    probabilities, right = np.array(outcomes).T
    bins = np.digitize(probabilities, BINS)
    cells = [(probabilities[bins == at], right[bins == at]) for at in np.unique(bins)]
    error = sum(abs(said.sum() - were.sum()) for said, were in cells) / len(right)
    print(f"{name}: calibration error {error:.3f};", *(f"{p.mean():.2f}→{r.mean():.2f} ({len(p)})" for p, r in cells))


def outcomes_of(readings, examples):
    events, links = [], []
    for found, example in zip(readings, examples, strict=True):
        right, matched = example.reading, matches(found, example.reading)
        for at, event in enumerate(found.events):
            other = at in matched and right.events[matched[at]]
            events.append((event.probability, bool(other) and (other.type, other.status) == (event.type, event.status)))
        links += [
            (pair.probability, EventPair(matched.get(pair.cause), matched.get(pair.effect)) in right.pairs)
            for pair in found.pairs
        ]
    return {"events": events, "links": links}


def show_places(reader, posts):
    """Names must be the same, apart from their case and a leading #."""
    tallies = defaultdict(Tally)
    for post, reading in zip(posts, reader.read([post["text"] for post in posts]), strict=True):
        found = Counter(reading.at(span).lower() for span in reading.places)
        labelled = Counter(place["name"].strip("# ").lower() for place in post["places"])
        for part in ("all", post["disaster"]):
            tallies[part] += Tally((found & labelled).total(), found.total(), labelled.total())
    for part, tally in tallies.items():
        show(f"places, {part}", tally)


def show_semeval(reader, path):
    """SemEval-2010 Task 8's Cause-Effect, with its direction and with the two nouns given."""
    texts, nouns, labelled = [], [], set()
    records = re.findall(r'\t"(.*)"\s+([\w-]+)(?:\(e([12]))?', gzip.decompress(path.read_bytes()).decode())
    for at, (marked, relation, cause) in enumerate(records):
        parts = re.split(r"</?e[12]>", marked)
        ends = list(accumulate(map(len, parts)))
        texts.append("".join(parts))
        nouns.append([(ends[0], ends[1]), (ends[2], ends[3])])
        labelled |= {(at, int(cause) - 1)} if relation == "Cause-Effect" else set()
    readings = enumerate(reader.read(texts, nouns))
    found = {(at, link.cause) for at, reading in readings for link in reading.links(reader.calibration.threshold)}
    show(f"SemEval ({len(texts)} sentences)", Tally.of(found, labelled))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("typed", type=Path)
    parser.add_argument("--places", type=Path)
    parser.add_argument("--semeval", type=Path)
    parser.add_argument("--saved", type=Path, default=READY_READER)
    options = parser.parse_args()

    reader, posts = open_reader(options.saved), rows_of(options.typed)
    examples, threshold = [example_of(post) for post in posts], reader.calibration.threshold
    readings = list(reader.read([post["tweet_text"] for post in posts]))
    print(f"{'':<34}labelled  precision  recall     F1")
    parts = defaultdict(list)
    for at, post in enumerate(posts):
        for part in ("all", post["language"], *["not en"] * (post["language"] != "en")):
            parts[part].append(at)
    for part, chosen in parts.items():
        for name, tally in measure([readings[at] for at in chosen], [examples[at] for at in chosen], threshold).items():
            show(f"{name}, {part} ({len(chosen)} posts)", tally)
    counted = measure(map(as_counted, readings), examples, threshold)
    for name in ("types", "cascades"):
        show(f"{name}, as counted", counted[name])
    for kind in TYPES:
        pairs = (
            (reported_types(a) & {kind}, reported_types(b.reading) & {kind})
            for a, b in zip(readings, examples, strict=True)
        )
        show(kind, sum((Tally.of(*pair) for pair in pairs), Tally()))
    for name, outcomes in outcomes_of(readings, examples).items():
        show_calibration(name, outcomes)
    if options.places:
        show_places(reader, rows_of(options.places))
    if options.semeval:
        show_semeval(reader, options.semeval)

    found = [round(counted[name].precision, 2) for name in ("cascades", "types")]
    stated = [measured.LINK_PRECISION, measured.REPORT_PRECISION]
    if (
        options.saved == READY_READER
        and len(posts) == measured.TEST_POSTS
        and not np.allclose(found, stated, atol=0.011)
    ):
        sys.exit(f"models/reader/measured.py says {stated}, and the weights give {found}.")


if __name__ == "__main__":
    main()
