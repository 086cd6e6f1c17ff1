"""Between annotations and the `labelled_events` and `labelled_links` files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import polars as pl

from ....adapters.readers.tweets.labels import LABELLED_EVENTS, LABELLED_LINKS
from ....models.classifiers.corpus import Span
from ....models.tweets.annotation import Annotation, Link, Meaning
from .figure3 import label_ids

EVENTS_FILE, LINKS_FILE = "labelled_events", "labelled_links"


def as_frames(annotations: Mapping[str, Annotation], texts: Mapping[str, str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The events and the links. Both mappings go by tweet id. An annotation has no arguments."""
    events, links = [], []
    for tweet_id, annotation in annotations.items():
        ids = label_ids(annotation)
        events += [
            (tweet_id, ids[span], texts[tweet_id][slice(*span)], *span, None, *_cells(annotation.meanings.get(span)))
            for span in ids
        ]
        links += [(tweet_id, ids[cause], ids[effect]) for cause, effect in sorted(annotation.links)]
    return pl.DataFrame(events, LABELLED_EVENTS, orient="row"), pl.DataFrame(links, LABELLED_LINKS, orient="row")


def as_annotations(tweet_ids: Iterable[str], events: pl.DataFrame, links: pl.DataFrame) -> dict[str, Annotation]:
    wanted = list(tweet_ids)
    is_wanted = pl.col("tweet_id").is_in(pl.Series(wanted, dtype=pl.String).implode())
    spans: defaultdict[str, dict[str, Span]] = defaultdict(dict)
    linked: defaultdict[str, set[Link]] = defaultdict(set)
    meanings: defaultdict[str, dict[Span, Meaning]] = defaultdict(dict)
    for event in events.filter(is_wanted).iter_rows(named=True):
        spans[event["tweet_id"]][event["label_id"]] = span = event["span_start"], event["span_end"]
        if event["event_type"]:
            thing = None if event["thing_start"] is None else (event["thing_start"], event["thing_end"])
            meanings[event["tweet_id"]][span] = Meaning(event["event_type"], event["status"], thing)
    for tweet_id, cause, effect in links.filter(is_wanted).select(LABELLED_LINKS.names()).iter_rows():
        linked[tweet_id].add((spans[tweet_id][cause], spans[tweet_id][effect]))
    return {i: Annotation(frozenset(spans[i].values()), frozenset(linked[i]), meanings[i]) for i in wanted}


def _cells(meaning: Meaning | None) -> tuple[str | int | None, ...]:
    return (meaning.type, meaning.status, *(meaning.thing or (None, None))) if meaning else (None,) * 4
