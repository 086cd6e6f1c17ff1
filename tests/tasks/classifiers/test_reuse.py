"""What is not computed again: a saved classifier, finished epochs, a grown corpus's windows."""

import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.progress import listening
from knockon.data_contracts.errors import InputError
from knockon.data_contracts.tables.classifiers import CAUSAL_LINKS, CLASSIFIERS, CORPUS_COVERAGE, TWEET_SPLITS


@pytest.fixture
def exported(finished, tmp_path):
    shutil.copytree(finished.of("training")[0].folder, tmp_path / "classifier")
    return tmp_path / "classifier"


def kept(steps, name):
    """How many inputs the memos of a name hold."""
    files = (steps.workspace.lake.root / "memos").glob(f"{name}-*/*.parquet")
    return sum(len(pl.read_parquet(file, glob=False)) for file in files)


def tweets_of_day(day, hours):
    text = "Rain on day {} at {} flooded the road and closed the school"
    return [{"id": f"{day}{h:02}", "text": text.format(day, h), "time": f"2020-01-{day:02} {h:02}:10"} for h in hours]


def test_a_saved_classifier_scores_the_same_in_another_workspace_with_no_training(finished, plan, exported, tmp_path):
    steps = plan(workspace=Workspace(tmp_path / "other"), classifier={"saved": str(exported), "score": "raw"})
    assert steps.of("training") == []
    steps.run()
    before, after = (s.table(CAUSAL_LINKS).drop("classifier_id") for s in (finished, steps))
    assert_frame_equal(before, after, abs_tol=1e-3)
    assert steps.table(CLASSIFIERS).select("was_saved", "training_corpora").rows() == [(True, "labelled")]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("classifier.json", "{", r"no readable classifier\.json"),
        ("seen.npz", None, r"lacks seen\.npz"),
        ("model.safetensors", "not weights", "is damaged"),
    ],
)
def test_a_damaged_saved_classifier_is_refused(plan, exported, file, content, message):
    (exported / file).write_text(content) if content else (exported / file).unlink()
    with pytest.raises(InputError, match=message):
        plan(classifier={"saved": str(exported), "score": "raw"}).run()


def test_an_interrupted_training_step_goes_on_from_the_epoch_on_disk(plan, small_encoder, tmp_path):
    steps = plan(classifier={"train": "labelled", "encoder": small_encoder, "max_epochs": 3, "hidden_size": 32})
    steps.run("embeddings", "splits", "labelled_places")
    [step] = steps.of("training")

    def die_in_the_third_epoch(advance):
        if advance.done / advance.total > 2 / 3:
            raise KeyboardInterrupt

    with listening(die_in_the_third_epoch), pytest.raises(KeyboardInterrupt):
        step.run()
    resumed, afresh = [], []
    with listening(resumed.append):
        step.run()
    with listening(afresh.append):
        step.work(*step.plain_arguments, tmp_path)
    assert resumed[0].done / resumed[0].total > 2 / 3 and afresh[0].done / afresh[0].total < 1 / 3
    assert (step.folder / "model.safetensors").read_bytes() == (tmp_path / "model.safetensors").read_bytes()


def test_an_added_file_costs_only_its_own_texts_and_the_windows_that_it_touches(finished, plan, saved):
    files = [saved(tweets_of_day(1, range(0, 24, 2)), "first")]
    before = plan({"grown": {"path": files, "sample": "hash"}}, score="grown")
    before.run()
    counts = {stage: kept(before, stage) for stage in ("readings", "embeddings", "scores")}

    # One tweet comes late, one comes again, and two open a new window.
    files.append(saved([*tweets_of_day(1, [7, 22]), *tweets_of_day(2, [0, 1])], "second"))
    after = plan({"grown": {"path": files, "sample": "hash"}}, score="grown")
    after.run()
    added = {stage: kept(after, stage) - count for stage, count in counts.items()}
    assert added == {"readings": 3, "embeddings": 3, "scores": 2}
    old, new = (s.table(CAUSAL_LINKS).filter(tweet_id="122") for s in (before, after))
    assert len(old) and old.equals(new)


def test_a_repeated_text_is_embedded_once(finished, plan, saved):
    tweets = [{"id": str(i), "text": "Rain flooded the ring road", "created_at": "2020-01-01 10:00"} for i in range(5)]
    before = kept(finished, "embeddings")
    steps = plan({"copies": {"path": saved(tweets)}}, score="copies").run()
    assert (kept(steps, "embeddings") - before, len(steps.table(CAUSAL_LINKS))) == (1, 10)


def test_coverage_counts_what_was_trained_on_and_who_has_neighbours(finished, plan, records, saved):
    splits = dict(finished.table(TWEET_SPLITS).select("tweet_id", "split").rows())
    texts = {splits[record["tweet_id"]]: record["tweet_text"] for record in records}
    rows = [
        ("1", f"RT @news: {texts['train']}", "2019-01-01 00:00", None, None),
        ("2", "Flooding here", "2020-01-01 01:00", 29.7, -95.3),
        ("3", "Flooding there", "2020-01-01 02:00", 29.8, -95.3),
        ("4", "Flooding far away", "2020-01-01 03:00", 40.0, -80.0),
    ]
    tweets = [dict(zip(("id", "text", "time", "latitude", "longitude"), row, strict=True)) for row in rows]
    tested = {"id": "5", "text": texts["test"], "time": "2018-01-01 00:00"}
    corpora = {"new": tweets, "met": [tested]}
    steps = plan(
        {name: {"path": saved(rows, name)} for name, rows in corpora.items()},
        score=list(corpora),
    )
    steps.run()
    columns = ["was_tested", "tweets_in_training", "events_with_neighbours", "events_with_near_neighbours"]
    assert steps.table(CORPUS_COVERAGE).select(columns).rows() == [(False, 1, 3, 2), (True, 0, 0, 0)]
