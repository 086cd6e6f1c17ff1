"""Writes a labelled tweet in the schema of the CaST paper's Figure 3, which the readers take as a corpus."""

import re
from collections.abc import Mapping
from datetime import UTC
from typing import Any

from ....models.classifiers.corpus import Span
from ....models.tweets.annotation import Annotation, overlap

MODEL_LABELLED_FILE = "model-labelled.jsonl"
_TOKEN = re.compile(r"\w+|\S")


def label_ids(annotation: Annotation) -> dict[Span, str]:
    return {span: f"evt_{number:03}" for number, span in enumerate(sorted(annotation.events), 1)}


def figure3_record(tweet: Mapping[str, Any], annotation: Annotation) -> dict[str, Any]:
    """`tweet` is a row of `tweets`."""
    text, ids = tweet["text"], label_ids(annotation)
    tokens = list(_TOKEN.finditer(text))
    posted_at = tweet["posted_at"] and tweet["posted_at"].replace(tzinfo=UTC)
    position = {name: tweet[name] for name in ("latitude", "longitude")}
    return {
        "tweet_text": text,
        "tokens": [token[0] for token in tokens],
        "events": [{"id": ids[span], "trigger": text[slice(*span)], "arguments": {}, "span": span} for span in ids],
        "causal_relation": {
            "relation": bool(annotation.links),
            "pairs": [{"CAUSE": ids[cause], "EFFECT": ids[effect]} for cause, effect in sorted(annotation.links)],
        },
        "mask": [_mask(token.span(), annotation) for token in tokens],
        "tweet_id": tweet["tweet_id"],
        "date_str": posted_at.strftime("%a %b %d %H:%M:%S +0000 %Y") if posted_at else "",
        "date_numeric": str(int(posted_at.timestamp())) if posted_at else "",
        "geolocation": tweet["place"] or "",
        "bounding_box": "({latitude}, {longitude})".format(**position) if tweet["position_source"] == "box" else "",
        # The figure has no place for these.
        **(position if tweet["position_source"] == "gps" else dict.fromkeys(position)),
        "is_retweet": tweet["is_retweet"],
    }


def _mask(token: Span, annotation: Annotation) -> str:
    if any(overlap(token, cause) for cause, _ in annotation.links):
        return "I-C"
    return "I-E" if any(overlap(token, effect) for _, effect in annotation.links) else "O"
