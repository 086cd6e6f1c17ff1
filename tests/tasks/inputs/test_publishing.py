import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.workspace import Workspace
from knockon.tasks.posts.publishing import publishing_steps
from tests.fakes.here import run_here
from tests.fakes.posts import read_corpus

ID, TIME = 901237891468152833, "2017-08-26 00:20:32"
LABELS = {"tokens": [], "events": [{"id": "e", "trigger": "rain"}], "causal_relation": {"pairs": []}}


def post(number, **more):
    return {"id": str(number), "text": "rain", "date": TIME} | more


def lines(*posts):
    return "".join(json.dumps(post) + "\n" for post in posts)


@pytest.fixture
def publish(tmp_path):
    (tmp_path / "drop").mkdir()

    def publish(files=(), home="home", **settings):
        for name, content in dict(files).items():
            (tmp_path / "drop" / name).write_text(content)
        lake = Workspace(tmp_path / home).lake
        before = set(lake.root.glob("*/*"))
        posts = read_corpus(lake, tmp_path / "drop", **settings)
        steps = publishing_steps(posts, posts.days).values()
        made = {step.stage for step in run_here(lambda: [*steps, *posts.steps]) if step.folder not in before}
        return pl.concat(read(step.folder, "tweets") for step in steps).sort("tweet_id"), made

    return publish


def test_a_url_is_the_posts_own_and_names_nobody_on_twitter(publish):
    own = "https://example.social/@ana/110000000000000001"
    cases = [
        (post(ID, url=f"https://twitter.com/ana/status/{ID}?s=20"), f"https://x.com/i/status/{ID}"),
        (post(ID + 1, url=f"https://twitter.com/bo/status/{ID}"), f"https://x.com/i/status/{ID + 1}"),
        (post(ID + 2, url="https://example.org/news"), f"https://x.com/i/status/{ID + 2}"),
        (post(7, url=f"https://twitter.com/ana/status/{ID + 3}"), f"https://x.com/i/status/{ID + 3}"),
        (post(110000000000000001, url=own), own),
        (post(110000000000000002), None),
        (post(110000000000000003, url=own), own),
        (post(1, url="https://example.org/2017/rain"), None),
        (post(2, permalink="https://example.org/rain"), "https://example.org/rain"),
        (post(3, permalink="javascript:alert(1)//3"), None),
    ]
    tweets, _ = publish({"a.jsonl": lines(*(row for row, _ in cases))})
    true_ids = {"7": str(ID + 3)}
    assert dict(tweets.select("tweet_id", "url").rows()) == {true_ids.get(r["id"], r["id"]): url for r, url in cases}


def test_an_author_has_one_pseudonym_in_every_format_and_another_in_another_workspace(publish, tmp_path):
    files = {
        "a.jsonl": lines(
            post(1, user={"id": 42, "screen_name": "ana"}), post(2, user={"screen_name": "Bo_b"}), post(3)
        ),
        "b.csv": f"id,text,date,author_id,username\n4,rain,{TIME},42.0,ana\n5,rain,2017-08-27,,@bo_b\n",
        "c.json": json.dumps([post(6, user="bo_b"), post(ID, url=f"https://twitter.com/bo_b/status/{ID}")]),
    }
    authors = publish(files)[0]["author"].to_list()
    ana, bo = authors[:2]
    assert authors == [ana, bo, None, ana, bo, bo, bo]
    assert len({ana, bo, None, *publish(home="other")[0]["author"]}) == 5
    stored = (pl.read_parquet(file).write_json() for file in (tmp_path / "home").rglob("*.parquet"))
    assert not any("bo_b" in rows.lower() for rows in stored)


def test_columns_names_the_link_and_the_author(publish):
    rows = lines(*(post(n, by={"nick": nick}, user="all", at="https://example.org/a") for n, nick in enumerate("aba")))
    tweets, _ = publish({"a.jsonl": rows}, columns={"author": "by.nick", "url": "at"})
    assert tweets["author"].is_first_distinct().to_list() == [True, True, False]
    assert set(tweets["url"]) == {"https://example.org/a"}


def test_a_new_name_or_author_is_only_published(publish, tmp_path):
    tweets, _ = publish({"a.jsonl": lines(post(1, **LABELS)), "b.jsonl": lines(post(1), post(2))})
    assert tweets["source_file"].to_list() == ["a.jsonl", "b.jsonl"]
    (tmp_path / "drop" / "b.jsonl").rename(tmp_path / "drop" / "c.jsonl")
    tweets, made = publish()
    assert (tweets["source_file"].to_list(), made) == (["a.jsonl", "c.jsonl"], {"published_posts"})
    tweets, made = publish({"c.jsonl": lines(post(1, user="ana"), post(2))})
    assert (tweets["author"].null_count(), made) == (1, {"post_files", "post_calendar", "published_posts"})


def test_files_that_are_sampled_together_keep_their_names(publish):
    files = {"0.jsonl": "", "a.jsonl": lines(post(1), post(2)), "b.jsonl": lines(post(3))}
    tweets, _ = publish(files, sample="chronological", sample_every=2)
    assert tweets.select("tweet_id", "source_file").rows() == [("1", "a.jsonl"), ("3", "b.jsonl")]


def test_a_post_has_the_language_of_its_prose(publish):
    texts = [
        "RT @el_tiempo_de_hoy: The river has flooded the road and the bridge is closed #inundaciones",
        "El río se ha desbordado y la carretera está cerrada https://example.org/the-road-is-closed",
        "@ana https://example.org",
    ]
    tweets, _ = publish({"a.jsonl": lines(*(post(number, text=text) for number, text in enumerate(texts)))})
    assert tweets["language"].to_list() == ["en", "es", None]


def test_workers_that_start_together_agree_on_the_salt(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(Workspace.salt, [Workspace(tmp_path)] * 8))) == 1
