"""What is not computed again: a saved classifier, finished epochs, a grown corpus's windows, another's share."""

import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from knockon.adapters.lake.memo import Share
from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.progress import listening
from knockon.data_contracts.errors import InputError
from knockon.data_contracts.tables.classifiers import CAUSAL_LINKS, CLASSIFIERS, CORPUS_COVERAGE, TWEET_SPLITS
from tests.tasks.classifiers.pipeline import read_table, run_steps


@pytest.fixture
def exported(finished, tmp_path):
    for stage in ("training", "tagger"):
        shutil.copytree(finished.of(stage)[0].folder, tmp_path / "classifier", dirs_exist_ok=True)
    return tmp_path / "classifier"


def kept(steps, stage):
    """How many inputs the memos of a stage's steps hold."""
    folders = {memo.folder for step in steps.of(stage) for memo in step.memos}
    return sum(len(pl.read_parquet(file, glob=False)) for folder in folders for file in folder.glob("*.parquet"))


def tweets_of_day(day, hours):
    text = "Rain on day {} at {} flooded the road and closed the school"
    return [{"id": f"{day}{h:02}", "text": text.format(day, h), "time": f"2020-01-{day:02} {h:02}:10"} for h in hours]


def test_a_saved_classifier_scores_the_same_in_another_workspace_with_no_training(finished, plan, exported, tmp_path):
    steps = plan(workspace=Workspace(tmp_path / "other"), classifier={"saved": str(exported), "score": "raw"})
    assert steps.of("training", "tagger") == []
    run_steps(steps)
    before, after = (read_table(s, CAUSAL_LINKS).drop("classifier_id") for s in (finished, steps))
    assert_frame_equal(before, after, abs_tol=1e-3)
    assert read_table(steps, CLASSIFIERS).select("was_saved", "training_corpora").rows() == [(True, "labelled")]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("classifier.json", "{", r"no readable classifier\.json"),
        ("tagger.safetensors", None, r"lacks tagger\.safetensors"),
        ("model.safetensors", "not weights", "is damaged"),
    ],
)
def test_a_damaged_saved_classifier_is_refused(plan, exported, file, content, message):
    (exported / file).write_text(content) if content else (exported / file).unlink()
    with pytest.raises(InputError, match=message):
        run_steps(plan(classifier={"saved": str(exported), "score": "raw"}))


def test_an_interrupted_training_step_goes_on_from_the_epoch_on_disk(plan, small_encoder, tmp_path):
    steps = plan(classifier={"train": "labelled", "encoder": small_encoder, "max_epochs": 3, "hidden_size": 32})
    run_steps(steps, until="embeddings")
    [step] = steps.of("training")

    def die_in_the_third_epoch(advance):
        if advance.done > 2:
            raise KeyboardInterrupt

    with listening(die_in_the_third_epoch), pytest.raises(KeyboardInterrupt):
        step.run()
    resumed, afresh = [], []
    with listening(resumed.append):
        step.run()
    with listening(afresh.append):
        step.work(tmp_path)
    assert resumed[0].done > 2 and afresh[0].done < 1
    assert (step.folder / "model.safetensors").read_bytes() == (tmp_path / "model.safetensors").read_bytes()


def test_an_added_file_costs_only_its_own_texts_and_the_windows_that_it_touches(finished, plan, saved):
    files = [saved(tweets_of_day(1, range(0, 24, 2)), "first")]
    before = plan({"grown": {"path": files, "sample": "hash"}}, score="grown")
    run_steps(before)
    counts = {stage: kept(before, stage) for stage in ("events", "embeddings", "scoring")}

    # One tweet comes late, one comes again, and two open a new window.
    files.append(saved([*tweets_of_day(1, [7, 22]), *tweets_of_day(2, [0, 1])], "second"))
    after = plan({"grown": {"path": files, "sample": "hash"}}, score="grown")
    run_steps(after)
    added = {stage: kept(after, stage) - count for stage, count in counts.items()}
    assert added == {"events": 3, "embeddings": 3, "scoring": 2}
    old, new = (read_table(s, CAUSAL_LINKS).filter(tweet_id="122") for s in (before, after))
    assert len(old) and old.equals(new)


def test_machines_share_the_embedding_and_leave_the_step_nothing_to_embed(finished, plan, saved):
    steps = plan({"shared": saved(tweets_of_day(9, range(10)))}, score="shared")
    run_steps(steps, until="events")
    [step] = [step for step in steps.of("embeddings") if not step.done]
    counts = [kept(steps, "embeddings")]
    for work in (lambda: step.share(Share(0, 2)), lambda: step.share(Share(1, 2)), step.run):
        work()
        counts.append(kept(steps, "embeddings"))
    assert [count - counts[0] for count in counts] == [0, 5, 10, 10]


def test_coverage_counts_what_was_trained_on_and_who_has_neighbours(finished, plan, records, saved):
    splits = dict(read_table(finished, TWEET_SPLITS).select("tweet_id", "split").rows())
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
        {name: {"path": saved(rows, name), "triggers": "patterns"} for name, rows in corpora.items()},
        score=list(corpora),
    )
    run_steps(steps)
    columns = ["was_tested", "tweets_in_training", "events_with_neighbours", "events_with_near_neighbours"]
    assert read_table(steps, CORPUS_COVERAGE).select(columns).rows() == [(False, 1, 3, 2), (True, 0, 0, 0)]
