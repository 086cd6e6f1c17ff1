"""An invented experiment with something for every part of the report, and with text that wants to be markup."""

import json
from datetime import datetime

from tests.fakes.results import rows

MARKUP = '<img src=x onerror="alert(1)"></script><b>&amp;'
FORMULA = "=1+1'; DROP TABLE pairs; -- {{ 7*7 }} %{x}"
LINK = '<a href="x">Ayr</a>'
QUOTE = f"Long rain floods low ground. {MARKUP}"
STARTED = datetime(2030, 5, 1)

_CHAINS = {"dataset": "mine", "method": "chains", "mode": "clean"}
_GRAPHS = {
    graph: {"graph_id": graph, "setup_id": setup, "model": model, "pair_id": pair, **_CHAINS}
    for graph, setup, model, pair in [
        ("g1", "s1", "ash", "p1"),
        ("g2", "s2", "elm", "p1"),
        ("g3", "s1", "ash", "p2"),
        ("g4", "s1", "ash", "p3"),
    ]
}
_BOOK = {"reference": "book", "matcher": "semantic"}
_TESTED = {"corpus": "storm", "model": "cast", "variant": "full", "classifier": LINK}

# 14 chains of 12 steps, each with a link back to its start and one over to the next chain.
_STEPS = [[f"step {chain}.{step}" for step in range(12)] for chain in range(14)]
TANGLE = [
    *(link for steps in _STEPS for link in zip(["smog", *steps], [*steps, "asthma"], strict=True)),
    *((steps[9], steps[2]) for steps in _STEPS),
    *((steps[5], _STEPS[number - 1][5]) for number, steps in enumerate(_STEPS)),
    ("asthma", "smog"),
    ("step 0.1", "step 0.0"),
    ("step 1.1", "step 1.1"),
]


def _of_graphs(*arguments, **shared):
    return [row | _GRAPHS[row["graph_id"]] for row in rows(*arguments, **shared)]


def runs(status="succeeded", results_run_id="run-1", error=None):
    times = {"started_at": STARTED, "finished_at": STARTED, "pruned": False}
    outcome = {"status": status, "results_run_id": results_run_id, "error": error}
    return [times | outcome | {"new_calls": 0, "new_tokens": 0, "settings": json.dumps({}), "versions": "{}"}]


GRAPHS = {
    "runs": runs(),
    "pairs": rows(
        "pair_id cause effect",
        ("p1", "rain", "outage"),
        ("p2", MARKUP, FORMULA),
        ("p3", "smog", "asthma"),
        dataset="mine",
        polarity="positive",
    ),
    "setups": rows(
        "setup_id model members", ("s1", "ash", ["ash"]), ("s2", "elm", ["elm"]), method="chains", mode="clean"
    ),
    "graph_edges": _of_graphs(
        "graph_id cause effect support models origin",
        ("g1", "rain", "flood", 4, ["ash"], "model"),
        ("g1", "flood", "cloud", 1, ["ash"], "model"),
        ("g1", "cloud", "outage", 0, [], "anchor"),
        ("g2", "rain", "Flood", 1, ["elm"], "model"),
        ("g2", "Flood", "outage", 1, ["elm"], "model"),
        ("g3", MARKUP, FORMULA, 1, [MARKUP], "model"),
        *(("g4", cause, effect, 1, ["ash"], "model") for cause, effect in TANGLE),
    ),
    "graph_metrics": _of_graphs(
        "graph_id nodes edges density longest_path connectivity has_cycle stale",
        ("g1", 4, 3, 0.25, 3, 0.5, False, False),
        ("g2", 3, 2, 0.33, 2, 0.5, False, True),
        ("g3", 2, 1, 0.5, 1, 0.5, False, False),
        ("g4", 170, len(TANGLE), 0.01, None, 1.0, True, False),
    ),
    "link_verdicts": _of_graphs(
        "graph_id cause effect verdict is_valid reason",
        ("g1", "rain", "flood", "supported", True, None),
        ("g1", "flood", "cloud", "reversed", False, None),
        ("g2", "Flood", "outage", "not_verifiable", None, "no_path"),
        mentions=1,
        **_BOOK,
    ),
    "evidence_paths": rows(
        "cause effect cause_match effect_match reference_cause reference_effect",
        ("rain", "flood", "rainfall", "flood", "rainfall", "flood"),
        path=0,
        step=0,
        direction="forward",
        sign_agrees=True,
        **_BOOK,
    ),
    "reference_statements": rows(
        "cause effect statement section", ("rainfall", "flood", QUOTE, "Chapter 2"), reference="book"
    ),
    "pair_failures": rows("setup_id model pair_id reason will_retry", ("s2", "elm", "p3", MARKUP, False), **_CHAINS),
}

TWEETS = {
    "runs": runs(),
    "classifiers": rows(
        "classifier_id seed", ("cast-1", 0), classifier=LINK, model="cast", variant="full", training_corpora="storm"
    ),
    "training_curves": rows(
        "epoch training_loss validation_average_precision",
        (1, 0.6, 0.5),
        (2, 0.4, 0.7),
        classifier_id="cast-1",
        classifier=LINK,
    ),
    "score_intervals": rows("metric estimate low high", ("f1", 0.8, 0.75, 0.85), seeds=1, tweets=50, **_TESTED),
    "score_differences": rows(
        "classifier variant versus difference low high excludes_zero",
        ("timeless", "no_time", LINK, -0.1, -0.15, -0.05, True),
        corpus="storm",
        metric="f1",
        is_reference=True,
    ),
    "precision_recall_curves": rows("threshold precision recall", (0.2, 0.5, 0.9), (0.8, 0.9, 0.4), **_TESTED),
}
