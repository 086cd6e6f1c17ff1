"""A user's labelled tweets as examples for the reader."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...adapters.lake.frames import read
from ...models.classifiers.saved import READY_READER
from ...models.reader.reading import Event, EventPair, Example, Reading
from ..posts.files import SPAN, Excerpt
from ..posts.reading import open_reader
from .splits import read_splits


def completed_examples(corpora: Sequence[Excerpt[Path]], splits: Path) -> dict[str, list[Example]]:
    """By split. What the labels leave out, such as types and places, is as the ready reader has it."""
    ready, examples = open_reader(READY_READER), defaultdict(list)
    for position, corpus in enumerate(corpora):
        [labelled] = corpus.tweets
        tweets = read_splits(splits, position).join(read(labelled, "tweets", "tweet_id", "text"), on="tweet_id")
        tweets = tweets.sort("tweet_id")
        labels, links = defaultdict(list), defaultdict(set)
        for label in read(labelled, "labelled_events").sort(*SPAN, "label_id").iter_rows(named=True):
            labels[label["tweet_id"]].append(label)
        for tweet_id, *ends in read(labelled, "labelled_links").iter_rows():
            links[tweet_id].add(tuple(ends))
        triggers = [[(one["span_start"], one["span_end"]) for one in labels[i]] for i in tweets["tweet_id"]]
        readings = ready.read(tweets["text"].to_list(), triggers)
        for tweet_id, split, reading in zip(tweets["tweet_id"], tweets["split"], readings, strict=True):
            examples[split].append(Example(_completed(reading, labels[tweet_id], links[tweet_id])))
    return examples


def _completed(reading: Reading, labels: list[dict], links: set[tuple[str, ...]]) -> Reading:
    numbers = {label["label_id"]: number for number, label in enumerate(labels)}
    pairs = tuple(EventPair(numbers[cause], numbers[effect]) for cause, effect in sorted(links))
    linked = {number for pair in pairs for number in (pair.cause, pair.effect)}
    events = []
    for number, (event, label) in enumerate(zip(reading.events, labels, strict=True)):
        thing = None if label["thing_start"] is None else (label["thing_start"], label["thing_end"])
        if label["event_type"]:
            event = Event(event.span, label["event_type"], label["status"], thing)
        # A denied event could take part in no link.
        events.append(replace(event, status="reported") if number in linked and event.status == "denied" else event)
    return replace(reading, events=tuple(events), pairs=pairs)
