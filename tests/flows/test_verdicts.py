"""Verdicts, their evidence and their summaries, through a whole run against two references."""

import pytest
from scipy.stats import binomtest

HEADER = ("cause", "effect", "correlation", "statement", "section", "confidence")
CLIMATE = [
    ("carbon dioxide emissions", "global warming", "positive", "Emissions warm the planet.", "A.1", "high"),
    ("global warming", "snow cover", "negative", "Warming shrinks the snow.", "B.2", "medium"),
    ("snow cover", "ski tourism", "positive", "Resorts need snow.", "C.3", "low"),
]
PAIR, DENIED = ("CO2 emissions", "less ski tourism"), ("global warming", "reduced snow cover")
CHAINS = [
    [PAIR[0], "global warming", "reduced snow cover", PAIR[1]],
    [PAIR[0], "global warming", "more snow cover", PAIR[1]],
    [PAIR[0], "guilt", PAIR[1]],
]


def test_a_run(project):
    project.write_csv("pairs.csv", [(*PAIR, "positive"), (*DENIED, "negative")], ("cause", "effect", "polarity"))
    project.write_csv("climate.csv", CLIMATE, HEADER)
    project.write_csv("minds.csv", [("guilt", "co2 emissions")])
    project.record_chains("a", {PAIR: CHAINS})
    project.settings |= {
        "reference": {name: {"path": f"{name}.csv"} for name in ("climate", "minds")},
        "graphs": [{"models": ["a"], "matchers": ["semantic", "fuzzy"]}],
    }
    project.run()

    def semantic(columns, table, condition="true"):
        where = f"reference = 'climate' AND matcher = 'semantic' AND {condition}"
        return project.sql(f"SELECT {columns} FROM {table} WHERE {where} ORDER BY ALL")

    counts = "links, matched, valid, invalid, distinct_links, distinct_matched, distinct_valid, distinct_invalid"
    assert semantic(counts, "validity_summary") == [(8, 6, 4, 2, 7, 5, 3, 2)]
    interval = binomtest(3, 5).proportion_ci(method="wilson")
    [(low, high, *with_repeats)] = semantic(
        "distinct_accuracy_low, distinct_accuracy_high, accuracy_low, accuracy_high", "validity_summary"
    )
    assert (low, high) == pytest.approx(interval, abs=1e-4)
    assert with_repeats == pytest.approx([0.2609, 0.9189], abs=1e-4)  # 4 of 6, counted as 6² / 8 observations

    assert semantic("event, reference_event", "event_opposites") == [
        ("less ski tourism", "ski tourism"),
        ("reduced snow cover", "snow cover"),
    ]
    assert semantic("count(*)", "event_matches", "event LIKE 'less%'") == [(0,)]
    assert semantic("cause, verdict, reason, key_events", "pair_verdicts") == [
        (PAIR[0], "supported", None, 2),
        (DENIED[0], "not_verifiable", "negative_polarity", 0),
    ]
    assert semantic("pairs, matched, valid, valid_with_key_events", "pair_validity_summary") == [(2, 2, 1, 1)]
    traced = "pair_verdicts JOIN verdict_evidence USING (experiment, reference, matcher, cause, effect)"
    assert semantic("step, statement, section, confidence", traced, "is_valid") == [
        (step, *row[3:]) for step, row in enumerate(CLIMATE)
    ]
    assert semantic("chain, valid, first_unverified, first_break, break_verdict", "chain_verdicts") == [
        (0, 3, None, None, None),
        (1, 1, None, 1, "wrong_sign"),
        (2, 0, 0, None, None),
    ]
    assert semantic("graphs, key_events, captured, capture_rate", "key_event_summary") == [(1, 2, 2, 1)]
    other = "SELECT matcher, verdict FROM link_verdicts WHERE reference = 'minds' AND NOT is_valid ORDER BY ALL"
    assert project.sql(other) == [("fuzzy", "invalid"), ("semantic", "reversed")]

    out = project.knockon("explain", *PAIR).out
    assert "The pair: CO2 emissions → less ski tourism  supported in climate" in out
    assert "“less ski tourism” as the opposite of “ski tourism”" in out
    assert "“Warming shrinks the snow.” (B.2; medium)" in out
    assert "By climate, chain 1 first breaks at its link 2, global warming → more snow cover." in out
    assert "The graph has 2 of the 2 events that climate puts in between" in out
