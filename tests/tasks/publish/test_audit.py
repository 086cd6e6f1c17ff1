"""What an audit looks at, what it expects, and what it leaves to read."""

import os
import random
import re
import time
from datetime import datetime
from itertools import permutations

import polars as pl
import pytest

from knockon.adapters.progress import listening
from knockon.data_contracts.experiment.experiment import Experiment
from tests.adapters.report.sample import FORMULA, MARKUP
from tests.fakes.audits import Audits, failed_checks, part_of

SCORED = {"classifier_id": "c-1", "classifier": "c", "corpus": "storm"}


@pytest.fixture
def audit(tmp_path):
    return Audits(tmp_path)


def failures(checks):
    return {check.check_name: check.observed for check in checks if not check.success}


def warnings(checks):
    return {check.check_name: check.observed for check in checks if check.warning}


def tweets(root, ids, **columns):
    rows = pl.DataFrame({"tweet_id": list(map(str, ids))}).with_columns(
        text=pl.lit("ab"), posted_at=datetime(2020, 1, 1)
    )
    return part_of(root, "tweets", rows.with_columns(**columns), corpus="storm")


def day(root, ids, scored=SCORED):
    """The parts of tweets, events and causal links."""
    events = [
        {"tweet_id": str(i), "event_id": f"{i}-{n}", "trigger": "ab"[n], "span_start": n, "span_end": n + 1}
        for i in ids
        for n in (0, 1)
    ]
    links = [
        {"tweet_id": str(i), "cause_event_id": f"{i}-{a}", "effect_event_id": f"{i}-{b}", "probability": 0.1}
        for i in ids
        for a, b in permutations((0, 1))
    ]
    return [
        tweets(root, ids),
        part_of(root, "events", events, corpus="storm"),
        part_of(root, "causal_links", links, **scored),
    ]


@pytest.fixture
def first(audit, tmp_path):
    parts = [*day(tmp_path, [1, 2, 3]), part_of(tmp_path, "classifiers", {"was_saved": [True]}, classifier_id="c-1")]
    assert failures(audit(parts)) == {}
    return parts


def test_only_what_is_new_is_audited(audit, first, tmp_path):
    checks = audit([*first, *day(tmp_path, [4])])
    assert failures(checks) == {}
    filled = {c.table_name: c.observed for c in checks if c.check_name == "required columns are filled"}
    assert filled == {
        table: f"0 of {n} rows break it" for table, n in (("tweets", 1), ("events", 2), ("causal_links", 2))
    }
    assert "classifiers" not in {check.table_name for check in checks}


def test_a_new_row_may_not_repeat_an_old_key(audit, first, tmp_path):
    again = {"tweet_id": ["4"], "event_id": "1-0", "trigger": "a", "span_start": 0, "span_end": 1}
    parts = [*first, tweets(tmp_path, [3, 4]), part_of(tmp_path, "events", again, corpus="storm")]
    assert {"(corpus, tweet_id) is unique", "(corpus, event_id) is unique"} <= failures(audit(parts)).keys()


def test_new_tweets_may_not_go_unscored_nor_old_ones_by_a_new_classifier(audit, first, tmp_path):
    assert list(failures(audit([*first, *day(tmp_path, [4])[:2]]))) == ["cover every pair"]
    other = day(tmp_path, [1], SCORED | {"classifier_id": "c-2"})[2]
    assert "cover every pair" in failures(audit([*first, other]))


@pytest.mark.parametrize("seed", range(4))
def test_it_finds_what_an_audit_of_everything_finds(audit, first, tmp_path, seed):
    audited = [*first, *day(tmp_path, [4, 5])]
    audit(audited)
    chance = random.Random(seed)
    parts = chance.sample(audited, 6) + chance.sample([*day(tmp_path, [5, 6]), *day(tmp_path, [7])], seed)
    expected = {check.check_name: check.observed.split(",")[0] for check in failed_checks(tmp_path, parts)}
    assert expected
    assert {name: observed.split(",")[0] for name, observed in failures(audit(parts)).items()} == expected


def test_a_corpus_may_be_left_with_its_tweets_alone(audit, first):
    assert failures(audit(first[:1])) == {}


def test_a_file_that_was_made_again_is_audited_again(audit, first, tmp_path):
    path = tmp_path / first[2].path
    pl.read_parquet(path).with_columns(probability=-1.0).write_parquet(path)
    os.utime(path, (time.time() + 1,) * 2)  # a file's time comes from a coarser clock
    assert "probability is at least 0 and at most 1" in failures(audit(first))


def test_an_unreadable_file_is_named_if_it_is_new_and_no_obstacle_if_it_is_gone(audit, first, tmp_path):
    parts = [*day(tmp_path, [4]), first[-1]]
    (tmp_path / first[0].path).write_bytes(b"cut")
    assert failures(audit(parts)) == {}
    assert first[0].path in failures(audit([*parts, first[0]]))["files have the contract's columns"]


def test_ranges(audit, tmp_path):
    times = pl.Series([datetime(1970, 1, 18), datetime(2020, 1, 1), datetime(2999, 1, 1), None])
    checks = audit([tweets(tmp_path, range(4), posted_at=times)])
    assert failures(checks) == {}
    assert (
        "2 of 4 rows break it, such as 1970-01-18" in warnings(checks)["posted_at is after 1980 and not in the future"]
    )

    astray = tweets(tmp_path, [1], latitude=-95.0, longitude=30.0, position_source=pl.lit("gps"))
    assert list(failures(audit([astray]))) == ["latitude is at least -90 and at most 90"]
    unsure = part_of(tmp_path, "classifiers", {"threshold": [float("nan")], "was_saved": True})
    assert "'threshold'" in failures(audit([unsure]))["required columns are filled"]


def test_shares_warn_by_themselves_and_against_the_last_run(audit, tmp_path):
    def night(start, undated):
        times = pl.Series([None] * undated + [datetime(2020, 1, 1)] * (100 - undated))
        return tweets(tmp_path, range(start, start + 100), posted_at=times)

    parts = [night(0, 10), night(100, 10), night(200, 40), night(300, 60)]
    assert warnings(audit(parts[:1])) == warnings(audit(parts[:2])) == {}
    said = []
    with listening(said.append):
        checks = audit(parts[:3])
    assert list(warnings(checks)) == ["the share undated in storm is near the last run's 10.0%"]
    assert len(said) == 1 and "40.0% of 100 new rows" in said[0] and failures(checks) == {}
    assert "the share undated in storm is 0% to 50%" in warnings(audit(parts))
    [page] = (tmp_path / "reports").rglob("*.html")
    assert re.search(r"mean must be(?:(?!</tr>).)*<td[^>]*>(?:\s|<[^>]*>)*≈?0\.\d", page.read_text("utf-8"), re.S)


def test_the_other_shares(audit, tmp_path):
    _, events, links = day(tmp_path, range(100))
    at_sea = tweets(tmp_path, range(100), latitude=0.0, longitude=0.0, position_source=pl.lit("gps"))
    failed = part_of(tmp_path, "pair_failures", {"graph_id": list(map(str, range(100))), "model": "ash"})
    assert set(warnings(audit([at_sea, events, links, failed]))) == {
        "the share at zero degrees in storm is 0% to 1%",
        "the share causal in c, storm is 0.1% to 50%",
        "the share without a graph in ash, end_to_end is 0% to 20%",
    }


@pytest.fixture
def read(audit, tmp_path):
    """Audits a corpus of so many rows, from the folder `dump` of two files."""
    (tmp_path / "dump").mkdir()
    for name in "ab":
        (tmp_path / "dump" / f"{name}.csv").touch()

    def read(count, *parts, **section):
        settings = {"name": "study", "corpora": {"storm": {"path": "dump", **section}}}
        experiment = Experiment.model_validate(settings, context={"folder": tmp_path})
        counts = [part_of(tmp_path, "source_rows", {"rows_read": [count]}, source="corpora.storm")] if count else []
        return audit([*counts, *parts], experiment.model_dump_json())

    read(1000)
    return read


SHRUNK = "corpora.storm has not shrunk"


def test_a_corpus_that_loses_a_file_is_not_published_until_that_is_allowed(read, tmp_path):
    (tmp_path / "dump" / "b.csv").unlink()
    for _ in range(2):
        observed = failures(read(500))[SHRUNK]
        assert "500 rows were read, and 1,000 in run-000001" in observed and "b.csv" in observed
        assert "max_lost_share = 1 under [corpora.storm]" in observed
    allowed = read(500, max_lost_share=1)
    assert not failures(allowed) and SHRUNK in warnings(allowed)
    assert not failures(grown := read(600)) and not warnings(grown)


@pytest.mark.parametrize(
    ("count", "section", "blocks", "warns"),
    [
        (790, {}, True, False),
        (0, {}, True, False),
        (800, {}, False, True),
        (500, {"path": "dump/a.csv"}, False, True),
        (1000, {"sample_every": 10}, False, False),
    ],
)
def test_which_losses_block(read, count, section, blocks, warns):
    checks = read(count, **section)
    assert (SHRUNK in failures(checks), SHRUNK in warnings(checks)) == (blocks, warns)


def test_other_sources_only_warn(audit, tmp_path):
    before, now = (part_of(tmp_path, "source_rows", {"rows_read": [n]}, source="pairs.mine") for n in (1000, 3))
    audit([before])
    assert not failures(checks := audit([now])) and list(warnings(checks)) == ["pairs.mine has not shrunk"]


def test_lost_tweets_are_noticed_behind_new_ones_unless_the_sample_changed(read, tmp_path):
    read(1000, tweets(tmp_path, [1, 2, 3]))
    assert warnings(read(1000, tweets(tmp_path, [1, 2, 3, 4]))) == {}
    assert "2 tweets of run-000003" in warnings(read(1000, tweets(tmp_path, [3, 4, 5, 6])))["storm keeps its tweets"]
    assert warnings(read(1000, tweets(tmp_path, [4]), sample_every=4)) == {}


def test_the_data_docs_are_one_page_of_text_that_fetches_nothing(tmp_path):
    audit = Audits(tmp_path, MARKUP)
    odd = [
        part_of(tmp_path, "pairs", {"pair_id": ["1", "2"], "polarity": [MARKUP, FORMULA]}),
        part_of(tmp_path, "tweets", {"tweet_id": list(map(str, range(100)))}, corpus=MARKUP),
    ]
    audit(odd[1:])
    audit.last = None
    assert MARKUP in failures(audit(odd))["polarity is one of positive, negative"]
    [file] = (tmp_path / "reports").rglob("*.*")
    page = file.read_text("utf-8")
    expectations = " ".join(re.sub("<[^>]*>", " ", page.partition('id="expectations"')[2]).split())
    assert "run-000002" in page and "polarity values must belong to this set: positive negative" in expectations
    assert "Sampled Unexpected Values &lt;img src=x" in expectations and "{{ 7*7 }}" in expectations
    assert not re.search("<(img|script|a )|https?:|url\\(", page)
