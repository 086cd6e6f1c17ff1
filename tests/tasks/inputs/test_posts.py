import gzip
import json
import random

import polars as pl
import pyarrow
import pytest

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from knockon.adapters.progress import listening
from knockon.data_contracts.errors import InputError
from knockon.data_contracts.experiment.experiment import Experiment
from knockon.data_contracts.experiment.tweets import CorpusSpec
from knockon.tasks.inputs.posts import merged_posts, post_files
from knockon.tasks.publish.sources import check_sources
from tests.fakes.here import run_here
from tests.fakes.posts import read_corpus, tables_of

LABELS = {"tokens": [], "events": [{"id": "e", "trigger": "rain"}], "causal_relation": {"pairs": []}}


def post(number, day, **more):
    return {"id": number, "text": f"rain {number}", "date": f"2017-08-{day:02} 12:00:00"} | more


def lines(*posts):
    return "".join(json.dumps(post, ensure_ascii=False) + "\n" for post in posts).encode()


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "lake")


@pytest.fixture
def drop(tmp_path):
    (tmp_path / "drop").mkdir()
    return tmp_path / "drop"


@pytest.fixture
def night(lake, drop):
    """Adds files, reads the corpus, and notes on the result which steps had to be made."""

    def night(files=(), **settings):
        for name, content in dict(files).items():
            (drop / name).write_bytes(content)
        before = set(lake.root.glob("*/*"))
        posts = read_corpus(lake, drop, **settings)
        corpus = tables_of(posts)
        corpus.posts = posts
        corpus.made = {(step.stage, step.partition) for step in posts.steps if step.folder not in before}
        return corpus

    return night


def test_an_added_file_costs_itself_and_its_days(night):
    night({"a.jsonl": lines(post(1, 1, **LABELS), post(2, 2))})
    corpus = night({"b.jsonl": lines(post(3, 2), post(4, 3))})
    days = {("post_days", "2017-08-02"), ("post_days", "2017-08-03")}
    assert corpus.made == {("post_files", "b.jsonl"), ("post_calendar", ""), *days}
    assert night().made == set()


@pytest.mark.parametrize("settings", [{}, {"sample": "chronological", "sample_every": 2}], ids=str)
def test_a_file_that_grows_leaves_its_earlier_days_alone(night, settings):
    first = lines(post(1, 1), post(2, 1))
    night({"a.jsonl": first, "b.jsonl": first}, **settings)
    made = night({"a.jsonl": first + lines(post(3, 2))}, **settings).made
    assert [day for stage, day in made if stage == "post_days"] == ["2017-08-02"]


def test_a_day_of_one_file_takes_no_more_room(night):
    posts = night({"a.jsonl": lines(post(1, 1))}).posts
    assert (posts.days["2017-08-01"].folder / "tweets.parquet").samefile(posts.steps[0].folder / "2017-08-01.parquet")


def test_the_labelled_posts_move_only_with_their_rows(night):
    key = night({"a.jsonl": lines(post(1, 2, **LABELS))}).posts.labelled.key
    assert night({"b.jsonl": lines(post(1, 3), post(2, 2))}).posts.labelled.key == key
    assert night({"c.jsonl": lines(post(1, 1))}).posts.labelled.key != key


def test_copies_that_disagree_are_in_the_day_of_the_earliest(night):
    night({"a.jsonl": lines(post(1, 2, text="rain 1, at length"), post(2, 3), post(3, 3))})
    corpus = night({"b.jsonl": lines(post(1, 1), post(2, 1))})
    days = {day: read(step.folder, "tweets", "tweet_id", "text").rows() for day, step in corpus.posts.days.items()}
    assert days == {"2017-08-01": [("1", "rain 1, at length"), ("2", "rain 2")], "2017-08-03": [("3", "rain 3")]}
    assert corpus.counts == (3, 0, 2, 0)


@pytest.mark.parametrize("every", [1, 2])
def test_files_that_come_night_by_night_give_what_one_file_would(tmp_path, night, every):
    rng = random.Random(every)
    extras = [{}, {}, {"text": "rain &amp;amp; wind"}, {"text": "rain…"}, {"lat": 1, "lon": 2}, {"text": ""}, LABELS]
    copies = [post(rng.randrange(40), rng.randint(1, 4), **rng.choice(extras)) for _ in range(90)]
    for start in (60, 0, 30):
        grown = night({f"{start}.jsonl": lines(*copies[start : start + 30])}, sample_every=every)
    (tmp_path / "all.jsonl").write_bytes(lines(*copies))
    whole = tables_of(read_corpus(Lake(tmp_path / "other"), tmp_path / "all.jsonl", sample_every=every))
    assert (grown.tweets.rows(), grown.events.rows()) == (whole.tweets.rows(), whole.events.rows())
    assert grown.counts == whole.counts
    assert grown.events.height and grown.counts[2] and grown.counts[3]


def test_rejected_rows_follow_their_files_names_at_no_cost(night, drop):
    content = lines(post(1, 1), post(2, 1, text=""))
    (drop / "sub").mkdir()
    corpus = night({"a.jsonl": content, "sub/a.jsonl": content})
    assert (corpus.rejected["file"].to_list(), corpus.counts) == (["a.jsonl", "sub/a.jsonl"], (1, 0, 1, 2))
    (drop / "a.jsonl").rename(drop / "z.jsonl")
    corpus = night()
    assert (corpus.rejected["file"].to_list(), corpus.made) == (["a.jsonl", "z.jsonl"], set())


def whole_files(tmp_path):
    posts = [post(number, 2, text=f"pluie à {number}") for number in (2, 3)]
    pl.DataFrame(posts).write_parquet(tmp_path / "whole.parquet")
    pl.DataFrame(posts).write_excel(tmp_path / "whole.xlsx")
    return {
        "b.jsonl.gz": gzip.compress(lines(*posts)),
        "c.jsonl.zst": pyarrow.compress(lines(*posts), "zstd", asbytes=True),
        "d.json": json.dumps(posts).encode(),
        "e.json": json.dumps({"data": posts}, indent=1).encode(),
        "f.parquet": (tmp_path / "whole.parquet").read_bytes(),
        "g.xlsx": (tmp_path / "whole.xlsx").read_bytes(),
        "h.csv": "id,date,text\n2,2017-08-02,à\n3,2017-08-02,à".encode(),
    }


@pytest.mark.parametrize("settings", [{}, {"sample": "chronological", "sample_every": 2}], ids=str)
def test_unfinished_files_are_reported_and_read_once_they_are_whole(tmp_path, night, drop, settings):
    whole = whole_files(tmp_path)
    cut = {name: content[:-1] for name, content in whole.items()}
    cut |= {"i.csv": b"id,te", "j.jsonl.part": lines(post(4, 2)), "k.csv.crdownload": b""}
    corpus = night({"a.jsonl": lines(post(1, 1)), **cut}, **settings)
    assert corpus.tweets["tweet_id"].to_list() == ["1"]
    assert sorted(corpus.rejected["file"]) == list(cut)
    warnings = []
    with listening(warnings.append):
        counting = [step for step in corpus.posts.steps if "source_rows" in step.tables]
        few, are_whole = check_sources(Experiment(name="study"), counting)
    assert few.success and are_whole.success and are_whole.warning
    assert [name for name in cut if name not in warnings[0]] == []

    (drop / "j.jsonl.part").rename(drop / "j.jsonl")
    (drop / "k.csv.crdownload").unlink()
    corpus = night({**whole, "i.csv": b"id,text"}, **settings)
    assert (sum(corpus.counts), corpus.rejected.height) == (2 * len(whole) + 2, 0)


def test_a_gz_that_is_being_appended_to_keeps_its_tweets(night):
    earlier, added = gzip.compress(lines(post(1, 1))), gzip.compress(lines(post(2, 2)))
    corpus = night({"a.jsonl.gz": earlier + added[:-9]})
    assert (corpus.tweets["tweet_id"].to_list(), corpus.rejected["file"].to_list()) == (["1"], ["a.jsonl.gz"])
    assert night({"a.jsonl.gz": earlier + added}).tweets.height == 2


def test_a_corpus_of_unfinished_files_alone_fails_its_check(night):
    posts = night({"a.jsonl.part": b"{"}).posts
    few, _ = check_sources(Experiment(name="study"), [step for step in posts.steps if "source_rows" in step.tables])
    assert not few.success
    assert "a.jsonl.part: the file is still being written" in few.observed


def test_a_file_that_changes_after_planning_never_gives_a_wrong_result(lake, drop):
    (drop / "a.jsonl").write_bytes(lines(post(1, 1)))
    (drop / "b.jsonl").write_bytes(lines(post(5, 1)))
    grown, rewritten = post_files(lake, "corpus", CorpusSpec(path=drop))
    (drop / "a.jsonl").write_bytes(lines(post(1, 1), post(2, 1), post(3, 1, text="")))
    (drop / "b.jsonl").write_bytes(lines(post(6, 1)))
    grown.run()
    assert read(grown.folder, "2017-08-01")["tweet_id"].to_list() == ["1"]
    assert read(grown.folder, "rejected_rows").is_empty()
    with pytest.raises(InputError, match="rewritten or removed"):
        rewritten.run()
    assert not rewritten.done


def test_the_plan_is_drawn_twice_however_many_files_there_are(lake, drop):
    for number in range(3):
        (drop / f"{number}.jsonl").write_bytes(lines(post(number, 1)))
    spec = CorpusSpec(path=drop)
    files, plans = post_files(lake, "corpus", spec), []
    assert not lake.root.exists()
    run_here(lambda: plans.append(merged_posts("corpus", spec, files)) or plans[-1].steps)
    assert [list(posts.days) for posts in plans] == [[""], ["2017-08-01"]]
