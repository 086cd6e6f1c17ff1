"""The results of a small invented experiment, few enough to work each query's answer out by eye."""

import json
from datetime import datetime

from .results import rows


def at(hour):
    return datetime(2030, 5, 1, hour)


_CHAINS = {"dataset": "mine", "method": "chains", "mode": "clean"}
_GRAPHS = {
    "g1": {"graph_id": "g1", "setup_id": "s1", "model": "ash", "pair_id": "p1", **_CHAINS},
    "g2": {"graph_id": "g2", "setup_id": "s2", "model": "elm", "pair_id": "p1", **_CHAINS},
    "g3": {"graph_id": "g3", "setup_id": "s1", "model": "ash", "pair_id": "p2", **_CHAINS},
    "g4": {"graph_id": "g4", "setup_id": "s3", "model": "both", "pair_id": "p1", **_CHAINS},
}
_BOOK = {"reference": "book", "matcher": "fuzzy"}
_SCORED = {"classifier_id": "cast-1", "classifier": "cast", "corpus": "storm"}


def _of_graphs(*arguments, **shared):
    return [row | _GRAPHS[row["graph_id"]] for row in rows(*arguments, **shared)]


GRAPHS = {
    "pairs": rows(
        "pair_id cause effect",
        ("p1", "rain", "outage"),
        ("p2", "thaw", "flood damage"),
        dataset="mine",
        polarity="positive",
    ),
    "setups": rows(
        "setup_id model members crowd",
        ("s1", "ash", ["ash"], None),
        ("s2", "elm", ["elm"], None),
        ("s3", "both", ["ash", "elm"], "post_hoc"),
        method="chains",
        mode="clean",
        min_agreement=1,
    ),
    "graph_edges": _of_graphs(
        "graph_id cause effect support models origin",
        ("g1", "rain", "flood", 2, ["ash"], "model"),
        ("g1", "flood", "outage", 0, [], "anchor"),
        ("g2", "rain", "Flood", 1, ["elm"], "model"),
        ("g2", "Flood", "wet cables", 1, ["elm"], "model"),
        ("g2", "wet cables", "outage", 1, ["elm"], "model"),
        ("g3", "thaw", "flood", 1, ["ash"], "model"),
        ("g3", "flood", "flood damage", 1, ["ash"], "model"),
        ("g4", "rain", "flood", 3, ["ash", "elm"], "model"),
        ("g4", "flood", "outage", 0, [], "anchor"),
        mentions=1,
    ),
    "graph_metrics": _of_graphs(
        "graph_id nodes density longest_path connectivity has_cycle",
        ("g1", 3, 0.3, 2, 0.5, False),
        ("g2", 4, 0.25, 3, 0.5, False),
        ("g3", 3, 0.5, 2, 0.5, False),
        ("g4", 3, 0.3, None, 0.5, True),
    ),
    "graph_repairs": _of_graphs(
        "graph_id action reason",
        ("g1", "renamed", "debris"),
        ("g1", "renamed", "debris"),
        ("g3", "renamed", "debris"),
        ("g1", "added", "anchor"),
    ),
    "llm_calls": rows(
        "finish_reason prompt_tokens completion_tokens latency_seconds",
        ("stop", 10, 5, 1.0),
        ("stop", 10, 5, 2.0),
        ("stop", 10, None, 2.0),
        ("length", 20, 40, 9.0),
        model="ash",
    ),
    "link_verdicts": _of_graphs(
        "graph_id cause effect verdict is_valid reason",
        ("g1", "rain", "flood", "valid", True, None),
        ("g2", "rain", "Flood", "valid", True, None),
        ("g2", "Flood", "wet cables", "not_verifiable", None, "unmatched"),
        ("g2", "wet cables", "outage", "not_verifiable", None, "no_path"),
        ("g3", "thaw", "flood", "invalid", False, None),
        ("g3", "flood", "flood damage", "valid", True, None),
        mentions=1,
        **_BOOK,
    ),
    "pair_verdicts": rows(
        "pair_id is_valid cause_matched effect_matched key_events",
        ("p1", True, True, True, 2),
        ("p2", None, True, False, 0),
        dataset="mine",
        **_BOOK,
    ),
    "evidence_paths": rows(
        "direction reference_cause reference_effect",
        ("backward", "flood", "thaw"),
        ("forward", "thaw", "flood"),
        cause="thaw",
        effect="flood",
        **_BOOK,
    ),
    "reference_statements": rows(
        "cause effect statement",
        ("flood", "thaw", "Floods melt ice."),
        ("thaw", "flood", "Thaws swell rivers."),
        reference="book",
    ),
    "key_events": _of_graphs(
        "graph_id reference_event captured_by",
        ("g1", "flooding", "flood"),
        ("g2", "flooding", "Flood"),
        ("g1", "cable damage", None),
        ("g2", "cable damage", "wet cables"),
        **_BOOK,
    ),
}

TWEETS = {
    "runs": rows("started_at settings", (at(0), json.dumps({"classifiers": {"cast": {"seeds": [7, 3]}}}))),
    "classifiers": rows(
        "classifier_id seed folder tagger_folder",
        ("cast-2", 3, "training/b", None),
        ("cast-1", 7, "training/a", "tagger/a"),
        classifier="cast",
    ),
    "tweets": rows("tweet_id text", ("1", "Rain, then an outage"), ("2", "Flood shut the road"), corpus="storm"),
    "tweet_splits": rows("tweet_id split", ("1", "test"), ("2", "train"), classifier="cast", corpus="storm"),
    "causal_links": rows(
        "tweet_id cause effect probability is_causal labelled_causal",
        ("1", "Rain", "outage", 0.25, False, True),
        ("1", "outage", "Rain", 0.125, False, False),
        ("2", "shut", "Flood", 0.99, True, False),
        **_SCORED,
    ),
    "score_intervals": rows(
        "classifier model variant estimate low high",
        ("cast", "cast", "full", 0.8, 0.75, 0.85),
        ("bert", "bert", "full", 0.79, 0.7, 0.84),
        ("svm", "svm", "full", 0.6, 0.5, 0.7),
        ("bare", "cast", "no_space_time", 0.7, 0.65, 0.75),
        ("timeless", "cast", "no_time", 0.81, 0.75, 0.86),
        corpus="storm",
        metric="f1",
        seeds=1,
        tweets=50,
    ),
    "score_differences": rows(
        "classifier variant versus is_reference difference low high",
        ("bert", "full", "cast", True, -0.01, -0.05, 0.03),
        ("svm", "full", "cast", True, -0.2, -0.3, -0.1),
        ("svm", "full", "bert", False, -0.19, -0.4, 0.1),
        ("bare", "no_space_time", "cast", True, -0.1, -0.15, -0.05),
        ("timeless", "no_time", "cast", True, 0.01, -0.02, 0.04),
        corpus="storm",
        metric="f1",
    ),
    "cascades": rows(
        "cause effect window_start place tweets forecasts first_seen first_forecast examples",
        ("rain", "flood", at(0), "Ayr", 0, 2, None, at(1), []),
        ("rain", "flood", at(6), "Ayr", 5, 0, at(7), None, ["Rain flooded Ayr"]),
        ("flood", "outage", at(12), "Ayr", 2, 1, at(13), at(14), ["Floods cut power"]),
        ("flood", "outage", at(12), "Ely", 1, 0, at(15), None, ["Ely is dark"]),
        ("flood", "closure", at(0), "Ayr", 1, 0, at(2), None, ["Flood shut the road"]),
        **_SCORED,
    ),
    "rejected_rows": rows(
        "line reason", (9, "no text"), (4, "no text"), (2, "no id"), source="corpora.storm", file="storm.csv"
    ),
}
