"""`knockon compare`, its SQL macros and `knockon explain`, on graphs small enough to work out by hand."""

import pytest
from scipy.stats import bootstrap

from tests.project import PAIRS

MANY = [(f"cause {n}", f"effect {n}") for n in range(40)]
EXTRA = [n % 5 for n in range(40)]


def chains(*middles):
    return {(c, e): [[c, *middle, e] for middle in middles] for c, e in PAIRS}


def test_two_models_and_two_runs(project):
    project.write_csv("reference.csv", [("drought", "damage"), ("shortage", "damage")])
    project.record_chains("short", chains(["damage"]))
    project.record_chains("long", chains(["damage", "shortage"]) | {PAIRS[0]: []})
    project.settings |= {"reference": {"r": {"path": "reference.csv"}}, "graphs": [{"models": ["short", "long"]}]}
    project.run()

    edges = "SELECT change, count(*) FROM compare_edges('short', 'long') GROUP BY 1 ORDER BY 1"
    assert project.sql(edges) == [("gained", 6), ("kept", 3), ("lost", 3)]
    depth = (
        "SELECT pairs, mean_a, mean_b, difference, low, high, seed_noise FROM compare_metrics(?, ?) WHERE metric = ?"
    )
    assert project.sql(depth, "short", "long", "longest_path") == [(3, 2, 3, 1, 1, 1, None)]
    flips = "SELECT level, verdict_a, verdict_b, count(*) FROM {} GROUP BY ALL ORDER BY ALL"
    assert project.sql(flips.format("compare_verdicts('short', 'long')")) == [
        ("graph", "not_verifiable", "invalid", 2),
        ("graph", "valid", "invalid", 1),
    ]
    printed = project.knockon("compare", "short", "long").out
    assert "+1.000 to +1.000" in printed
    assert "heavy rain → power cuts  A" in printed
    assert "warning" not in printed
    assert project.sql("FROM changed_metrics") == []

    project.write_csv("reference.csv", [("damage", "drought")])
    project.record_chains("long", chains(["damage"]))
    project.run()
    assert project.sql("SELECT model, model_differs, also_differs FROM changed_setups ORDER BY 1") == [
        ("long", True, ["reference"]),
        ("short", False, ["reference"]),
    ]
    assert project.sql("SELECT DISTINCT model FROM changed_edges WHERE change != 'kept'") == [("long",)]
    assert project.sql(flips.format("changed_verdicts WHERE model = 'short'")) == [
        ("graph", "valid", "invalid", 1),
        ("link", "supported", "reversed", 1),
    ]
    by_number = project.knockon("compare", 1, 2).out
    assert "more than the model differs: reference" in by_number
    assert by_number == project.knockon("compare", "previous", "latest").out
    assert "A: long in run-000001   B: short in run-000002" in project.knockon("compare", "long@1", "short").out
    assert "Did you mean 'short'?" in project.knockon("compare", "shrot", "long").err

    explained = project.knockon("explain", "Drought", "food prices", "--model", "short").out
    assert explained.startswith("drought\n└── damage  (reversed in r)\n    └── food prices\n")


def test_the_interval_agrees_with_scipy_and_seed_noise_stands_beside_it(project, llm):
    project.write_csv("pairs.csv", MANY)
    project.record_chains("base", {(c, e): [[c, "start", e]] for c, e in MANY})
    steps = ["wind", "fire", "smoke", "ash"]
    project.record_chains(
        "more", {(c, e): [[c, "start", *steps[:k], e]] for (c, e), k in zip(MANY, EXTRA, strict=True)}
    )
    project.serve("live", llm)
    project.settings["graphs"] = [{"models": ["base", "more", "live"], "seeds": [1, 2], "mode": "paper"}]
    project.run()

    row = "SELECT difference, low, high, seed_noise FROM compare_metrics(?, ?) WHERE metric = 'nodes'"
    [(difference, low, high, noise)] = project.sql(row, "base", "more")
    expected = bootstrap([EXTRA], lambda x, axis: x.mean(axis), method="percentile", rng=0).confidence_interval
    assert (difference, noise) == (2, None)
    assert (low, high) == pytest.approx(expected, abs=0.06)

    (one,), (other,) = project.sql("SELECT avg(nodes) FROM graph_metrics WHERE model = 'live' GROUP BY setup_id")
    assert one != other
    assert project.sql(row, "base", "live")[0][3] == pytest.approx(abs(one - other))
    printed = project.knockon("compare", "base", "live").out
    assert "more than the model differs: recorded against live" in printed
    assert "seed noise" in printed
