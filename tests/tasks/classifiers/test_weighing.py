import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from knockon.adapters.warehouse.statements import sql_files
from knockon.data_contracts.tables.intervals import VIEWS
from knockon.tasks.classifiers.interval_steps import interval_steps
from tests.fakes.audits import failed_checks
from tests.fakes.scored import database_of, one_test, parts_of

TWEETS = 400
EVEN = range(0, TWEETS, 2)


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "lake [1]")


def frames(skill, seed=0, test=EVEN):
    """Two events a tweet. In two tweets of three, the first causes the second."""
    tweets, backwards = np.divmod(np.arange(2 * TWEETS), 2)
    labels = (backwards == 0) & (tweets % 3 > 0)
    logits = skill * (labels - 0.5) + np.random.default_rng(seed).normal(size=len(labels))
    links = pl.DataFrame({"tweet_id": tweets.astype(str), "end": backwards, "labelled_causal": labels}).with_columns(
        cause_event_id=pl.format("{}-{}", "tweet_id", 1 + pl.col("end")),
        effect_event_id=pl.format("{}-{}", "tweet_id", 2 - pl.col("end")),
        probability=1 / (1 + np.exp(-logits)),
        is_causal=logits >= 0,
    )
    splits = [(str(tweet), "test" if tweet in test else "train") for tweet in range(TWEETS)]
    return {"causal_links": links, "tweet_splits": pl.DataFrame(splits, ["tweet_id", "split"], orient="row")}


def table(scored, name):
    (step,) = interval_steps(scored)
    step.run()
    return read(step.folder, name)


def f1_of(links):
    return f1_score(links["labelled_causal"], links["is_causal"])


def test_the_estimate_is_the_mean_over_seeds_on_the_test_split(lake):
    seeds = [frames(2, seed) for seed in range(3)]
    scores = table([one_test(lake, given, seed=seed) for seed, given in enumerate(seeds)], "score_intervals")
    row = scores.row(by_predicate=pl.col("metric") == "f1", named=True)
    tested = [given["causal_links"].filter(pl.col("tweet_id").cast(int) % 2 == 0) for given in seeds]
    assert row["estimate"] == pytest.approx(np.mean([f1_of(links) for links in tested]))
    assert row["low"] < row["estimate"] < row["high"]
    assert (row["seeds"], row["tweets"]) == (3, 200)


def test_folds_are_pooled(lake):
    folds = [one_test(lake, frames(2, test=range(fold, TWEETS, 4)), fold=fold + 1) for fold in range(4)]
    whole = one_test(lake, frames(2, test=range(TWEETS)))
    assert table(folds, "score_intervals").equals(table([whole], "score_intervals"))


def test_folds_that_all_test_one_corpus_keep_their_own_verdicts(lake):
    given = [frames(1, seed, range(TWEETS)) for seed in range(2)]
    scores = table([one_test(lake, one, fold=fold) for fold, one in enumerate(given, 1)], "score_intervals")
    either = [one["causal_links"].group_by("tweet_id").agg(pl.col(pl.Boolean).any()) for one in given]
    assert scores.filter(metric="undirected_f1")["estimate"].item() == pytest.approx(f1_of(pl.concat(either)))


def test_differences_are_paired_and_only_on_the_same_tweets(lake):
    reordered = {name: frame.reverse() for name, frame in frames(2).items()}
    scored = [
        one_test(lake, frames(2)),
        one_test(lake, reordered, "twin", "bert"),
        one_test(lake, frames(0.5), "weak", "svm"),
        one_test(lake, frames(2, test=range(50)), "elsewhere", "anm"),
        one_test(lake, frames(2, test=()), "untested", "deci"),
    ]
    differences = table(scored, "score_differences").filter(versus="cast", metric="f1")
    twin, weak = differences.rows(named=True)
    assert (twin["low"], twin["high"], twin["excludes_zero"]) == (0, 0, False)
    assert weak["low"] < weak["difference"] < weak["high"] < 0 and weak["excludes_zero"]
    intervals = table(scored, "score_intervals")
    assert set(intervals["classifier"]) == {"cast", "twin", "weak", "elsewhere"}
    assert intervals.filter(classifier="cast").equals(table(scored[:1], "score_intervals"))


def test_a_test_split_of_one_class_has_no_auc(lake):
    scored = [one_test(lake, frames(2, test=(0, 3)), name) for name in ("a", "b")]
    assert table(scored, "score_intervals").filter(metric="auc")["estimate"].to_list() == [None, None]
    assert table(scored, "precision_recall_curves").is_empty()


def test_steps_are_by_corpus_whatever_the_order(lake):
    scored = [one_test(lake, frames(2, s), seed=s, corpus=corpus) for corpus in ("a", "b") for s in range(2)]
    steps = interval_steps(scored)
    assert [step.constants for step in steps] == [{"corpus": "a"}, {"corpus": "b"}]
    assert [step.key for step in interval_steps(scored[::-1])] == [step.key for step in steps]
    assert interval_steps([]) == []


def test_the_papers_tables(lake):
    steps = interval_steps(
        [
            one_test(lake, frames(3), "cast", encoder="large"),
            one_test(lake, frames(2), "small", encoder="mini"),
            one_test(lake, frames(1.5), "small_no_time", variant="no_time", encoder="mini"),
            one_test(lake, frames(1), "svm", "svm", encoder="large"),
            one_test(lake, frames(4), "tuned", "cast_tuned", encoder="large"),
        ]
    )
    assert failed_checks(lake.root, parts_of(steps)) == []
    database = database_of(steps)
    for view in VIEWS:
        assert database.sql(f"SELECT * EXCLUDE (experiment, run_id) FROM {view.name}").pl().schema == view.schema()
    shown = "SELECT classifier, versus, sign(f1_difference_low), sign(f1_difference_high) FROM"
    assert database.sql(f"{shown} baseline_comparison").fetchall() == [
        ("svm", "cast", -1, -1),
        ("cast", None, None, None),
        ("small", None, None, None),
        ("tuned", "cast", 1, 1),
    ]
    assert database.sql(f"{shown} ablation_study").fetchall() == [
        ("small_no_time", "small", -1, -1),
        ("small", None, None, None),
    ]
    database.execute("UPDATE store.score_differences SET difference = -difference")
    assert database.sql(sql_files("checks")["score_differences__follow_from_the_scores"]).fetchall()
